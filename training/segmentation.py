"""The loss and the metric of the teacher's parser and of ours."""

from collections.abc import Sequence

import numpy as np
import torch


def segmentation_loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Cross-entropy plus Dice over the batch, which keeps small regions from being ignored. Classes come last."""
    log_probabilities = logits.float().flatten(0, -2).T.contiguous().log_softmax(0)
    probabilities = log_probabilities.exp()
    truth = (labels.flatten() == torch.arange(logits.shape[-1], device=labels.device)[:, None]).float()
    overlap, true_area, area = (part.sum(1) for part in (probabilities * truth, truth, probabilities))
    present = true_area > 0
    dice = 2 * overlap / (area + true_area + 1)
    return -(log_probabilities * truth).sum(0).mean() + ((1 - dice) * present).sum() / present.sum()


def iou_per_class(predicted: np.ndarray, truth: np.ndarray, classes: Sequence[str]) -> dict[str, float]:
    """Intersection over union in percent, pooled over all pictures."""
    return {
        name: round(100 * float(((predicted == index) & (truth == index)).sum() / max(union, 1)), 1)
        for index, name in enumerate(classes)
        if (union := ((predicted == index) | (truth == index)).sum())
    }


def best_shifts(logits: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """What to add to each class's logit for the best mean IoU. `logits` is (pixels, classes)."""
    count = logits.shape[1]

    def mean_iou(shifts: np.ndarray) -> float:
        confusion = np.bincount((logits + shifts).argmax(1) * count + truth, minlength=count**2).reshape(count, count)
        return float(np.mean(confusion.diagonal() / (confusion.sum(0) + confusion.sum(1) - confusion.diagonal())))

    shifts = np.zeros(count, np.float32)
    for step in np.eye(count, dtype=np.float32)[1:]:
        shifts = max((shifts + size * step for size in (0, -0.5, 0.5, -1, 1, -1.5, -2, -3)), key=mean_iou)
    return shifts
