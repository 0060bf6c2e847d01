"""People to tell apart: two shots each of invented people among their look-alikes, and of real ones."""

import numpy as np

from training.lessons import fabrics
from training.lessons.drawings import drawn, similar_outfits
from training.lessons.scenes import Scenes
from training.lessons.shot import Shot
from training.lessons.wardrobe import Garment, Identity, Wardrobe

_GROUPS, _LOOK_ALIKES, _REAL = 2, 16, 10
PAIRS = _GROUPS * _LOOK_ALIKES + _REAL
_DRAWN = 5  # in some lessons, in place of as many real people
_ALL_DARK = 0.25  # of the groups


class Pairs:
    def __init__(self, scenes: Scenes) -> None:
        self.scenes, self.rng = scenes, scenes.rng
        self.wardrobe = Wardrobe(scenes.people, scenes.rng)

    def _look_alikes(self) -> list[Identity]:
        """People who share a cut, a garment or a colour, so that only details tell them apart."""
        rng, wardrobe = self.rng, self.wardrobe
        shared_cut = wardrobe.random_cut()
        colours = {"top": fabrics.colour(rng), "bottom": fabrics.colour(rng) * rng.choice((0.3, 1))}
        shared = {garment: wardrobe.garment(garment) for garment in colours}
        if rng.random() < _ALL_DARK:
            colours = {garment: np.full(3, rng.uniform(22, 48)) for garment in colours}
            shared = {garment: wardrobe.garment(garment, colour) for garment, colour in colours.items()}
        elif rng.random() < 0.5:
            colours = {garment: np.median(one.tile[::6, ::6], (0, 1)) for garment, one in shared.items()}
        people = []
        for _ in range(_LOOK_ALIKES):
            chosen = {}
            for garment, colour in colours.items():
                kind = rng.random()
                chosen[garment] = (
                    shared[garment] if kind < 0.22 else wardrobe.garment(garment, colour if kind < 0.72 else None)
                )
            chosen["shoes"] = (
                wardrobe.garment("shoes") if rng.random() < 0.6 else Garment(wardrobe.wrap(wardrobe.borrow("shoes")))
            )
            if rng.random() < 0.7:
                dark_hair = fabrics.dye(wardrobe.borrow("hair"), np.full(3, rng.uniform(18, 45)))
                chosen["hair"] = Garment(np.tile(dark_hair, (1, 2, 1)))
            people.append(wardrobe.identity(shared_cut if rng.random() < 0.35 else wardrobe.random_cut(), chosen))
        return people

    def _shot(self, identity: Identity, first: bool) -> Shot:
        is_photo = identity.is_real and first
        shot = self.wardrobe.photo(identity) if is_photo else self.wardrobe.dress(identity)
        keep_street = self.rng.random() < (0.6 if is_photo else 0.25)
        shot.picture, shot.labels = self.scenes.crop(
            shot.picture, shot.labels, keep_street=keep_street, clutter=1, build=identity.build
        )
        return shot

    def shots(self) -> list[Shot]:
        """The first shot of each person, and then the second."""
        people = [person for _ in range(_GROUPS) for person in self._look_alikes()]
        outfits = similar_outfits(_DRAWN, self.rng) if self.rng.random() < 0.25 else []
        people += [self.wardrobe.real_identity(cut) for cut in self.wardrobe.dressed_alike(_REAL - len(outfits))]
        shots: list[Shot] = []
        for first in (True, False):
            shots += [self._shot(person, first) for person in people]
            shots += [drawn(outfit, self.rng) for outfit in outfits]
        return shots
