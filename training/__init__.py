"""How each shipped model is made. See docs/method/training.md."""
