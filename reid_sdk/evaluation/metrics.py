"""Retrieval metrics, as pure functions of scores and labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Protocol = Literal["standard", "all-gallery"]
PROTOCOLS: tuple[Protocol, ...] = ("standard", "all-gallery")
JUNK = "-1"


@dataclass(frozen=True)
class Labels:
    """Identity and camera per image, as strings. An unknown camera is the empty string."""

    identities: np.ndarray
    cameras: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> Labels:
        return Labels(self.identities[rows], self.cameras[rows])


def match_ranks(scores: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """The ranks, from 1 and ascending, of the relevant items. Ties go to the earlier item."""
    ordered = np.sort(scores)
    positions = np.flatnonzero(relevant)
    at_most = np.searchsorted(ordered, scores[positions], "right")
    ranks = len(scores) - at_most + 1
    for tied in np.flatnonzero(at_most - np.searchsorted(ordered, scores[positions], "left") > 1):
        ranks[tied] += np.count_nonzero(scores[: positions[tied]] == scores[positions[tied]])
    return np.sort(ranks)


def average_precision(ranks: np.ndarray) -> float:
    return float(np.mean(np.arange(1, len(ranks) + 1) / ranks))


class Judge:
    """Holds a gallery's labels, and marks score rows against them."""

    def __init__(self, gallery: Labels) -> None:
        self.cameras, self.real = gallery.cameras, gallery.identities != JUNK
        names, self.identities = np.unique(gallery.identities, return_inverse=True)
        self.codes = {name: code for code, name in enumerate(names.tolist())}

    def knows(self, identity: str) -> bool:
        return identity in self.codes and identity != JUNK

    def per_query(self, scores: np.ndarray, queries: Labels, protocol: Protocol) -> np.ndarray:
        """(queries, 2): the rank of the first true match and the average precision; NaN if there is none."""
        outcomes = np.full((len(scores), 2), np.nan)
        for index, row in enumerate(scores):
            relevant = (self.identities == self.codes.get(queries.identities[index], -1)) & self.real
            if protocol == "standard":
                kept, same = self.real.copy(), np.flatnonzero(relevant)
                if queries.cameras[index]:
                    kept[same[self.cameras[same] == queries.cameras[index]]] = False
                row, relevant = row[kept], relevant[kept]
            if relevant.any():
                ranks = match_ranks(row, relevant)
                outcomes[index] = ranks[0], average_precision(ranks)
        return outcomes


def paired_interval(differences: np.ndarray, identities: np.ndarray) -> tuple[float, float]:
    """A 95% bootstrap interval for the mean. It resamples people, since one person's queries go together."""
    group = np.unique(identities, return_inverse=True)[1]
    sums, counts = np.bincount(group, differences), np.bincount(group)
    drawn = np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), (0.025, 0.975))
    return float(low), float(high)
