"""How each shipped model is made. See docs/training.md."""
