"""Scores photos against candidates: a weighted sum over regions and channels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reid_sdk.core.vectors import Features, Key, Rows
from reid_sdk.errors import ProfileError
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.candidates import Candidates
from reid_sdk.scoring.explanation import Explanation, Term
from reid_sdk.scoring.nodes import Describer, similarities

_NEUTRAL_SAMPLE = 256
_UNRELATED_EMBEDDINGS = 0.25


def photo_keys(registry: Registry) -> list[Key]:
    """All that a photo comparison reads."""
    registry.require_all_channels()
    if not (keys := list(registry.photo_weights)):
        raise ProfileError(f"Profile {registry.profile.name} gives no channel and region any weight for photos.")
    if required := registry.profile.scoring.require:
        keys += [
            Key(region, required)
            for region in registry.regions_of(required)
            if any(key.region == region for key in keys)
        ]
    return list(dict.fromkeys(keys))


@dataclass
class Photos:
    """Several photos at once, one score row each. `queries` are ready for comparing."""

    candidates: Candidates
    queries: Features

    def __post_init__(self) -> None:
        self.registry = self.candidates.registry
        self.scoring = self.registry.profile.scoring
        self.count = len(next(iter(self.queries.values())))
        self.asked = {key: self._usable(self.queries, key, slice(None)) for key in self.registry.photo_weights}
        # Without a gallery, what only one side shows counts for both, so that the score is symmetric.
        self.symmetric = self.candidates.pairwise and self.scoring.missing == "neutral"

    def _usable(self, people: Features | Candidates, key: Key, rows: Rows) -> np.ndarray:
        present = people[key].present[rows]
        required = Key(key.region, self.scoring.require or "")
        return present & people[required].present[rows] if required in self.queries else present

    @cached_property
    def out_of(self) -> np.ndarray:
        """Per photo, the total weight of what it shows."""
        return np.asarray(sum(weight * self.asked[key] for key, weight in self.registry.photo_weights.items()), float)

    def _compare(self, key: Key, gallery: np.ndarray) -> np.ndarray:
        channel, queries = self.registry.channels[key.channel], self.queries[key].values[self.asked[key]]
        return similarities(channel, lambda: channel.similarity_matrix(queries, gallery), (len(queries), len(gallery)))

    def _neutral(self, key: Key) -> np.ndarray | float:
        """What a candidate scores for a key that it lacks: what an unrelated person would."""
        if self.scoring.missing == "zero":
            return 0.0
        if key in self.registry.embeddings:
            return _UNRELATED_EMBEDDINGS
        stored = self.candidates[key]
        if self.candidates.pairwise or not stored.present.any():
            return 0.0
        rows = np.flatnonzero(stored.present)
        return np.asarray(
            self._compare(key, stored.values[rows[:: len(rows) // _NEUTRAL_SAMPLE + 1]]).mean(axis=1, keepdims=True)
        )

    def _similarity(self, key: Key, rows: Rows) -> np.ndarray:
        """(photos that show the key, rows)."""
        usable, gallery = self._usable(self.candidates, key, rows), self.candidates[key].values[rows]
        if usable.all():
            return self._compare(key, gallery)
        if usable.mean() > 0.7:
            return np.where(usable, self._compare(key, gallery), np.float32(self._neutral(key)))
        values = np.empty((np.count_nonzero(self.asked[key]), len(usable)), np.float32)
        values[:] = self._neutral(key)
        if usable.any():
            values[:, np.flatnonzero(usable)] = self._compare(key, gallery[usable])
        return values

    def _unanswered(self, key: Key, rows: Rows) -> np.ndarray:
        return np.outer(~self.asked[key], self._usable(self.candidates, key, rows))

    def scores(self, rows: Rows) -> np.ndarray:
        width = len(range(self.candidates.size)[rows] if isinstance(rows, slice) else rows)
        total, out_of = np.zeros((self.count, width), np.float32), self.out_of[:, None].astype(np.float32)
        for key, weight in self.registry.photo_weights.items():
            if (asked := self.asked[key]).any():
                total[slice(None) if asked.all() else asked] += self._similarity(key, rows) * np.float32(weight)
            if self.symmetric:
                extra = self._unanswered(key, rows) * np.float32(weight)
                total, out_of = total + extra * np.float32(self._neutral(key)), out_of + extra
        return np.minimum(total / np.maximum(out_of, np.float32(1e-12)), 1)

    def explain(self, row: int, describe: Describer) -> Explanation:
        rows, terms = np.array([row]), []
        for key, weight in self.registry.photo_weights.items():
            asked, seen = self.asked[key][0], self._usable(self.candidates, key, rows)[0]
            if asked or (seen and self.symmetric):
                similarity = float(self._similarity(key, rows)[0, 0] if asked else self._neutral(key))
                found = describe(key, row) if seen else None
                missing = not (asked and seen)
                terms.append(Term(**key._asdict(), similarity=similarity, weight=weight, found=found, missing=missing))
        out_of = sum(term.weight for term in terms)
        for term in terms:
            term.weight /= out_of
        return Explanation(rule="sum", parts=list(terms), label="photo", out_of=out_of)


def photos_of(candidates: Candidates, features: Features, cameras: list[str]) -> Photos:
    """From stored vectors."""
    keys = photo_keys(candidates.registry)
    return Photos(candidates, {key: candidates.ready(key, features[key], cameras) for key in keys})


def stored_photos(candidates: Candidates, rows: np.ndarray) -> Photos:
    """Candidates as queries."""
    return Photos(candidates, {key: candidates[key][rows] for key in photo_keys(candidates.registry)})
