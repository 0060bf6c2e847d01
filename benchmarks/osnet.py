"""The peer at its best: one single-threaded worker per core, and batches of 8. It imports nothing of ours.

python -m benchmarks.osnet index FOLDER OUT.npy
python -m benchmarks.osnet search PHOTO OUT.npy
"""

import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import cv2
import numpy as np
import onnxruntime

from benchmarks.shared import OSNET

_SCALE = (1 / (255 * np.array([0.229, 0.224, 0.225], np.float32)))[:, None, None]
_MEAN = (255 * np.array([0.485, 0.456, 0.406], np.float32))[:, None, None]


class Osnet:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(OSNET, options)

    def embed(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        batch = np.stack([cv2.split(cv2.resize(picture, (128, 256))) for picture in pictures]).astype(np.float32)
        batch -= _MEAN
        batch *= _SCALE
        (vectors,) = self.session.run(None, {self.session.get_inputs()[0].name: batch})
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def embed_files(self, paths: Sequence[Path]) -> np.ndarray:
        return self.embed([np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)) for path in paths])

    def search(self, photo: Path, gallery: np.ndarray) -> np.ndarray:
        return np.argpartition(gallery @ self.embed_files([photo])[0], -10)[-10:]


def main(command: str, source: str, stored: str) -> None:
    cv2.setNumThreads(1)
    model = Osnet()
    if command == "search":
        print(model.search(Path(source), np.load(stored)))
        return
    paths = sorted(Path(source).glob("*.jpg"))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        parts = pool.map(model.embed_files, (paths[start : start + 8] for start in range(0, len(paths), 8)))
        np.save(stored, np.concatenate(list(parts)))


if __name__ == "__main__":
    main(*sys.argv[1:])
