"""Outfit transfer: lifts clothes off parsed people and paints them on other bodies, from any side.

An outfit is a sheet of tiles, one per garment. A tile runs down the garment and once around it:
the left half is the front, the right half an invented back. Faces and arms are never transferred,
so that a network cannot learn them as identity.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from reid_sdk.core.labels import LABEL_IDS
from reid_sdk_plugins.trunk import KINDS
from training.lessons import fabrics
from training.lessons.bodies import add_bag, in_profile, turn_head_away
from training.lessons.people import People
from training.lessons.shot import Shot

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


class Garment(NamedTuple):
    tile: np.ndarray
    pattern: str | None = None
    """None if it is not known."""


@dataclass(frozen=True)
class Identity:
    cut: int
    sheet: np.ndarray
    bag: np.ndarray | None
    build: float
    bag_side: int = 0
    is_real: bool = False
    patterns: tuple[str | None, str | None] = (None, None)
    hem: int = 0
    """The row of the bottom's tile at which trousers were cut short, if they were."""


class Wardrobe:
    def __init__(self, people: People, rng: np.random.Generator) -> None:
        self.people, self.rng = people, rng
        self.models = people.mannequins
        self.bodies = [Body.of(people.images[index], people.labels[index]) for index in self.models]
        self.tiles = {
            garment: {
                index: tile
                for index in np.flatnonzero((people.area(*regions) > 0.002) & people.whole).tolist()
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
        self.alike = KDTree(cuts).query(cuts, 20)[1]
        # Few photos show someone from the side or from behind, so those bodies are used more often.
        self.views = people.views[self.models]
        self.turned_odds = np.cumsum((self.views @ (1, 3, 3))[self.alike], axis=1)
        self.looks = np.array(
            [
                [*self.own("top", cut).mean((0, 1)), *self.own("bottom", cut).mean((0, 1)) / 2]
                for cut in range(len(self.models))
            ]
        )
        # Fashion photos are mostly long coats; LIP brings T-shirts, shorts and other poses.
        odds = ((1 + 0.5 * people.from_lip) * (1 + people.kind("short sleeves")))[self.models]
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
        kinds = [self.people.kind(kind)[self.models] for kind in ("shorts", "skirt", "dress", "long hair", "coat")]
        return np.column_stack([np.sqrt(shares) * list(weights.values()), 0.2 * np.stack(kinds, axis=1)])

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

    def garment(self, garment: str, colour: np.ndarray | None = None) -> Garment:
        """A new garment, front and back: a real one, a real one dyed, or invented cloth."""
        rng, front = self.rng, self.borrow(garment)
        is_top = garment == "top"
        kind = rng.random()
        if colour is None and kind < 0.5:
            return Garment(self.wrap(front if kind < 0.38 else np.ascontiguousarray(front[..., rng.permutation(3)])))
        if kind > (0.86 if is_top else 0.96):
            pattern = rng.choice(
                ["horizontal", "vertical", "checkered", "dots", "print"], p=(0.35, 0.08, 0.3, 0.07, 0.2)
            )
            cloth = fabrics.weave(str(pattern), (ROWS, 2 * COLUMNS), rng.uniform(3.5, 13), rng)
            return Garment(cloth.astype(np.uint8), str(pattern))
        colour = (
            fabrics.colour(rng) if colour is None else (colour * rng.normal(1, 0.08) + rng.normal(0, 5, 3)).clip(0, 255)
        )
        if is_top and rng.random() < 0.65:
            return self._plain_top(colour)
        return Garment(self.wrap(fabrics.dye(front, colour)))

    def _plain_top(self, colour: np.ndarray) -> Garment:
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
        widest = 0.0
        for centre, chance in ((0.5, 0.5), (1.5, 0.15)):
            if rng.random() < chance:
                place = (COLUMNS * (centre + rng.normal(0, 0.04)), ROWS * rng.uniform(0.25, 0.5))
                widest = max(widest, width := rng.uniform(0.15, 0.55))
                fabrics.stamp(tile, place, COLUMNS * width, self.borrow("top"), rng)
        return Garment(tile, "uniform" if widest < 0.3 else None)

    def wrap(self, front: np.ndarray) -> np.ndarray:
        """Invent a back. Usually it is the cloth of the sides, without the front's print or opening."""
        if self.rng.random() < 0.25:
            return np.hstack([front, front[:, ::-1]])
        side = COLUMNS // 4
        right, left = front[:, -side:], front[:, :side]
        return np.hstack([front, right[:, ::-1], right, left, left[:, ::-1]])

    def identity(self, cut: int, chosen: dict[str, Garment]) -> Identity:
        """A person in the `chosen` garments, and otherwise in those of the photo that gave the cut."""
        rng = self.rng
        tiles = {
            name: chosen[name].tile if name in chosen else np.tile(self.own(name, cut), (1, 2, 1)) for name in GARMENTS
        }
        hem = 0
        if rng.random() < 0.25 and self.people.kinds[self.models[cut], KINDS.index("long trousers")] > 0.5:
            hem = int(ROWS * rng.uniform(0.3, 0.75))
            skin = (_SKIN * rng.uniform(0.55, 1.1)).astype(np.uint8)
            tiles["bottom"] = np.vstack([tiles["bottom"][:hem], np.full((ROWS - hem, 2 * COLUMNS, 3), skin)])
            tiles["legs"] = np.full_like(tiles["legs"], skin)
        bag = None
        if rng.random() < 0.42:
            bag = self.borrow("bag")
            if rng.random() < 0.7:
                bag = fabrics.dye(bag, fabrics.colour(rng) * rng.choice((0.2, 0.3, 1)))
        return Identity(
            cut,
            np.vstack(list(tiles.values())),
            bag,
            build=rng.uniform(0.68, 0.9),
            bag_side=int(rng.choice((0, 0, 0, 1, -1))),
            patterns=(chosen["top"].pattern, chosen["bottom"].pattern),
            hem=hem,
        )

    def real_identity(self, cut: int) -> Identity:
        """The person of a photo, in all their own clothes."""
        tiles = [
            self.wrap(tile) if name == "top" else np.tile(tile, (1, 2, 1))
            for name in GARMENTS
            for tile in [self.own(name, cut)]
        ]
        return Identity(cut, np.vstack(tiles), None, self.rng.uniform(0.68, 0.9), is_real=True)

    def photo(self, identity: Identity) -> Shot:
        return Shot.of(self.people, self.models[identity.cut])

    def dress(self, identity: Identity) -> Shot:
        """The identity on one of the bodies of its cut, turned to a random side."""
        rng, odds = self.rng, self.turned_odds[identity.cut]
        model = self.alike[identity.cut, np.searchsorted(odds, odds[-1] * rng.random())]
        body, shot = self.bodies[model], Shot.of(self.people, self.models[model])
        front, side, back = self.views[model]
        facing = rng.choice((0, np.pi)) + rng.normal(0, 0.95)
        if max(side, back) > 0.5:
            facing = (np.pi if back > side else rng.choice((-1, 1)) * np.pi / 2) + rng.normal(0, 0.4)

        across = body.sheet_x + np.float32(facing / np.pi * COLUMNS)
        across += fabrics.noise(across.shape, (8, 3), rng) * np.float32(1.2)
        painted = cv2.remap(identity.sheet, across, body.sheet_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        cv2.copyTo(cv2.multiply(painted, body.shading, scale=1 / 128), body.clothed, shot.picture)
        shot.repainted(identity.patterns)
        if identity.hem:
            _bare_the_legs(shot, body, identity)
        if np.cos(facing) < -0.3:
            turn_head_away(shot.picture, shot.labels, rng)
        if (turn := np.sin(facing) ** 2 * (front + back)) > 0.3:
            shot.picture, shot.labels = in_profile(shot.picture, shot.labels, turn, rng)
        if identity.bag is not None:
            add_bag(shot.picture, shot.labels, identity.bag, facing, rng, identity.bag_side)
            shot.say({"shoulder bag" if identity.bag_side else "backpack": 1})
        sunlight = cv2.convertScaleAbs(fabrics.noise(across.shape, (4, 3), rng), alpha=rng.uniform(3, 17), beta=128)
        shot.picture = cv2.multiply(shot.picture, cv2.merge([sunlight] * 3), scale=1 / 128)
        return shot


def _bare_the_legs(shot: Shot, body: Body, identity: Identity) -> None:
    """What was painted as skin, below the hem, is labelled as legs."""
    shot.labels[(shot.labels == LABEL_IDS["pants"]) & (body.sheet_y >= ROWS + identity.hem)] = LABEL_IDS["legs"]
    shot.say({"long trousers": 0, "jeans": 0, "shorts": 1 - shot.kinds[KINDS.index("skirt")]})
