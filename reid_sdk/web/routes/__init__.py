"""The routes of the HTTP API. Each is a thin layer over the Python API."""
