"""Sums up outcomes: per query, the rank of the first true match and the average precision."""

import numpy as np

from reid_sdk.evaluation import metrics
from reid_sdk.evaluation.metrics import Labels
from reid_sdk.evaluation.report import Ablation, Accuracy, Gain


def accuracy(outcomes: np.ndarray) -> Accuracy:
    first, precision = outcomes[~np.isnan(outcomes[:, 0])].T
    rank1, rank5, rank10 = (100 * float(np.mean(first <= rank)) for rank in (1, 5, 10))
    return Accuracy(rank1=rank1, rank5=rank5, rank10=rank10, map=100 * float(precision.mean()), queries=len(first))


def ablation(channel: str, protocol: str, full: np.ndarray, without: np.ndarray, queries: Labels) -> Ablation:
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
