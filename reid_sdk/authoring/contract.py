"""Tests a channel against the contract that the scorer relies on."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from reid_sdk.authoring.specimens import figures, oddities
from reid_sdk.authoring.word_search import lost_words
from reid_sdk.core.regions import People
from reid_sdk.core.vectors import Key
from reid_sdk.errors import PluginError, ReidError, blame
from reid_sdk.extraction import pipeline
from reid_sdk.plugin.channel import Channel
from reid_sdk.plugin.validation import writes
from reid_sdk.profiles.profile import ProfileLike
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.nodes import similarities
from reid_sdk.text.channel_words import plugin_phrases

_TOLERANCE = 2e-3
_TIMED_GALLERY = 20_000


@dataclass
class ChannelReport:
    channel: str
    passed: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    speed: str = ""

    def __str__(self) -> str:
        lines = [f"  ok    {name}" for name in self.passed] + [
            f"  FAIL  {name}: {why}" for name, why in self.failures.items()
        ]
        return "\n".join([f"Channel '{self.channel}'", *lines, self.speed]).rstrip()


def check_channel(channel: str | Channel, profile: ProfileLike = "default") -> ChannelReport:
    """For a plugin's tests: raises `PluginError` with the report if the channel breaks the contract."""
    if (report := inspect_channel(channel, profile)).failures:
        raise PluginError(str(report))
    return report


def inspect_channel(channel: str | Channel, profile: ProfileLike = "default") -> ChannelReport:
    registry = Registry(profile, channels=[channel])
    registry.require_all_channels()
    trial = _Trial(registry, registry.channels[channel if isinstance(channel, str) else channel.name])
    report = ChannelReport(trial.channel.name)
    checks: dict[str, Callable[[], None]] = {
        "vectors have one shape and no NaN": trial.shape,
        "similarities are in the range [0, 1]": trial.range,
        "similarity is symmetric": trial.symmetry,
        "nothing is more like a vector than itself": trial.self_similarity,
        "results are deterministic": trial.determinism,
        "tiny and flat regions are handled": trial.odd_regions,
        "the batch path equals the single path": trial.batch_path,
        "words give valid vectors": trial.words,
        "each word finds the person whose vector it is": trial.word_search,
        "descriptions are text": trial.descriptions,
    }
    for name, check in checks.items():
        try:
            with blame(f"The {trial.channel}"):
                check()
            report.passed.append(name)
        except ReidError as error:
            report.failures[name] = str(error)
    if not report.failures:
        report.speed = trial.speed()
    return report


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise PluginError(complaint)


def _close(first: np.ndarray, second: np.ndarray) -> bool:
    first, second = np.asarray(first, float), np.asarray(second, float)
    return first.shape == second.shape and np.allclose(first, second, _TOLERANCE, _TOLERANCE)


class _Trial:
    def __init__(self, registry: Registry, channel: Channel) -> None:
        self.registry, self.channel, self.people = registry, channel, figures()
        self.keys = [Key(region, channel.name) for region in sorted(channel.regions)]

    def vectors(self, people: People | None = None) -> dict[str, np.ndarray]:
        features = pipeline.measure(self.registry, people or self.people, self.keys)
        return {
            key.region: vectors.values[vectors.present] for key, vectors in features.items() if vectors.present.any()
        }

    def matrix(self, queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        channel = self.channel
        return similarities(
            channel,
            lambda: channel.similarity_matrix(channel.prepare(queries), channel.prepare(gallery)),
            (len(queries), len(gallery)),
        )

    def matrices(self) -> list[np.ndarray]:
        return [self.matrix(values, values) for values in self.vectors().values()]

    def shape(self) -> None:
        _require(vectors := self.vectors(), "It abstained on every figure.")
        _require(all(values.shape[1] for values in vectors.values()), "Its vectors are empty.")

    def range(self) -> None:
        self.matrices()

    def symmetry(self) -> None:
        _require(all(_close(matrix, matrix.T) for matrix in self.matrices()), "A against B differs from B against A.")

    def self_similarity(self) -> None:
        _require(
            all((matrix.diagonal() >= matrix.max(axis=1) - _TOLERANCE).all() for matrix in self.matrices()),
            "Another vector scored higher.",
        )

    def determinism(self) -> None:
        first, second = self.vectors(), self.vectors(figures())
        _require(
            all(np.array_equal(values, second.get(region, ())) for region, values in first.items()),
            "Two runs gave different vectors.",
        )
        _require(
            all(np.array_equal(self.matrix(v, v), self.matrix(v, v)) for v in first.values()),
            "Two runs gave different similarities.",
        )

    def odd_regions(self) -> None:
        usual = self.vectors()
        for region, _ in self.keys:
            if (odd := self.vectors(oddities(region)).get(region)) is not None and region in usual:
                _require(odd.shape[1] == usual[region].shape[1], f"The vector's length changed on an odd {region}.")
                together = np.concatenate([odd, usual[region]])
                self.matrix(together, together)

    def batch_path(self) -> None:
        if writes(self.channel, "extract"):
            for (region, _), vectors in pipeline.measure(self.registry, self.people, self.keys).items():
                for index in np.flatnonzero(self.people.has(region))[:6].tolist():
                    single = self.channel.extract(self.people.region(index, region))
                    _require(
                        (single is not None) == vectors.present[index],
                        f"extract and extract_batch abstain differently on {region}.",
                    )
                    _require(
                        single is None or _close(np.asarray(single, self.channel.dtype), vectors.values[index]),
                        f"extract and extract_batch differ on {region}.",
                    )
        for values in self.vectors().values():
            matrix = self.matrix(values, values)
            if writes(self.channel, "similarity"):
                prepared = self.channel.prepare(values)
                # Written beside similarity_matrix, it may take stored rows or prepared ones.
                _require(
                    any(_close(self.channel.similarity(rows[0], rows), matrix[0]) for rows in (prepared, values)),
                    "similarity and similarity_matrix differ.",
                )
            _require(
                _close(self.matrix(values[:1], values[-2:]), matrix[:1, -2:]),
                "A similarity depends on who else is in the gallery.",
            )

    def words(self) -> None:
        _require(not (clashes := plugin_phrases([self.channel])[1]), " ".join(clashes))
        vectors = self.vectors()
        for word in self.channel.words:
            _require(
                word.region in (None, *self.channel.regions),
                f"'{word}' is for {word.region}, which the channel does not cover.",
            )
            for region in vectors.keys() & {word.region} if word.region else vectors:
                vector, gallery = (
                    np.asarray(self.channel.vector_for(word, region), float),
                    self.channel.prepare(vectors[region]),
                )
                _require(
                    vector.shape == vectors[region].shape[1:],
                    f"'{word}' has shape {vector.shape}, not {vectors[region].shape[1:]}.",
                )
                _require(np.isfinite(vector).all(), f"'{word}' has NaN or infinity.")
                similarities(self.channel, partial(self.channel.match, word, region, gallery), (len(gallery),))

    def word_search(self) -> None:
        lost = lost_words(self.registry, self.channel, self.people)
        _require(not lost, f"In a calibrated gallery, somebody else comes first for: {', '.join(lost)}.")

    def descriptions(self) -> None:
        texts = [
            self.channel.describe(vector, region) for region, values in self.vectors().items() for vector in values
        ]
        _require(all(isinstance(text, str | None) for text in texts), "describe must return a string or None.")

    def speed(self) -> str:
        people = figures()
        started = time.perf_counter()
        values = next(iter(self.vectors(people).values()))
        extracting = (time.perf_counter() - started) / len(people)
        query, gallery = (
            self.channel.prepare(values[:1]),
            self.channel.prepare(np.resize(values, (_TIMED_GALLERY, values.shape[1]))),
        )
        started = time.perf_counter()
        self.channel.similarity_matrix(query, gallery)
        scoring = time.perf_counter() - started
        return (
            f"Speed: {extracting * 1e3:.3f} ms a person to extract; "
            f"{scoring * 1e3:.2f} ms to score {_TIMED_GALLERY:,} people on one region."
        )
