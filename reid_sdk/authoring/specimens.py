"""The people on whom a channel is tried."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from reid_sdk.core.labels import BODY, LABEL_IDS
from reid_sdk.core.regions import People
from reid_sdk.figures import Outfit, draw_figure
from reid_sdk.media.crops import Crop


def figures() -> People:
    """Drawn people who, between them, have every region."""
    rng = np.random.default_rng(0)
    pixels, labels = [], []
    for index in range(24):
        colours: Iterable[Any] = (
            ((0, 0, 0), (255, 255, 255), (255, 0, 0))
            if index < 2
            else map(tuple, rng.integers(256, size=(3, 3)).tolist())
        )
        top, bottom, extra = colours
        pattern = ("plain", "plain", "checkered", "horizontal", "vertical", "dots")[index % 6]
        top, bottom = (bottom, top) if index == 1 else (top, bottom)
        picture, regions = draw_figure(
            Outfit(top, bottom, pattern, hat=extra, bag=extra, long_sleeves=index % 4 == 0, shorts=index % 3 > 0), index
        )
        regions = regions[::2, ::2].copy()
        for name, host, rows in (
            ("sunglasses", "face", np.s_[12:15]),
            ("scarf", "upper_clothes", np.s_[:28]),
            ("gloves", "arms", np.s_[64:]),
            ("socks", "legs", np.s_[108:]),
        ):
            regions[rows][regions[rows] == LABEL_IDS[host]] = LABEL_IDS[name]
        pixels.append(Crop(picture).pixels)
        labels.append(regions)
    return People(np.stack(pixels), np.stack(labels))


def oddities(region: str) -> People:
    """A speck, a line, and the whole crop: each black, white, grey and noise."""
    masks = np.zeros((4, 128, 64), np.uint8)
    masks[0, 0, 0] = masks[1, :3, :4] = masks[2, :, 63] = masks[3] = LABEL_IDS[
        "upper_clothes" if region == BODY else region
    ]
    noise = np.random.default_rng(0).integers(256, size=(128, 64, 3), dtype=np.uint8)
    pictures = np.stack([np.full_like(noise, level) for level in (0, 255, 128)] + [noise])
    return People(pictures.repeat(len(masks), axis=0), np.tile(masks, (len(pictures), 1, 1)))
