"""The queries or the gallery of a data set, as vectors and labels."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from reid_sdk.core.vectors import Features
from reid_sdk.evaluation.metrics import Labels
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.calibration import Calibration, sample_rows
from reid_sdk.scoring.candidates import Candidates, fit_calibration


@dataclass(frozen=True)
class Side:
    features: Features
    labels: Labels
    digests: np.ndarray
    cameras: list[str]
    """As calibration may know them."""

    def __getitem__(self, rows: np.ndarray) -> Side:
        features = {key: vectors[rows] for key, vectors in self.features.items()}
        return Side(features, self.labels[rows], self.digests[rows], np.array(self.cameras)[rows].tolist())

    def candidates(self, registry: Registry, threads: int) -> Candidates:
        """Calibrated as a gallery of these pictures would be."""

        @cache
        def calibration() -> Calibration:
            sample = self[sample_rows(self.digests)]
            return fit_calibration(registry, sample.features, sample.cameras, threads)

        return Candidates(registry, lambda key: [self.features[key]], self.cameras, calibration)
