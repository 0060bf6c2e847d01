"""How a gallery lies on disk, and how one version of it is read."""
