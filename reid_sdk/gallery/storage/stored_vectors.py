"""Keeps a gallery's calibrated vectors beside it, since calibrating them would take most of a first search.

A file holds one key's vectors for the gallery's first rows. It is named after those rows and after how they were
calibrated, so one that is out of date is simply not found. Rows that came later are calibrated as they are read.
"""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from reid_sdk._support import durable
from reid_sdk._support.digests import digest
from reid_sdk._support.parallel import thread_map
from reid_sdk.core.vectors import Key, Vectors
from reid_sdk.gallery.storage import derived
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import Calibration
from reid_sdk.scoring.candidates import Candidates

LEAST_PEOPLE = 2_000
LEAST_TO_MAP = 100_000
"""So many vectors are stored as they are compared, and searched where they lie. Fewer take half the bytes, exactly."""
_BLOCK = 25_000  # rows that are calibrated at once
_FILES = "calibrated-*"
_CAN_MAP = os.name != "nt"  # Windows will not delete a file that is mapped, and `forget` must


def _stem(keys: np.ndarray) -> str:
    return f"calibrated-{len(keys)}-{digest(keys.tobytes())}"


def _stored_count(folder: Path, keys: np.ndarray) -> int:
    """For how many of the first rows there are files."""
    counts = {int(count) for path in folder.glob(_FILES) if (count := path.name.split("-")[1]).isdigit()}
    return max((count for count in counts if any(folder.glob(f"{_stem(keys[:count])}-*"))), default=0)


def scrub(folder: Path, keys: np.ndarray) -> None:
    """Discard the files that hold any row but these."""
    stem = _stem(keys[: _stored_count(folder, keys)])
    durable.remove([path for path in folder.glob(_FILES) if not path.name.startswith(stem)])


class StoredVectors:
    """`candidates_in` calibrates a range of rows from the start."""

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
        self._keys, self._cameras = keys, cameras
        self._widths = {key: transform.projection.shape[1] for key, transform in calibration.transforms.items()}
        arrays = [array for key in sorted(self._widths) for array in vars(calibration.transforms[key]).values()]
        self._fit = digest(b"".join(array.tobytes() for array in arrays))
        self._paths = self._paths_for(_stored_count(folder, keys))

    def _paths_for(self, count: int) -> dict[Key, Path]:
        stem, how = _stem(self._keys[:count]), digest("\0".join([self._fit, *self._cameras[:count].tolist()]).encode())
        names = {key: digest(f"{how} {self._registry.column(key)}".encode()) for key in self._widths}
        return {key: self._folder / f"{stem}-{name}.npy" for key, name in names.items()}

    def read(self, key: Key) -> Vectors | None:
        """None if the files are missing, damaged or too far behind."""
        if key not in self._paths or not (stored := self._opened(key)):
            return None
        rest = range(len(stored.present), len(self._keys))
        values = stored.values[: rest.stop].astype(np.float32, copy=False)
        present = np.pad(stored.present, (0, len(rest)))
        if rest and (later := self._candidates_in(rest)[key]).present.any():
            values[rest.start :], present[rest.start :] = later.values, later.present
        return Vectors(values, present)

    def _opened(self, key: Key) -> Vectors | None:
        """The values end in spare rows for later people. What is written there stays in this process."""
        try:
            values = np.load(self._paths[key], mmap_mode="c" if _CAN_MAP else None)
        except OSError, ValueError, EOFError:
            return None
        flags = derived.load(self._paths[key].with_suffix(".npz"))
        return Vectors(np.asarray(values), flags["present"]) if flags and len(values) >= len(self._keys) else None

    def save(self, threads: int) -> None:
        if all(map(self._opened, self._paths)):
            return
        durable.remove(list(self._folder.glob(_FILES)))
        self._paths = self._paths_for(len(self._keys))
        list(thread_map(self._write, self._paths, threads))

    def _write(self, key: Key) -> None:
        size, width, present = len(self._keys), self._widths[key], []
        spare, dtype = min(int(derived.TOLERATED_CHANGE * size), _BLOCK), "<f4" if size >= LEAST_TO_MAP else "<f2"
        with durable.replacing(self._paths[key]) as file:
            npy.write_array_header_1_0(file, {"descr": dtype, "fortran_order": False, "shape": (size + spare, width)})
            for start in range(0, size, _BLOCK):
                vectors = self._candidates_in(range(size)[start : start + _BLOCK])[key]
                values = vectors.values if vectors.present.any() else np.zeros((len(vectors), width))
                file.write(values.astype(dtype, copy=False).data)
                present.append(vectors.present)
            file.write(np.zeros((spare, width), dtype).data)
        derived.save(self._paths[key].with_suffix(".npz"), "", {"present": np.concatenate(present)})
