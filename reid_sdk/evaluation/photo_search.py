"""Measures search by photo."""

from collections.abc import Sequence

import numpy as np

from reid_sdk.evaluation import metrics
from reid_sdk.evaluation.metrics import JUNK, PROTOCOLS, Protocol
from reid_sdk.evaluation.outcomes import ablation, accuracy
from reid_sdk.evaluation.report import Ablation, Accuracy, Threshold
from reid_sdk.evaluation.sides import Side
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import NO_CAMERA, sample_rows
from reid_sdk.scoring.comparison import pairs
from reid_sdk.scoring.photos import photos_of
from reid_sdk.scoring.ranking import all_scores, photo_rows

_THRESHOLD_SAMPLE = (500, 5000)


def measure_photos(
    registry: Registry, queries: Side, gallery: Side, *, ablate: bool, rerank: bool, threads: int
) -> tuple[dict[str, Accuracy], list[Ablation]]:
    """The accuracy under each protocol that leaves a query a true match, and what each channel adds."""
    judge = metrics.Judge(gallery.labels)

    def run(variant: Registry, protocols: Sequence[Protocol]) -> dict[Protocol, np.ndarray]:
        photos = photos_of(gallery.candidates(variant, threads), queries.features, queries.cameras)
        blocks, start = [], 0
        for scores in photo_rows(photos, rerank, threads):
            labels = queries.labels[start : (start := start + len(scores))]
            blocks.append([judge.per_query(scores, labels, protocol) for protocol in protocols])
        return dict(zip(protocols, np.concatenate(blocks, axis=1), strict=True))

    outcomes = {protocol: rows for protocol, rows in run(registry, PROTOCOLS).items() if not np.isnan(rows).all()}
    headline, ablations = next(iter(outcomes), None), []
    for name in dict.fromkeys(key.channel for key in registry.photo_weights) if ablate else ():
        silenced = {"weight": 0.0, "region_weights": dict.fromkeys(registry.regions_of(name), 0.0)}
        variant = registry.with_profile(registry.profile.updated({"channels": {name: silenced}}))
        if headline and variant.photo_weights:
            without = run(variant, [headline])[headline]
            ablations.append(ablation(name, headline, outcomes[headline], without, queries.labels))
    return {protocol: accuracy(rows) for protocol, rows in outcomes.items()}, ablations


def threshold(registry: Registry, queries: Side, gallery: Side, rate: float) -> Threshold | None:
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
