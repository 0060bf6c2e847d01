"""Outfit transfer: lifts clothes off parsed people and paints them on other bodies, from any side.

An outfit is a sheet of tiles, one per garment. A tile runs down the garment and once around it:
the left half is the front, the right half an invented back. Faces and arms are never transferred,
so that a network cannot learn them as identity.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from reid_sdk.core.labels import LABEL_IDS
from training import fabrics
from training.people import People
from training.scenes import Sample, add_bag, turn_head_away

GARMENTS = {
    "top": ("upper_clothes", "scarf"),
    "bottom": ("pants",),
    "legs": ("legs", "socks"),
    "shoes": ("shoes",),
    "hair": ("hair",),
    "hat": ("hat",),
    "bag": ("bag",),
}
ROWS, COLUMNS = 56, 40
_SLOT = np.full(len(LABEL_IDS), -1)
for _slot, _regions in enumerate(GARMENTS.values()):
    _SLOT[[LABEL_IDS[region] for region in _regions]] = _slot
_SKIN = np.array([205, 160, 130])


def _frame(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row: how far down the garment it is, the garment's centre, and its half-width."""
    x = np.arange(mask.shape[1])
    area, first, second = (ndimage.gaussian_filter1d(mask @ x.astype(float) ** power, 6) for power in range(3))
    centre = first / (area + 1e-6)
    half = np.sqrt(np.maximum(second / (area + 1e-6) - centre**2, 1)) * 1.75
    widths = np.sqrt(mask.sum(1)) + 1e-6
    return np.cumsum(widths) / widths.sum(), centre, half


def _lift(image: np.ndarray, mask: np.ndarray) -> np.ndarray | None:
    inner = cv2.erode(mask.view(np.uint8), np.ones((3, 3), np.uint8))
    if inner.sum() < 15:
        return None
    down, centre, half = _frame(mask)
    rows = np.searchsorted(down, np.linspace(0.01, 0.99, ROWS))[:, None]
    columns = (centre[rows] + half[rows] * np.linspace(-1, 1, COLUMNS)).round().astype(int).clip(0, mask.shape[1] - 1)
    if not (on_cloth := inner[rows, columns] > 0).any():
        return None
    nearest = ndimage.distance_transform_edt(~on_cloth, return_distances=False, return_indices=True)
    return np.asarray(image[rows, columns][tuple(nearest)])


@dataclass(frozen=True)
class Body:
    """Where each pixel of a person falls on an outfit's sheet, and how it is lit."""

    sheet_x: np.ndarray
    sheet_y: np.ndarray
    shading: np.ndarray
    clothed: np.ndarray

    @classmethod
    def of(cls, image: np.ndarray, labels: np.ndarray) -> Body:
        slots = _SLOT[labels]
        sheet_x, sheet_y, shading = np.zeros((3, *labels.shape), np.float32)
        light = np.log(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) + np.float32(35))
        for slot in np.unique(slots[slots >= 0]):
            ys, xs = np.nonzero(slots == slot)
            down, centre, half = _frame(slots == slot)
            sheet_x[ys, xs] = (((xs - centre[ys]) / half[ys]).clip(-1, 1) + 1) / 2 * (COLUMNS - 1)
            sheet_y[ys, xs] = slot * ROWS + down[ys] * (ROWS - 1)
            relative = light[ys, xs] - np.median(light[ys, xs])
            # A patterned garment says little about folds, so its contrast is damped.
            shading[ys, xs] = (relative / max(1, relative.std() / 0.13) ** 1.5).clip(-0.4, 0.25)
        gain = (np.exp(cv2.GaussianBlur(shading, (0, 0), 0.8)) * 128).astype(np.uint8)
        return cls(sheet_x, sheet_y, cv2.merge([gain] * 3), (slots >= 0).view(np.uint8))


@dataclass(frozen=True)
class Identity:
    cut: int
    sheet: np.ndarray
    bag: np.ndarray | None
    build: float
    bag_side: int = 0
    is_real: bool = False


class Wardrobe:
    def __init__(self, people: People, rng: np.random.Generator) -> None:
        self.people, self.rng = people, rng
        self.models = np.flatnonzero(people.whole)
        self.bodies = [Body.of(people.images[index], people.labels[index]) for index in self.models]
        self.tiles = {
            garment: {
                index: tile
                for index in np.flatnonzero(people.area(*regions) > 0.002).tolist()
                if (tile := _lift(people.images[index], _SLOT[people.labels[index]] == slot)) is not None
            }
            for slot, (garment, regions) in enumerate(GARMENTS.items())
        }
        smallest = {"top": 0.07, "bottom": 0.04, "bag": 0.015}
        self.donors = {
            garment: [index for index in tiles if area[index] > smallest.get(garment, 0)]
            for garment, tiles in self.tiles.items()
            for area in [people.area(*GARMENTS[garment])]
        }
        cuts = self._cuts()
        self.alike = KDTree(cuts).query(cuts, 14)[1]
        self.looks = np.array(
            [
                [*self.own("top", cut).mean((0, 1)), *self.own("bottom", cut).mean((0, 1)) / 2]
                for cut in range(len(self.models))
            ]
        )
        # Fashion photos are mostly long coats; LIP brings T-shirts, shorts and other poses.
        odds = np.where(people.sources[self.models] == "lip", 2.0, 1.0) * (
            1 + (people.area("arms")[self.models] > 0.018)
        )
        self.odds = np.cumsum(odds / odds.sum())

    def _cuts(self) -> np.ndarray:
        """Lengths of sleeves, hems and hair: an outfit only goes on bodies that are dressed alike."""
        weights = {
            "upper_clothes": 1,
            "pants": 1.3,
            "arms": 1.6,
            "legs": 1.3,
            "hair": 1.8,
            "hat": 1.8,
            "bag": 0.9,
            "shoes": 0.6,
        }
        areas = self.people.areas[self.models]
        shares = areas[:, [LABEL_IDS[region] for region in weights]] / (1 - areas[:, :1])
        return np.asarray(np.sqrt(shares) * list(weights.values()))

    def random_cut(self) -> int:
        return int(np.searchsorted(self.odds, self.rng.random()))

    def dressed_alike(self, count: int) -> list[int]:
        """Real people whose clothes are close in colour."""
        distances = np.square(self.looks - self.looks[self.random_cut()]).sum(1)
        return list(self.rng.choice(np.argsort(distances)[: 5 * count], count, replace=False))

    def borrow(self, garment: str) -> np.ndarray:
        donors = self.donors[garment]
        return self.tiles[garment][donors[self.rng.integers(len(donors))]]

    def own(self, garment: str, cut: int) -> np.ndarray:
        tile = self.tiles[garment].get(int(self.models[cut]))
        return self.borrow(garment) if tile is None else tile

    def garment(self, garment: str, colour: np.ndarray | None = None) -> np.ndarray:
        """A new garment, front and back: a real one, a real one dyed, or invented cloth."""
        rng, front = self.rng, self.borrow(garment)
        is_top = garment == "top"
        kind = rng.random()
        if colour is None and kind < 0.5:
            return self.wrap(front if kind < 0.38 else np.ascontiguousarray(front[..., rng.permutation(3)]))
        if kind > (0.86 if is_top else 0.96):
            pattern = rng.choice(
                ["horizontal", "vertical", "checkered", "dots", "print"], p=(0.35, 0.08, 0.3, 0.07, 0.2)
            )
            return fabrics.weave(str(pattern), (ROWS, 2 * COLUMNS), rng.uniform(3.5, 13), rng).astype(np.uint8)
        colour = (
            fabrics.colour(rng) if colour is None else (colour * rng.normal(1, 0.08) + rng.normal(0, 5, 3)).clip(0, 255)
        )
        if is_top and rng.random() < 0.65:
            return self._plain_top(colour)
        return self.wrap(fabrics.dye(front, colour))

    def _plain_top(self, colour: np.ndarray) -> np.ndarray:
        rng = self.rng
        tile = np.full((ROWS, 2 * COLUMNS, 3), colour, np.uint8)
        trim = rng.random()
        if trim < 0.08:
            top = rng.choice((0, int(rng.integers(ROWS))))
            tile[top : top + rng.integers(3, ROWS // 2)] = fabrics.colour(rng)
        elif trim < 0.16:
            seam = abs((np.arange(2 * COLUMNS) + COLUMNS / 2) % COLUMNS - COLUMNS / 2) < rng.integers(2, 8)
            tile[:, seam] = fabrics.colour(rng)
        elif trim < 0.24:
            tile[: rng.integers(2, 5)] = fabrics.colour(rng)
        for centre, chance in ((0.5, 0.5), (1.5, 0.15)):
            if rng.random() < chance:
                place = (COLUMNS * (centre + rng.normal(0, 0.04)), ROWS * rng.uniform(0.25, 0.5))
                fabrics.stamp(tile, place, COLUMNS * rng.uniform(0.15, 0.55), self.borrow("top"), rng)
        return tile

    def wrap(self, front: np.ndarray) -> np.ndarray:
        """Invent a back. Usually it is the cloth of the sides, without the front's print or opening."""
        if self.rng.random() < 0.25:
            return np.hstack([front, front[:, ::-1]])
        side = COLUMNS // 4
        right, left = front[:, -side:], front[:, :side]
        return np.hstack([front, right[:, ::-1], right, left, left[:, ::-1]])

    def identity(self, cut: int, chosen: dict[str, np.ndarray]) -> Identity:
        """A person in the `chosen` garments, and otherwise in those of the photo that gave the cut."""
        rng = self.rng
        tiles = {name: chosen[name] if name in chosen else np.tile(self.own(name, cut), (1, 2, 1)) for name in GARMENTS}
        if rng.random() < 0.2:  # cut the trousers short
            hem = int(ROWS * rng.uniform(0.3, 0.75))
            skin = (_SKIN * rng.uniform(0.55, 1.1)).astype(np.uint8)
            tiles["bottom"] = np.vstack([tiles["bottom"][:hem], np.full((ROWS - hem, 2 * COLUMNS, 3), skin)])
            tiles["legs"] = np.full_like(tiles["legs"], skin)
        bag = None
        if rng.random() < 0.42:
            bag = self.borrow("bag")
            if rng.random() < 0.6:
                bag = fabrics.dye(bag, fabrics.colour(rng) * rng.choice((0.25, 1)))
        return Identity(
            cut, np.vstack(list(tiles.values())), bag, rng.uniform(0.65, 0.88), int(rng.choice((0, 0, 0, 1, -1)))
        )

    def real_identity(self, cut: int) -> Identity:
        """The person of a photo, in all their own clothes."""
        tiles = [
            self.wrap(tile) if name == "top" else np.tile(tile, (1, 2, 1))
            for name in GARMENTS
            for tile in [self.own(name, cut)]
        ]
        return Identity(cut, np.vstack(tiles), None, self.rng.uniform(0.65, 0.88), is_real=True)

    def photo(self, identity: Identity) -> Sample:
        return self.people.images[self.models[identity.cut]], self.people.labels[self.models[identity.cut]]

    def dress(self, identity: Identity) -> Sample:
        """The identity on one of the bodies of its cut, turned to a random side."""
        rng = self.rng
        model = rng.choice(self.alike[identity.cut])
        body, index = self.bodies[model], self.models[model]
        image, labels = self.people.images[index].copy(), self.people.labels[index].copy()
        facing = rng.choice((0, np.pi)) + rng.normal(0, 0.85)
        across = body.sheet_x + np.float32(facing / np.pi * COLUMNS)
        across += fabrics.noise(labels.shape, (8, 3), rng) * np.float32(1.2)
        painted = cv2.remap(identity.sheet, across, body.sheet_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        cv2.copyTo(cv2.multiply(painted, body.shading, scale=1 / 128), body.clothed, image)
        if np.cos(facing) < -0.3:
            turn_head_away(image, labels, rng)
        if identity.bag is not None:
            add_bag(image, labels, identity.bag, facing, rng, identity.bag_side)
        sunlight = cv2.convertScaleAbs(fabrics.noise(labels.shape, (4, 3), rng), alpha=rng.uniform(3, 17), beta=128)
        return cv2.multiply(image, cv2.merge([sunlight] * 3), scale=1 / 128), labels
