"""Threads, digests and the cache folder: plumbing that knows nothing of people."""
