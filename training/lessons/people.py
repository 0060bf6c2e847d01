"""The parsed people with what the teachers said of them, and empty places to put them in."""

from functools import cached_property

import cv2
import numpy as np

from reid_sdk import LABEL_IDS
from reid_sdk_plugins.trunk import KINDS
from training import ccp
from training.parsed import Parsed
from training.paths import GARMENTS, WORK
from training.saving import as_jpegs, from_jpegs, load_arrays, save_arrays


class People(Parsed):
    """`kinds`, `views`, `patterns` and `colours` are chances, and NaN for those who were not labelled."""

    def __init__(self) -> None:
        super().__init__()
        taught = load_arrays(GARMENTS)
        labelled = np.isin(self.names, taught["names"])

        def spread(key: str) -> np.ndarray:
            values = np.full((len(self), *taught[key].shape[1:]), np.nan, np.float32)
            values[labelled] = taught[key]
            return values

        self.kinds, self.views, self.patterns, self.colours = map(spread, ("kinds", "views", "patterns", "colours"))

    @cached_property
    def mannequins(self) -> np.ndarray:
        """The people to dress in other clothes: whole, parsed in one piece, and with the head on top."""
        return np.array([index for index in np.flatnonzero(self.whole) if _is_well_formed(self.labels[index])])

    def kind(self, name: str) -> np.ndarray:
        return np.asarray(np.nan_to_num(self.kinds[:, KINDS.index(name)]))


def _is_well_formed(labels: np.ndarray) -> bool:
    pieces = cv2.connectedComponentsWithStats((labels > 0).view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    _, top, _, height = cv2.boundingRect(labels)
    upmost = labels[top : top + height // 10]
    is_head = np.isin(upmost[upmost > 0], [LABEL_IDS[region] for region in ("hair", "hat", "face", "sunglasses")])
    return bool(pieces.max() > 0.96 * pieces.sum() and is_head.mean() > 0.85)


def streets() -> np.ndarray:
    """(n, 320, 64, 3) strips from the edges of CCP's training photos, beside the person."""
    cached = WORK / "streets.npz"
    if not cached.exists():
        photos = (ccp.photo(number) for number in (*ccp.TRAINING, *ccp.UNLABELLED))
        strips = (strip for photo in photos for strip in (photo[:, :140], photo[:, -140:]))
        save_arrays(cached, **as_jpegs(cv2.resize(one, (64, 320), interpolation=cv2.INTER_AREA) for one in strips))
    return from_jpegs(load_arrays(cached))


def corners(people: Parsed) -> list[np.ndarray]:
    """The corners of LIP's photos that hold nobody. CCP has only streets; these have grass, floors and rooms."""
    windows = (np.s_[-72:, :24], np.s_[-72:, -24:], np.s_[:56, :22], np.s_[:56, -22:])
    return [
        people.images[index][window]
        for index in np.flatnonzero(people.from_lip)
        for window in windows
        if not people.labels[index][window].any()
    ]
