"""Keeps a large gallery's calibrated vectors, a block of rows to a file, since calibrating them takes most of a load.

A file is named after its rows and after how they were calibrated, so one that is out of date is simply not found.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from reid_sdk._support import durable
from reid_sdk._support.digests import digest
from reid_sdk._support.parallel import thread_map
from reid_sdk.core.vectors import Key, Vectors
from reid_sdk.gallery.storage import derived
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import GRID, Calibration
from reid_sdk.scoring.candidates import Candidates

BLOCK = 25_000
_FILES = "calibrated-*.npz"


def _stems(keys: np.ndarray) -> dict[range, str]:
    """Of the whole blocks. The rows after the last are few enough to calibrate as they are read."""
    blocks = (range(end - BLOCK, end) for end in range(BLOCK, len(keys) + 1, BLOCK))
    return {block: f"calibrated-{digest(keys[block.start : block.stop].tobytes())}" for block in blocks}


def scrub(folder: Path, keys: np.ndarray) -> None:
    """Discard the files that hold any row but these."""
    stems = set(_stems(keys).values())
    durable.remove([path for path in folder.glob(_FILES) if path.stem.rpartition("-")[0] not in stems])


class StoredVectors:
    """`candidates_in` calibrates a block of rows from the start."""

    def __init__(
        self,
        folder: Path,
        registry: Registry,
        calibration: Calibration,
        keys: np.ndarray,
        cameras: np.ndarray,
        candidates_in: Callable[[range], Candidates],
    ) -> None:
        self._folder, self._registry, self._candidates_in = folder, registry, candidates_in
        arrays = [array for transform in calibration.transforms.values() for array in vars(transform).values()]
        fit = digest(b"".join(array.tobytes() for array in arrays))
        self._paths = {
            block: folder / f"{stem}-{digest(chr(0).join([fit, *cameras[block.start : block.stop]]).encode())}.npz"
            for block, stem in _stems(keys).items()
        }
        self._rest = range(len(self._paths) * BLOCK, len(keys))

    def read(self, key: Key) -> Iterator[Vectors]:
        column = self._registry.column(key)
        for block, path in self._paths.items():
            if arrays := derived.load(path, None, column, f"{column} present"):
                yield Vectors(arrays[column] * np.float32(1 / GRID), arrays[f"{column} present"])
            else:
                yield self._candidates_in(block)[key]
        if self._rest:
            yield self._candidates_in(self._rest)[key]

    def save(self, threads: int) -> None:
        def write(block: range) -> None:
            candidates, arrays = self._candidates_in(block), dict[str, np.ndarray]()
            for key in self._registry.embeddings:
                column, vectors = self._registry.column(key), candidates[key]
                arrays |= {column: (vectors.values * GRID).astype(np.int16), f"{column} present": vectors.present}
            derived.save(self._paths[block], "", arrays)

        durable.remove(set(self._folder.glob(_FILES)) - set(self._paths.values()))
        list(thread_map(write, [block for block, path in self._paths.items() if not path.exists()], threads))
