"""Measures a profile on labelled images and descriptions."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from reid_sdk._support.cache import cache_folder
from reid_sdk._support.parallel import thread_count
from reid_sdk.errors import DatasetError
from reid_sdk.evaluation.cache import cached_features
from reid_sdk.evaluation.datasets import Dataset, Split
from reid_sdk.evaluation.photo_search import measure_photos, threshold
from reid_sdk.evaluation.report import Evaluation
from reid_sdk.evaluation.sides import Side
from reid_sdk.evaluation.text_search import measure_descriptions
from reid_sdk.gallery.writing.report import Progress
from reid_sdk.media.images import PathLike
from reid_sdk.plugin.channel import Channel
from reid_sdk.plugin.component import Device
from reid_sdk.profiles.profile import ProfileLike
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import NO_CAMERA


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
    """Rank-n and mAP of photos, descriptions or both, on a Market-1501-style folder or a CSV.

    With `ablate`, also without each channel in turn.
    """
    if not 0 < false_match_rate < 1:
        raise DatasetError(f"The false-match rate must be between 0 and 1, not {false_match_rate}.")
    registry = Registry(profile, channels=channels, plugins=plugins, device=device)
    registry.require_all_channels()
    registry.tracks_source_edits = True
    data, workers = Dataset.load(dataset, split), thread_count(threads)
    with tempfile.TemporaryDirectory() as scratch:
        folder = cache_folder() if cache else Path(scratch)
        features, digests, readable = cached_features(registry, data.paths, folder, workers, progress)
    labels, is_query = data.labels[readable], data.is_query[readable]
    everyone = Side(features, labels, digests, labels.cameras.tolist() if cameras_known else [NO_CAMERA] * len(digests))
    if is_query.all() or not (is_query.any() or data.descriptions):
        raise DatasetError(f"None of the query images, or none of the gallery images, of {dataset} can be read.")
    queries, gallery = everyone[is_query], everyone[~is_query]
    protocols, by_photo = (
        measure_photos(registry, queries, gallery, ablate=ablate, rerank=rerank, threads=workers)
        if is_query.any()
        else ({}, [])
    )
    descriptions, by_text = measure_descriptions(registry, data.descriptions, gallery, ablate=ablate, threads=workers)
    if not protocols and not descriptions:
        raise DatasetError(f"No query of {dataset} has its identity in the gallery.")
    return Evaluation(
        profile=registry.profile.name,
        queries=len(queries.digests) or len(data.descriptions),
        gallery=len(gallery.digests),
        protocols=protocols,
        descriptions=descriptions,
        threshold=threshold(registry, queries, gallery, false_match_rate) if protocols else None,
        ablation=by_photo + by_text,
    )
