"""Long footage: what skipping saves and loses, how well distant people are found, and how memory grows."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks import made_footage as made
from benchmarks.scenes import NANO
from benchmarks.shared import YOLOX_NANO, table
from benchmarks.timing import with_peak_memory
from reid_sdk import Extractor
from reid_sdk._support.parallel import thread_count
from reid_sdk.gallery.writing.tracking import tracks_in

MOMENTS = np.arange(0.05, 150, 0.1)
Span = tuple[float, float]


def index_arguments(video: Path, scratch: str) -> list[object]:
    return ["-m", "reid_sdk", "index", video, "--gallery", Path(scratch) / "gallery", "--detector-model", YOLOX_NANO]


def seconds_of(python: str, video: Path, *, script: bool = False) -> list[float]:
    """A whole process's seconds on the clock, and on the processor."""
    with tempfile.TemporaryDirectory() as scratch:
        plain = [Path(__file__).with_name("plain_script.py"), YOLOX_NANO, video]
        arguments = map(str, plain if script else index_arguments(video, scratch))
        isolated = [] if python == sys.executable else ["-I"]
        started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([python, *isolated, *arguments], check=True, capture_output=True)
        return [time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used]


def speed(title: str, videos: dict[str, Path], other_python: str | None) -> None:
    def rows() -> Iterator[list[object]]:
        for name, video in videos.items():
            script = seconds_of(sys.executable, video, script=True)
            yield [name, "Plain script", *script, 1.0]
            for label, python in {"reid-sdk": sys.executable, "The other release": other_python}.items():
                if python:
                    ours = seconds_of(python, video)
                    yield [name, label, *ours, script[0] / ours[0]]

    table(title, ("Footage", "Program", "Seconds", "Processor seconds", "Times the script's speed"), rows())


def quiet(other_python: str | None) -> None:
    speed("Four minutes of quiet 1080p", {"Clean": made.quiet(4), "With noise": made.quiet_with_noise()}, other_python)


def busy(other_python: str | None) -> None:
    enlarged = made.square(30, partial(cv2.resize, dsize=(1440, 1080)), "enlarged")
    videos = {made.SQUARE.name: made.SQUARE, made.ROOM.name: made.ROOM, "30 s of vtest.avi at 1080p": enlarged}
    speed("Busy footage", videos, other_python)


def spans_in(video: Path, skip_quiet: bool = True) -> list[Span]:
    tracks = tracks_in(str(video), Extractor(NANO), 3, thread_count(None), skip_quiet=skip_quiet)
    return [(track.start, track.end) for track in tracks]


def head_counts(spans: Iterable[Span]) -> np.ndarray:
    return sum(((start <= MOMENTS) & (end >= MOMENTS) for start, end in spans), np.zeros(len(MOMENTS)))


def share_found(spans: list[Span], reference: list[Span]) -> float:
    """The percentage of the reference's person-seconds. Too many people at one moment do not make up for another."""
    wanted = head_counts(reference)
    return float(100 * np.minimum(head_counts(spans), wanted).sum() / wanted.sum())


def person_seconds(spans: list[Span]) -> float:
    return float(sum(end - start for start, end in spans))


def losses(_: str | None) -> None:
    def row(name: str, video: Path, truth: list[Span] | None = None) -> list[object]:
        skipping, thorough = spans_in(video), spans_in(video, skip_quiet=False)
        of_truth = share_found(skipping, truth) if truth else ""
        return [name, person_seconds(thorough), share_found(skipping, thorough), of_truth, len(skipping), len(thorough)]

    def rows() -> Iterator[list[object]]:
        yield from (row(video.name, video) for video in (made.SQUARE, made.ROOM))
        actors = [(min(path), max(path)) for _, _, path in made.ACTORS.values()]
        for condition in made.CONDITIONS:
            poster = [(0.0, float(made.STAGE_SECONDS))] if condition == "poster" else []
            yield row(f"Made: {condition}", made.stage(condition), actors + poster)

    headings = ("Footage", "Person-seconds without skipping", "% found", "% of the truth", "Tracks", "Without skipping")
    table("What skipping loses", headings, rows())


def distant(_: str | None) -> None:
    plain, placed = spans_in(made.SQUARE), spans_in(made.square(80, made.in_4k, "4K"))
    table(
        "vtest.avi, unscaled in a 4K frame",
        ("Person-seconds alone", "In the 4K frame", "% found"),
        [[person_seconds(plain), person_seconds(placed), share_found(placed, plain)]],
    )


def memory(_: str | None) -> None:
    def row(minutes: int) -> list[object]:
        with tempfile.TemporaryDirectory() as scratch:
            return [minutes, *with_peak_memory(*index_arguments(made.quiet(minutes), scratch))]

    table("Memory on quiet 1080p", ("Minutes", "Seconds", "Peak MB"), map(row, (10, 60)))


def main() -> None:
    parts = {part.__name__: part for part in (quiet, busy, losses, distant, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts, help="all of them, if none is named")
    parser.add_argument("--against", metavar="PYTHON", help="a Python with another release installed, to time as well")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.against)


if __name__ == "__main__":
    main()
