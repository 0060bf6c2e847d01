"""Tools for people who write channels."""
