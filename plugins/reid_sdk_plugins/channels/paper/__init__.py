"""The analytical channels of the two papers."""
