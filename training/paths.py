"""Where training reads its data and leaves its results."""

import os
from pathlib import Path

DATA = Path(os.environ.get("REID_DATA", "~/.cache/reid-data")).expanduser()
CCP = DATA / "clothing-co-parsing"
LIP = DATA / "lip-images"
WORK = DATA / "work"
WEIGHTS = Path(__file__).parents[1] / "plugins" / "reid_sdk_plugins" / "weights"
