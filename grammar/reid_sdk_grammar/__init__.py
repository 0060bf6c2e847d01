"""The query grammar and its vocabulary, as data."""
