"""The loss and the metric that both parsers share."""

from collections.abc import Sequence

import numpy as np
import torch


def segmentation_loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Cross-entropy plus Dice over the batch, which keeps small regions from being ignored."""
    log_probabilities = logits.float().contiguous().log_softmax(1)
    probabilities = log_probabilities.exp()
    truth = (labels[:, None] == torch.arange(logits.shape[1])[:, None, None]).float()
    overlap, true_area, area = (part.sum((0, 2, 3)) for part in (probabilities * truth, truth, probabilities))
    present = true_area > 0
    dice = 2 * overlap / (area + true_area + 1)
    return -(log_probabilities * truth).sum(1).mean() + ((1 - dice) * present).sum() / present.sum()


def iou_per_class(predicted: np.ndarray, truth: np.ndarray, classes: Sequence[str]) -> dict[str, float]:
    """Intersection over union in percent, pooled over all pictures."""
    return {
        name: round(100 * float(((predicted == index) & (truth == index)).sum() / max(union, 1)), 1)
        for index, name in enumerate(classes)
        if (union := ((predicted == index) | (truth == index)).sum())
    }
