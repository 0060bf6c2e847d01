"""The people being searched, as prepared vectors that load when first needed."""

import threading
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from reid_sdk._support.parallel import thread_dict
from reid_sdk.core.vectors import Features, Key, Vectors, unit
from reid_sdk.errors import blame
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import NO_CAMERA, UNCALIBRATED, Calibration, Cameras, calibrate

_NARROW = 64
Reader = Callable[[Key], Iterable[Vectors]]
"""Yields a key's stored vectors in order, in pieces, so that raw and prepared never both fill memory."""
CalibratedReader = Callable[[Key], Vectors | None]


def prepared(registry: Registry, key: Key, vectors: Vectors) -> Vectors:
    if not vectors.present.any():
        return Vectors(np.zeros((len(vectors), 0), np.float32), vectors.present)
    channel = registry.channels[key.channel]
    with blame(f"The {channel}"):
        return Vectors.spread(channel.prepare(vectors.values[vectors.present]), vectors.present)


def fit_calibration(registry: Registry, sample: Features, cameras: Cameras, threads: int) -> Calibration:
    if not registry.profile.scoring.calibrate:
        return UNCALIBRATED

    def unit_vectors(key: Key) -> Vectors:
        return Vectors(unit(prepared(registry, key, sample[key]).values), sample[key].present)

    features = thread_dict(unit_vectors, registry.embeddings, threads)
    return calibrate(features, list(cameras), registry.photo_weights, registry.embeddings, threads)


class Candidates:
    """`calibration` is None when pairs are compared on their own, with no gallery.

    `read_calibrated` gives vectors that are calibrated already, where a gallery keeps those.
    """

    def __init__(
        self,
        registry: Registry,
        read: Reader,
        cameras: Cameras,
        calibration: Callable[[], Calibration] | None,
        read_calibrated: CalibratedReader | None = None,
    ) -> None:
        self.registry, self.size = registry, len(cameras)
        self.pairwise = calibration is None
        self._read, self._cameras, self._calibration = read, cameras, calibration
        self._read_calibrated = read_calibrated
        self._loaded: dict[tuple[Key, bool], Vectors] = {}
        self._locks: dict[Key, threading.Lock] = {}

    @classmethod
    def of(cls, registry: Registry, features: Features, size: int) -> Candidates:
        """A few people to compare one by one."""
        return cls(registry, lambda key: [features[key]], [NO_CAMERA] * size, None)

    def ready(self, key: Key, vectors: Vectors, cameras: Cameras) -> Vectors:
        """Stored vectors, of a query or of candidates, as they are compared."""
        vectors = prepared(self.registry, key, vectors)
        if self._calibration is None or key not in self.registry.embeddings:
            return vectors
        calibration = self._calibration()
        return calibration.apply(key, vectors, calibration.camera_rows(cameras))

    def __getitem__(self, key: Key) -> Vectors:
        """As photos are compared: calibrated, if the key is."""
        return self._kept(key, calibrated=key in self.registry.embeddings)

    def load(self, keys: Iterable[Key], threads: int) -> None:
        """Load these side by side, and not one by one as a search comes to them."""
        lacking = [key for key in keys if (key, key in self.registry.embeddings) not in self._loaded]
        thread_dict(self.__getitem__, lacking, threads)

    def uncalibrated(self, key: Key) -> Vectors:
        """As words are matched: in the channel's own space, where its words lie."""
        return self._kept(key, calibrated=False)

    def _kept(self, key: Key, calibrated: bool) -> Vectors:
        if (key, calibrated) not in self._loaded:
            with self._locks.setdefault(key, threading.Lock()):
                if (key, calibrated) not in self._loaded:
                    ready = self._read_calibrated(key) if calibrated and self._read_calibrated else None
                    vectors = ready or self._load(key, calibrated)
                    vectors.values.flags.writeable = False
                    self._loaded[key, calibrated] = vectors
        return self._loaded[key, calibrated]

    def _pieces(self, key: Key, calibrated: bool) -> Iterator[Vectors]:
        start = 0
        for stored in self._read(key):
            cameras = self._cameras[start : (start := start + len(stored))]
            yield self.ready(key, stored, cameras) if calibrated else prepared(self.registry, key, stored)

    def _load(self, key: Key, calibrated: bool) -> Vectors:
        values, present, start = np.zeros((self.size, 0), np.float32), np.zeros(self.size, bool), 0
        for piece in self._pieces(key, calibrated):
            rows = slice(start, start := start + len(piece))
            if piece.present.any():
                if not values.size:
                    # Narrow vectors are read a component at a time, wide ones a row at a time.
                    shape = (self.size, piece.values.shape[1])
                    values = np.zeros(shape, piece.values.dtype, "C" if calibrated or shape[1] > _NARROW else "F")
                values[rows], present[rows] = piece.values, piece.present
        if present.any():
            # Channels only ever see real vectors. Scoring a stand-in and overwriting it is faster than leaving it out.
            values[~present] = values[present.argmax()]
        return Vectors(values, present)
