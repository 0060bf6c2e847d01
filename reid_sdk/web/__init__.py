"""The browser page and its HTTP API."""
