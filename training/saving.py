"""Saves results so that an interrupted run loses minutes at most, and never leaves half a file."""

from collections.abc import Callable, Iterable, Sequence
from itertools import batched
from pathlib import Path

import cv2
import numpy as np

from reid_sdk._support.durable import replacing
from training.paths import WORK

_PART = 64
Arrays = dict[str, np.ndarray]


def save_arrays(path: Path, **arrays: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def load_arrays(path: Path) -> Arrays:
    with np.load(path) as stored:
        return dict(stored)


def as_jpegs(pictures: Iterable[np.ndarray]) -> Arrays:
    """A tenth of the size, so that the work folder is easily moved to a machine with a GPU."""
    files = [cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 90])[1] for picture in pictures]
    return {"jpegs": np.concatenate(files), "ends": np.cumsum([len(file) for file in files])}


def from_jpegs(stored: Arrays) -> np.ndarray:
    files = np.split(stored["jpegs"], stored["ends"][:-1])
    return np.array([cv2.imdecode(file, cv2.IMREAD_COLOR_RGB) for file in files])


def in_parts(job: str, names: Sequence[str], work: Callable[[Sequence[str]], Arrays]) -> Arrays:
    """`work` for all the photos, a few at a time. A photo whose result was saved is not done again."""
    parts = [load_arrays(path) for path in (WORK / job).glob("*.npz")]
    saved = {name for part in parts for name in part["names"]}
    for some in batched([name for name in names if name not in saved], _PART):
        parts.append({"names": np.array(some), **work(some)})
        save_arrays(WORK / job / f"{some[0].replace('/', '-')}.npz", **parts[-1])
        print(job, some[-1], flush=True)
    results = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    row_of = {name: row for row, name in enumerate(results["names"])}
    return {key: values[[row_of[name] for name in names]] for key, values in results.items()}
