"""Short digests, for names and for noticing change."""

import hashlib
from pathlib import Path

_LENGTH = 16


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_LENGTH]


def file_digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]
