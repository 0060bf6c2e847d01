"""Join the tracks of two cameras: which person at the exit is which at the entrance?"""

import numpy as np

from reid_sdk import Descriptor, Extractor
from reid_sdk.figures import Outfit, draw_figure

SAME_PERSON = 0.7  # `reid-sdk evaluate` suggests one for your cameras
OUTFITS = {
    "red": Outfit((200, 35, 40), (30, 30, 34)),
    "checks": Outfit((240, 240, 240), (30, 40, 90), "checkered"),
    "green": Outfit((40, 140, 70), (110, 72, 42), long_sleeves=True),
    "yellow": Outfit((235, 205, 50), (128, 128, 130), shorts=True),
}
extractor = Extractor()


def track(name: str, seeds: range, exposure: float) -> list[Descriptor]:
    """Stands in for your tracker: a few crops of one person."""
    return extractor.people([(draw_figure(OUTFITS[name], seed)[0] * exposure).astype(np.uint8) for seed in seeds])


entrance = {name: track(name, range(3), 1.0) for name in ("red", "checks", "green")}
exits = {name: track(name, range(3, 6), 0.8) for name in ("green", "yellow", "red")}

scores = {(a, b): extractor.similarity(entrance[a], exits[b]).mean() for a in entrance for b in exits}
joined: dict[str, str] = {}
for (entered, left), score in sorted(scores.items(), key=lambda item: -item[1]):
    if score >= SAME_PERSON and left not in joined and entered not in joined.values():
        joined[left] = entered
for left in exits:
    print(f"exit track {left}: " + (f"entrance track {joined[left]}" if left in joined else "not seen entering"))
