"""The figures that the demo draws. Users try the product on them first, so the network must know them."""

from dataclasses import fields, replace

import cv2
import numpy as np

from reid_sdk.core.labels import CROP_SIZE
from reid_sdk.figures import Outfit, Rgb, draw_figure
from reid_sdk_plugins.trunk import KINDS
from training.lessons import fabrics
from training.lessons.shot import Shot


def random_outfit(rng: np.random.Generator) -> Outfit:
    def colour() -> Rgb:
        red, green, blue = fabrics.colour(rng).astype(int).tolist()
        return red, green, blue

    return Outfit(
        top=colour(), bottom=colour(), accent=colour(), shoes=colour(),
        pattern=str(rng.choice(["plain", "plain", "checkered", "horizontal", "vertical", "dots"])),
        hair=((36, 28, 24), (110, 70, 40), (214, 180, 110), (170, 170, 170))[rng.integers(4)],
        hat=colour() if rng.random() < 0.3 else None, bag=colour() if rng.random() < 0.3 else None,
        long_sleeves=rng.random() < 0.5, shorts=rng.random() < 0.3,
    )  # fmt: skip


def similar_outfits(count: int, rng: np.random.Generator) -> list[Outfit]:
    """Each has a top or pants of its own, and shares most else with the others."""
    shared, outfits = random_outfit(rng), []
    for _ in range(count):
        own = random_outfit(rng)
        changed = [str(rng.choice(["top", "bottom"])), *(one.name for one in fields(own) if rng.random() < 0.3)]
        outfits.append(replace(shared, **{name: getattr(own, name) for name in changed}))
    return outfits


def drawn(outfit: Outfit, rng: np.random.Generator) -> Shot:
    picture, labels = draw_figure(outfit, int(rng.integers(1000, 10**6)))
    shot = Shot(cv2.resize(picture, CROP_SIZE, interpolation=cv2.INTER_AREA), labels[::2, ::2])
    is_faint = np.abs(np.subtract(outfit.top, outfit.accent)).max() < 40
    shot.repainted((None if is_faint else outfit.pattern.replace("plain", "uniform"), "uniform"))
    worn = {
        "long trousers": not outfit.shorts, "shorts": outfit.shorts, "short sleeves": not outfit.long_sleeves,
        "hat": bool(outfit.hat), "shoulder bag": bool(outfit.bag),
    }  # fmt: skip
    shot.say({kind: worn.get(kind, False) for kind in KINDS})
    return shot
