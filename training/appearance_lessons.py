"""What the appearance network learns from: two shots each of invented people, among their look-alikes."""

import cv2
import numpy as np

from training import fabrics
from training.camera import Camera
from training.people import People
from training.scenes import Sample, Scenes
from training.wardrobe import Identity, Wardrobe

IDENTITIES = 48
HARSHNESS = (0.3, 0.3, 0.5, 0.5, 0.8, 1.2, 2.2, 3.5)


class Lessons:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        people = People()
        self.wardrobe, self.scenes = Wardrobe(people, self.rng), Scenes(people, self.rng)

    def _look_alikes(self, count: int) -> list[Identity]:
        """People who share a cut, a garment or a colour, so that only details tell them apart."""
        rng, wardrobe = self.rng, self.wardrobe
        shared_cut = wardrobe.random_cut()
        colours = {"top": fabrics.colour(rng), "bottom": fabrics.colour(rng) * rng.choice((0.3, 1))}
        shared = {garment: wardrobe.garment(garment) for garment in colours}
        if rng.random() < 0.5:
            colours = {garment: np.median(tile[::6, ::6], (0, 1)) for garment, tile in shared.items()}
        people = []
        for _ in range(count):
            chosen = {}
            for garment, colour in colours.items():
                kind = rng.random()
                chosen[garment] = (
                    shared[garment] if kind < 0.22 else wardrobe.garment(garment, colour if kind < 0.72 else None)
                )
            chosen["shoes"] = (
                wardrobe.garment("shoes") if rng.random() < 0.6 else wardrobe.wrap(wardrobe.borrow("shoes"))
            )
            if rng.random() < 0.6:
                chosen["hair"] = np.tile(
                    fabrics.dye(wardrobe.borrow("hair"), np.full(3, rng.uniform(18, 45))), (1, 2, 1)
                )
            people.append(wardrobe.identity(shared_cut if rng.random() < 0.4 else wardrobe.random_cut(), chosen))
        return people

    def _shot(self, identity: Identity, first: bool) -> Sample:
        rng = self.rng
        posed = self.wardrobe.photo(identity) if identity.is_real and first else self.wardrobe.dress(identity)
        picture, labels = self.scenes.crop(*posed, keep_street=rng.random() < 0.3, clutter=1.3, build=identity.build)
        return Camera.random(rng, rng.choice(HARSHNESS)).film(picture, rng), _as_parsed(labels, rng)

    def batch(self) -> Sample:
        people = [person for _ in range(2) for person in self._look_alikes(19)]
        people += [self.wardrobe.real_identity(cut) for cut in self.wardrobe.dressed_alike(IDENTITIES - len(people))]
        pictures, labels = zip(
            *(self._shot(person, first) for first in (True, False) for person in people), strict=True
        )
        return np.stack(pictures), np.stack(labels)


def _as_parsed(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Labels with their edges astray, as the parser's will be."""
    y, x = np.indices(labels.shape, np.float32)
    drift_x, drift_y = (fabrics.noise(labels.shape, (7, 4), rng) * np.float32(size) for size in (1.5, 2))
    return cv2.remap(labels, x + drift_x, y + drift_y, cv2.INTER_NEAREST)
