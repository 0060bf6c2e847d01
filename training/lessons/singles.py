"""Shots that have no partner: real photos, patterned cloth, drawn figures, crowds and empty streets."""

import cv2
import numpy as np

from reid_sdk.core.labels import CROP_SIZE, LABEL_IDS
from reid_sdk_plugins.trunk import HEADCOUNTS, PATTERNED, PATTERNS
from training.lessons import fabrics
from training.lessons.bodies import add_bag, in_profile, lend, turn_head_away
from training.lessons.cloth import Tailor
from training.lessons.drawings import drawn, random_outfit
from training.lessons.scenes import Scenes
from training.lessons.shot import Shot

_LENT = {"hat": 0.07, "scarf": 0.05}
_DYED = {"upper_clothes": 0.25, "pants": 0.25, "hair": 0.45, "hat": 0.25, "scarf": 0.3}
_PATTERN_ODDS = (0.3, 0.18, 0.2, 0.1, 0.1, 0.12)


class Singles:
    def __init__(self, scenes: Scenes) -> None:
        self.scenes, self.rng, self.tailor = scenes, scenes.rng, Tailor(scenes)
        self.people = people = scenes.people
        odds = np.where(people.from_lip, 1.0, 4.0) * np.where(people.whole, 1, 0.25)  # CCP's label maps are better
        odds *= 1 + 1.5 * (people.area("scarf") > 0.008) * ~people.from_lip + 1.2 * (people.area("hat") > 0.003)
        odds *= 1 + 0.5 * people.kind("shorts") + people.kind("skirt") + people.kind("dress") + people.kind("backpack")
        self.odds = np.cumsum(odds / odds.sum())
        self.bags = np.flatnonzero(people.area("bag") > 0.025)
        self.lenders = {
            region: np.flatnonzero((people.area(region) > least) & people.whole & ~people.from_lip)
            for region, least in (("hat", 0.003), ("scarf", 0.008))
        }

    def figure(self) -> Shot:
        return drawn(random_outfit(self.rng), self.rng)

    def _bag_cloth(self) -> np.ndarray:
        index = self.rng.choice(self.bags)
        left, top, width, height = cv2.boundingRect((self.people.labels[index] == LABEL_IDS["bag"]).view(np.uint8))
        patch = self.people.images[index, top + height // 4 : top + height, left : left + width]
        return fabrics.dye(patch, fabrics.colour(self.rng) * self.rng.choice((0.3, 1)))

    def photo(self) -> Shot:
        rng, people = self.rng, self.people
        index = int(np.searchsorted(self.odds, rng.random()))
        shot = Shot.of(people, index)
        for region, lenders in self.lenders.items():
            if rng.random() < _LENT[region] and people.whole[index]:
                lender = rng.choice(lenders)
                lend(region, (people.images[lender], people.labels[lender]), shot.picture, shot.labels)
                shot.say({"hat": bool((shot.labels == LABEL_IDS["hat"]).any())})
        for region, chance in _DYED.items():
            if rng.random() < chance and (mask := (shot.labels == LABEL_IDS[region]).view(np.uint8)).any():
                target = np.full(3, rng.uniform(15, 50)) if region == "hair" else fabrics.colour(rng)
                cv2.copyTo(fabrics.dye(shot.picture, target, mask), mask, shot.picture)
                if region in PATTERNED:
                    shot.colours[:], shot.patterns[:] = np.nan, np.nan
                    shot.say({"jeans": np.nan} if region == "pants" else {})
        is_turned = people.whole[index] and rng.random() < 0.25
        if is_turned:
            self._turn(shot)
        keep_street = rng.random() < (0.4 if is_turned else 0.8)
        shot.picture, shot.labels = self.scenes.crop(shot.picture, shot.labels, keep_street=keep_street, clutter=0.7)
        return shot

    def _turn(self, shot: Shot) -> None:
        rng = self.rng
        facing = rng.uniform(-np.pi, np.pi)
        if np.cos(facing) < -0.3:
            turn_head_away(shot.picture, shot.labels, rng)
        shot.picture, shot.labels = in_profile(shot.picture, shot.labels, np.sin(facing) ** 2, rng)
        if rng.random() < 0.4:
            add_bag(shot.picture, shot.labels, self._bag_cloth(), facing, rng)
            shot.say({"backpack": 1})

    def patterned(self) -> Shot:
        pattern = str(self.rng.choice(PATTERNS, p=_PATTERN_ODDS))
        (index, region), picture = self.tailor.in_pattern(pattern)
        shot = Shot.of(self.people, index)
        shot.repainted(tuple(pattern if region == one else None for one in PATTERNED))
        if self.tailor.wear(picture, shot.labels, region):
            shot.say({"backpack": np.nan, "shoulder bag": np.nan})
        shot.picture, shot.labels = self.scenes.crop(picture, shot.labels, keep_street=True, clutter=0.4)
        return shot

    def crowd(self) -> Shot:
        shot = self.photo()
        shot.picture, shot.labels = self.scenes.joined(shot.picture, shot.labels)
        shot.headcount = HEADCOUNTS.index("several people")
        return shot

    def nobody(self) -> Shot:
        nothing = np.zeros(CROP_SIZE[::-1], np.uint8)
        return Shot(self.scenes.nobody(), nothing, headcount=HEADCOUNTS.index("nobody"))
