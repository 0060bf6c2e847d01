"""The values that everything passes around: labels, regions, vectors and attributes."""
