"""The command line. It is thin: whatever it does, the Python API does."""
