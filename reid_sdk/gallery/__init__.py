"""Stored people: indexing, storage and search."""
