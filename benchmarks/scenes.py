"""Detection on Penn-Fudan, and the speed of indexing video."""

import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.shared import DATA, YOLOX_NANO, table
from reid_sdk import Extractor, Gallery, Profile, SceneError
from reid_sdk.media.video import frames_of

PENN_FUDAN = DATA / "PennFudanPed"
VIDEOS = (DATA / "one-by-one-person-detection.mp4", DATA / "vtest.avi")
NANO = Profile.load("default").updated({"detector": {"options": {"path": str(YOLOX_NANO)}}})
DETR = Profile.load("default").updated({"detector": {"name": "detr"}})


def true_boxes(photo: Path) -> np.ndarray:
    text = (PENN_FUDAN / "Annotation" / f"{photo.stem}.txt").read_text()
    return np.array(re.findall(r"\((\d+), (\d+)\) - \((\d+), (\d+)\)", text), float) - (1, 1, 0, 0)


def hits(found: np.ndarray, truth: np.ndarray) -> int:
    """Pairs that overlap by at least half of their union, each box used once."""
    sides = np.minimum(found[:, None, 2:], truth[:, 2:]) - np.maximum(found[:, None, :2], truth[:, :2])
    shared = sides.clip(0).prod(axis=2)
    areas, true_areas = ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (found, truth))
    close = shared >= 0.5 * (areas[:, None] + true_areas - shared)
    return int(close[linear_sum_assignment(close, maximize=True)].sum())


def detection(photos: list[Path]) -> Iterator[list[object]]:
    truth = [true_boxes(photo) for photo in photos]
    for name, profile in {"YOLOX-nano": NANO, "DETR": DETR}.items():
        extractor = Extractor(profile)
        extractor.detect(photos[0])
        started = time.perf_counter()
        found = [extractor.detect(photo) for photo in photos]
        rate, right = len(photos) / (time.perf_counter() - started), sum(map(hits, found, truth, strict=False))
        yield [name, 100 * right / sum(map(len, truth)), 100 * right / sum(map(len, found)), rate]


def video(path: Path) -> list[object]:
    with tempfile.TemporaryDirectory() as scratch:
        gallery, started = Gallery.create(Path(scratch) / "gallery", NANO), time.perf_counter()
        gallery.add(path)
        seconds, tracks = time.perf_counter() - started, gallery.info()["tracks"]
    times = [frame.time for frame in frames_of(str(path), 3)]
    return [path.name, len(times) / seconds, times[-1] / seconds, tracks]


def main() -> None:
    photos, extractor, refused = sorted((PENN_FUDAN / "PNGImages").glob("*.png")), Extractor(), 0
    for photo in photos:
        try:
            extractor.people([photo])
        except SceneError:
            refused += 1
    print(f"{refused} of {len(photos)} photos are recognised as scenes.")
    table(
        "Video, with YOLOX-nano", ("File", "Frames looked at a second", "Times real time", "Tracks"), map(video, VIDEOS)
    )
    table("Penn-Fudan", ("Detector", "Recall", "Precision", "Photos a second"), detection(photos))


if __name__ == "__main__":
    main()
