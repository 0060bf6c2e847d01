"""Arithmetic on rows of x1, y1, x2, y2. Further columns are ignored."""

import numpy as np

_SAME_PERSON = 0.5  # intersection over union


def sizes(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., 2:4] - boxes[..., :2]


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., :2] + boxes[..., 2:4]) / 2


def areas(boxes: np.ndarray) -> np.ndarray:
    return sizes(boxes).prod(axis=-1)


def _shared(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    sides = np.minimum(boxes[..., 2:4], others[..., 2:4]) - np.maximum(boxes[..., :2], others[..., :2])
    return sides.clip(0).prod(axis=-1)


def shared_areas(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(len(boxes), len(others)) areas of overlap."""
    return _shared(boxes[:, None], others)


def coincide(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each pair, whether most of the smaller box lies within the larger."""
    return shared_areas(boxes, others) > 0.6 * np.minimum(areas(boxes)[:, None], areas(others))


def hold_one_person(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Pair by pair, whether two boxes in one picture overlap so much that they are of the same person."""
    shared = _shared(boxes, others)
    return shared > _SAME_PERSON * (areas(boxes) + areas(others) - shared)


def grown(boxes: np.ndarray, margins: np.ndarray | float) -> np.ndarray:
    """With a margin on every side: one for all, or one for each box."""
    return boxes[..., :4] + np.multiply.outer(margins, (-1, -1, 1, 1))
