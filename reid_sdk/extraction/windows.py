"""Finds people who are too small for a detector that sees the whole frame, by showing it parts of the frame."""

import math

import numpy as np

from reid_sdk.core.boxes import areas, centres, coincide, grown, shared_areas, sizes
from reid_sdk.errors import blame
from reid_sdk.plugin.detector import Detector

SMALLEST_PERSON = (8, 24)  # in width and height: a smaller one cannot be described
_MOST_SHRINKING = 2  # a picture that the detector shrinks no more than this needs no closer look
_CLEAR_HEIGHT = 40  # in the detector's own pixels: it finds someone this tall reliably
_TILE_OVERLAP = 0.2
_MOST_TILES, _MOST_WINDOWS = 24, 8


def find_people_tiled(detector: Detector, frame: np.ndarray) -> np.ndarray:
    """(people, 5) boxes and confidences, left to right, from the whole frame and from tiles of a large one."""
    clear, unclear = _seen_whole(detector, frame)
    closer = [_seen_in(tile, detector, frame) for tile in _tiles(frame, detector.input_side)]
    return _merged(clear, closer, unclear)


def find_people_moving(detector: Detector, frame: np.ndarray, moving: np.ndarray) -> np.ndarray:
    """The same, but looks closer only at those `moving` boxes that nobody in the whole frame accounts for."""
    clear, unclear = _seen_whole(detector, frame)
    found = np.vstack([clear, unclear])
    is_explained = shared_areas(moving, grown(found, sizes(found)[:, 1] / 2)).sum(axis=1) >= 0.8 * areas(moving)
    closer = [_seen_in(one, detector, frame) for one in _windows_on(moving[~is_explained], frame, detector.input_side)]
    return _merged(clear, [more[shared_areas(more, moving).any(axis=1)] for more in closer], unclear)


def are_clear(detector: Detector, frame: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Which of these people are large enough for the detector to find reliably in the whole frame."""
    return np.asarray(sizes(boxes)[:, 1] * detector.input_side / max(frame.shape) >= _CLEAR_HEIGHT)


def can_be_described(found: np.ndarray) -> np.ndarray:
    return (sizes(found) >= SMALLEST_PERSON).all(axis=1)


def too_small_note(count: int) -> str:
    who = "1 person was" if count == 1 else f"about {count} people were"
    return f"{who} too small to describe (under {SMALLEST_PERSON[0]} x {SMALLEST_PERSON[1]} pixels)"


def find_people_whole(detector: Detector, frame: np.ndarray) -> np.ndarray:
    """With no closer look, and in no order."""
    with blame(f"The {detector}"):
        found = np.array(detector.detect(np.ascontiguousarray(frame)), np.float32)
        if found.size and (found.ndim != 2 or found.shape[1] != 5 or not np.isfinite(found).all()):
            raise ValueError(f"it must return finite rows of x1, y1, x2, y2 and confidence, not shape {found.shape}")
    found = found.reshape(-1, 5)
    found[:, :4] = np.rint(found[:, :4]).clip(0, frame.shape[1::-1] * 2)
    return found[(sizes(found) > 0).all(axis=1)]


def _seen_whole(detector: Detector, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The people who are large enough to be seen clearly in the whole frame, and the others."""
    found = find_people_whole(detector, frame)
    is_clear = are_clear(detector, frame, found)
    return found[is_clear], found[~is_clear]


def _merged(clear: np.ndarray, closer: list[np.ndarray], unclear: np.ndarray) -> np.ndarray:
    """Each person once: the large from the whole frame, where no edge cuts them, and the small from a closer look."""
    found = clear
    for more in closer:
        found = np.vstack([found, more[~coincide(more, found).any(axis=1)]])
    found = np.vstack([found, unclear[~coincide(unclear, found[len(clear) :]).any(axis=1)]])
    return found[np.argsort(centres(found)[:, 0], kind="stable")]


def _seen_in(window: np.ndarray, detector: Detector, frame: np.ndarray) -> np.ndarray:
    """Without those whom an edge of the window cuts, unless it is an edge of the frame too."""
    left, top, right, bottom = window
    found = find_people_whole(detector, frame[top:bottom, left:right])
    found[:, :4] += (left, top, left, top)
    is_inner_edge = window != (0, 0, *frame.shape[1::-1])
    return found[~((np.abs(found[:, :4] - window) <= 0.005 * (right - left)) & is_inner_edge).any(axis=1)]


def _tiles(frame: np.ndarray, input_side: int) -> list[np.ndarray]:
    side = _MOST_SHRINKING * input_side
    if max(frame.shape) <= 1.25 * side:
        return []
    while True:
        counts = [max(math.ceil((length - side) / (side * (1 - _TILE_OVERLAP))), 0) + 1 for length in frame.shape[:2]]
        if math.prod(counts) <= _MOST_TILES:
            break
        side += input_side // 4
    rows, columns = (
        np.linspace(side / 2, length - side / 2, n) for length, n in zip(frame.shape, counts, strict=False)
    )
    return [_square_at(np.array([x, y]), side, frame) for y in rows for x in columns]


def _windows_on(moving: np.ndarray, frame: np.ndarray, input_side: int) -> list[np.ndarray]:
    """Neighbours share a window for as long as the smallest of them stays clear in it."""
    if max(frame.shape) <= _MOST_SHRINKING * input_side:
        return []
    covers: list[tuple[np.ndarray, float]] = []
    # Anyone in a much taller box would have been found in the whole frame.
    moving = moving[sizes(moving)[:, 1] * input_side / max(frame.shape) < 2 * _CLEAR_HEIGHT]
    widths, heights = sizes(moving).T
    for box in moving[np.argsort(-heights * np.minimum(widths, heights / 2))[: 8 * _MOST_WINDOWS]]:
        height = box[3] - box[1]
        needed, widest = grown(box, height / 2), input_side * max(height / _CLEAR_HEIGHT, 1)
        widest = min(widest, max(frame.shape) / 1.5)  # any wider is hardly closer than the whole frame
        for place, (cover, allowed) in enumerate(covers):
            both = np.concatenate([np.minimum(cover[:2], needed[:2]), np.maximum(cover[2:], needed[2:])])
            if sizes(both).max() <= min(allowed, widest):
                covers[place] = both, min(allowed, widest)
                break
        else:
            if len(covers) < _MOST_WINDOWS and sizes(needed).max() <= max(frame.shape) / 1.5:
                covers.append((needed, widest))
    return [_square_at(centres(cover), max(int(sizes(cover).max()), input_side), frame) for cover, _ in covers]


def _square_at(centre: np.ndarray, side: int, frame: np.ndarray) -> np.ndarray:
    """Moved, and if need be cut, to lie inside the frame."""
    frame_size = np.array(frame.shape[1::-1])
    size = np.minimum(side, frame_size)
    corner = np.rint(centre - size / 2).astype(int).clip(0, frame_size - size)
    return np.concatenate([corner, corner + size])
