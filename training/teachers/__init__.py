"""Large public models, which label the training photos for the network that ships."""
