"""The folder for what can be made again: the demo, and the vectors that `evaluate` keeps."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("REID_SDK_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reid-sdk"
