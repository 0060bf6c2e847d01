"""One picture for the network to learn from, and all that is known about it."""

from dataclasses import dataclass, field

import numpy as np

from reid_sdk_plugins.trunk import COLOURED, COLOURS, HEADCOUNTS, KINDS, PATTERNED, PATTERNS
from training.lessons.people import People

SURE_OF_PATTERN = np.array([0.6, 0.9, 0.9, 0.95, 0.95, 0.95])
"""SigLIP may take a skirt's pattern for the top's, so only its word for plain cloth is readily taken."""


def _unknown(*shape: int) -> np.ndarray:
    return np.full(shape, np.nan, np.float32)


@dataclass
class Shot:
    """The labels are chances. NaN means that one is not known, and is not taught."""

    picture: np.ndarray
    labels: np.ndarray
    kinds: np.ndarray = field(default_factory=lambda: _unknown(len(KINDS)))
    patterns: np.ndarray = field(default_factory=lambda: _unknown(len(PATTERNED), len(PATTERNS)))
    colours: np.ndarray = field(default_factory=lambda: _unknown(len(COLOURED), len(COLOURS)))
    headcount: int = HEADCOUNTS.index("one person")

    @classmethod
    def of(cls, people: People, index: int) -> Shot:
        """A copy of a real photo, with what the teachers said of it."""
        shot = cls(people.images[index].copy(), people.labels[index].copy(), people.kinds[index].copy())
        shot.colours[:2] = people.colours[index]
        if (people.patterns[index] > SURE_OF_PATTERN).any():
            shot.patterns[0] = people.patterns[index]
        return shot

    def say(self, kinds: dict[str, float]) -> None:
        for kind, chance in kinds.items():
            self.kinds[KINDS.index(kind)] = chance

    def repainted(self, patterns: tuple[str | None, ...]) -> None:
        """The clothes have other cloth now, so what was known of their cloth is void."""
        self.colours[:] = np.nan
        self.say({"jeans": np.nan, "coat": np.nan})
        for row, pattern in enumerate(patterns):
            self.patterns[row] = np.nan if pattern is None else np.equal(PATTERNS, pattern)
