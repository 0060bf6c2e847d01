"""Measures a profile on labelled images."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reid_sdk._support.cache import cache_folder
from reid_sdk._support.parallel import thread_count
from reid_sdk.core.vectors import Features
from reid_sdk.errors import DatasetError
from reid_sdk.evaluation import metrics
from reid_sdk.evaluation.cache import cached_features
from reid_sdk.evaluation.datasets import Dataset, Split
from reid_sdk.evaluation.metrics import JUNK, PROTOCOLS, Labels, Protocol
from reid_sdk.evaluation.report import Ablation, Accuracy, Evaluation, Gain, Threshold
from reid_sdk.gallery.writing.report import Progress
from reid_sdk.media.images import PathLike
from reid_sdk.plugin.channel import Channel
from reid_sdk.plugin.component import Device
from reid_sdk.profiles.profile import ProfileLike
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import NO_CAMERA, sample_rows
from reid_sdk.scoring.candidates import Candidates, fit_calibration
from reid_sdk.scoring.comparison import pairs
from reid_sdk.scoring.photos import photos_of
from reid_sdk.scoring.ranking import all_scores, photo_rows

_THRESHOLD_SAMPLE = (500, 5000)


@dataclass(frozen=True)
class _Side:
    features: Features
    labels: Labels
    digests: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> _Side:
        return _Side(
            {key: vectors[rows] for key, vectors in self.features.items()}, self.labels[rows], self.digests[rows]
        )


def evaluate(
    dataset: PathLike,
    profile: ProfileLike = "default",
    *,
    channels: Iterable[str | Channel] = (),
    plugins: Iterable[object] = (),
    ablate: bool = False,
    rerank: bool = False,
    cameras_known: bool = True,
    split: Split = "test",
    false_match_rate: float = 0.001,
    cache: bool = True,
    device: Device = "cpu",
    threads: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Rank-n and mAP on a Market-1501-style folder or a CSV; with `ablate`, also without each channel in turn."""
    if not 0 < false_match_rate < 1:
        raise DatasetError(f"The false-match rate must be between 0 and 1, not {false_match_rate}.")
    registry = Registry(profile, channels=channels, plugins=plugins, device=device)
    registry.require_all_channels()
    registry.tracks_source_edits = True
    data, workers = Dataset.load(dataset, split), thread_count(threads)
    with tempfile.TemporaryDirectory() as scratch:
        folder = cache_folder() if cache else Path(scratch)
        features, digests, readable = cached_features(registry, data.paths, folder, workers, progress)
    everyone, is_query = _Side(features, data.labels[readable], digests), data.is_query[readable]
    queries, gallery = everyone[is_query], everyone[~is_query]
    if is_query.all() or not is_query.any():
        raise DatasetError(f"None of the query images, or none of the gallery images, of {dataset} can be read.")

    def run(variant: Registry, protocols: Iterable[Protocol]) -> dict[Protocol, np.ndarray]:
        return _outcomes(variant, queries, gallery, list(protocols), rerank, cameras_known, workers)

    outcomes = {protocol: rows for protocol, rows in run(registry, PROTOCOLS).items() if not np.isnan(rows).all()}
    if not outcomes:
        raise DatasetError(f"No query of {dataset} has its identity in the gallery.")
    headline, ablation = next(iter(outcomes)), []
    for name in dict.fromkeys(key.channel for key in registry.photo_weights) if ablate else ():
        silenced = {"weight": 0.0, "region_weights": dict.fromkeys(registry.regions_of(name), 0.0)}
        if (variant := registry.with_profile(registry.profile.updated({"channels": {name: silenced}}))).photo_weights:
            ablation.append(
                _ablation(name, headline, outcomes[headline], run(variant, [headline])[headline], queries.labels)
            )
    return Evaluation(
        profile=registry.profile.name,
        queries=len(queries.digests),
        gallery=len(gallery.digests),
        protocols={protocol: accuracy(rows) for protocol, rows in outcomes.items()},
        threshold=_threshold(registry, queries, gallery, false_match_rate),
        ablation=ablation,
    )


def _outcomes(
    registry: Registry,
    queries: _Side,
    gallery: _Side,
    protocols: list[Protocol],
    rerank: bool,
    cameras_known: bool,
    threads: int,
) -> dict[Protocol, np.ndarray]:
    def cameras(side: _Side) -> list[str]:
        return side.labels.cameras.tolist() if cameras_known else [NO_CAMERA] * len(side.digests)

    sample = gallery[sample_rows(gallery.digests)]
    calibration = fit_calibration(registry, sample.features, cameras(sample), threads)
    candidates = Candidates(registry, lambda key: [gallery.features[key]], cameras(gallery), lambda: calibration)
    judge = metrics.Judge(gallery.labels)
    blocks, start = [], 0
    for scores in photo_rows(photos_of(candidates, queries.features, cameras(queries)), rerank, threads):
        labels = queries.labels[start : (start := start + len(scores))]
        blocks.append([judge.per_query(scores, labels, protocol) for protocol in protocols])
    return dict(zip(protocols, np.concatenate(blocks, axis=1), strict=True))


def accuracy(outcomes: np.ndarray) -> Accuracy:
    first, precision = outcomes[~np.isnan(outcomes[:, 0])].T
    rank1, rank5, rank10 = (100 * float(np.mean(first <= rank)) for rank in (1, 5, 10))
    return Accuracy(rank1=rank1, rank5=rank5, rank10=rank10, map=100 * float(precision.mean()), queries=len(first))


def _ablation(channel: str, protocol: Protocol, full: np.ndarray, without: np.ndarray, queries: Labels) -> Ablation:
    counted = ~np.isnan(full[:, 0])

    def gain(differences: np.ndarray) -> Gain:
        low, high = metrics.paired_interval(100 * differences[counted], queries.identities[counted])
        return Gain(points=100 * float(differences[counted].mean()), low=low, high=high)

    rank1_gain = gain((full[:, 0] == 1).astype(float) - (without[:, 0] == 1))
    return Ablation(
        channel=channel,
        protocol=protocol,
        without=accuracy(without),
        rank1_gain=rank1_gain,
        map_gain=gain(full[:, 1] - without[:, 1]),
    )


def _threshold(registry: Registry, queries: _Side, gallery: _Side, rate: float) -> Threshold | None:
    """From `compare` scores on a sample. None if it has too few pairs to show so low a rate."""
    some, others = (
        side[sample_rows(side.digests)[:limit]]
        for side, limit in zip((queries, gallery), _THRESHOLD_SAMPLE, strict=True)
    )
    scores = all_scores(pairs(registry, some.features, others.features), len(others.digests), queries=len(some.digests))
    real = others.labels.identities != JUNK
    same = some.labels.identities[:, None] == others.labels.identities
    same_camera = (some.labels.cameras[:, None] == others.labels.cameras) & (others.labels.cameras != NO_CAMERA)
    strangers, matches = scores[~same & real], scores[same & real & ~same_camera]
    if len(strangers) * rate < 1 or not len(matches):
        return None
    score = float(np.quantile(strangers, 1 - rate, method="higher"))
    return Threshold(
        score=score, false_match_rate=float(np.mean(strangers > score)), true_match_rate=float(np.mean(matches > score))
    )
