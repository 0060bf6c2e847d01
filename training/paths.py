"""Where training reads its data and leaves its results."""

import os
from pathlib import Path

DATA = Path(os.environ.get("REID_DATA", "~/.cache/reid-data")).expanduser()
CCP = DATA / "clothing-co-parsing"
LIP = DATA / "lip-images"
WORK = DATA / "work"
_TAUGHT = Path(__file__).parent / "labels"
REGIONS, GARMENTS = _TAUGHT / "regions.npz", _TAUGHT / "garments.npz"
"""What the teachers said about the photos. It is committed, since it is small and costly."""
