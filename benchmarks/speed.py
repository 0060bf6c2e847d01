"""Times every feature through the CLI, Python and the web API, beside OSNet x0.25 or a stated baseline."""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

import httpx2
import numpy as np

from benchmarks import scale
from benchmarks.osnet import Osnet
from benchmarks.shared import MARKET, table
from benchmarks.timing import cli, milliseconds, process
from reid_sdk import Extractor, Gallery
from reid_sdk.media import images
from reid_sdk.media.crops import cut

TEXTS = ("red upper clothes, black pants", "white checkered upper clothes", "dark hair, blue shirt, no hat")
QUERIES = sorted((MARKET / "query").glob("*.jpg"))[::100]
Row = list[object]


@dataclass
class Case:
    """A folder of crops, and where each system keeps its index of them."""

    folder: Path
    gallery: Path
    embeddings: Path

    def index(self) -> float:
        shutil.rmtree(self.gallery, ignore_errors=True)
        return cli("index", self.folder, "--gallery", self.gallery, "--camera-pattern", r"_c(\d)")


def _row(feature: str, ours: float, baseline: str, theirs: float) -> Row:
    return [feature, f"{ours:,.1f}", baseline, f"{theirs:,.1f}", f"{theirs / ours:.2f}"]


def _side_by_side(feature: str, ours: Callable[[], float], baseline: str, theirs: Callable[[], float]) -> Row:
    """They take turns, so that a slow spell of the machine falls on both."""
    times = [(ours(), theirs()) for _ in range(3)]
    mine, other = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    return _row(feature, mine, baseline, other)


def command_line(case: Case) -> Iterator[Row]:
    peer = partial(process, "-m", "benchmarks.osnet")
    yield _side_by_side("`index`", case.index, "OSNet", partial(peer, "index", case.folder, case.embeddings))
    for feature, arguments in {
        "`search TEXT`": ("search", TEXTS[0], "--gallery", case.gallery),
        "`search --image`": ("search", "--image", QUERIES[0], "--gallery", case.gallery),
        "`index`, nothing new": ("index", case.folder, "--gallery", case.gallery),
        "`describe`": ("describe", QUERIES[0]),
        "`compare`": ("compare", *QUERIES[:2]),
    }.items():
        theirs = partial(peer, "search", QUERIES[0], case.embeddings)
        yield _side_by_side(feature, partial(cli, *arguments), "OSNet photo search", theirs)


def python(case: Case) -> Iterator[Row]:
    gallery, peer, stored = Gallery.open(case.gallery), Osnet(), np.load(case.embeddings)
    texts, photos = cycle(TEXTS), cycle(QUERIES)
    theirs = milliseconds(lambda: peer.search(next(photos), stored))
    searches: dict[str, Callable[[], object]] = {
        "text search": lambda: gallery.search(next(texts)),
        "photo search": lambda: gallery.search(images=next(photos)),
        "photo search, explained": lambda: gallery.search(images=next(photos))[0].explanation,
        "photo search, re-ranked": lambda: gallery.search(images=next(photos), rerank=True),
    }
    for feature, search in searches.items():
        yield _row(feature, milliseconds(search), "OSNet photo search", theirs)


@contextmanager
def _served(gallery: Path) -> Iterator[httpx2.Client]:
    command = [sys.executable, "-m", "reid_sdk", "serve", "--gallery", str(gallery), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            hooks = {"response": [httpx2.Response.raise_for_status]}
            address, _, token = server.stderr.readline().split()[-1].partition("?token=")
            headers = {"Authorization": f"Bearer {token}"}
            with httpx2.Client(base_url=address, headers=headers, trust_env=False, event_hooks=hooks) as client:
                yield client
        finally:
            server.terminate()


def web(case: Case) -> Iterator[Row]:
    texts, photos = cycle(TEXTS), cycle([path.read_bytes() for path in QUERIES])
    with _served(case.gallery) as client:

        def by_photo() -> object:
            (person,) = client.post("api/photo", content=next(photos)).json()
            return client.post("api/search", json={"descriptors": [person["descriptor"]], "top": 10})

        someone = client.post("api/search", json={"text": TEXTS[0]}).json()["results"][0]["id"]
        static = milliseconds(lambda: client.get("css/base.css"))
        requests: dict[str, Callable[[], object]] = {
            "web: text search": lambda: client.post("api/search", json={"text": next(texts), "top": 10}),
            "web: upload and search": by_photo,
            "web: thumbnail": lambda: client.get("api/thumbnail", params={"id": someone}),
        }
        for feature, request in requests.items():
            yield _row(feature, milliseconds(request), "a static file", static)


def frame_of_ten() -> tuple[np.ndarray, list[tuple[int, int, int, int]]]:
    frame = np.hstack([images.load(path).repeat(2, axis=0).repeat(2, axis=1) for path in QUERIES[:10]])
    return frame, [(128 * index, 0, 128 * index + 120, 250) for index in range(10)]


def without_gallery() -> Iterator[Row]:
    frame, boxes = frame_of_ten()
    extractor, peer = Extractor(threads=1), Osnet()
    theirs = milliseconds(lambda: peer.embed([crop.image for crop in cut(frame, boxes) if crop]))
    yield _row("a frame of 10 people, one core", milliseconds(lambda: extractor.extract(frame, boxes)), "OSNet", theirs)
    people = extractor.people(QUERIES[:30])
    extracting = milliseconds(lambda: extractor.people(QUERIES[:30]))
    yield _row(
        "30 x 30 similarities",
        milliseconds(lambda: extractor.similarity(people, people)),
        "extracting the 30",
        extracting,
    )
    yield _side_by_side(
        "`import reid_sdk`", partial(process, "-c", "import reid_sdk"), "Python alone", partial(process, "-c", "")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out 200,000 images and a million people")
    quick = parser.parse_args().quick
    headings = ("Feature", "ms", "Beside", "Its ms", "Speed-up")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "few").mkdir()
        for path in sorted((MARKET / "query").glob("*.jpg"))[:200]:
            shutil.copy(path, scratch / "few")
        small = Case(scratch / "few", scratch / "small", scratch / "small.npy")
        large = Case(MARKET / "bounding_box_test", scratch / "large", scratch / "large.npy")
        small.index()  # the first run after installing writes the bytecode
        for title, case in {"19,732 people": large, "200 people": small}.items():
            table(title, headings, (row for interface in (command_line, python, web) for row in interface(case)))
        table("Without a gallery", headings, without_gallery())
        print(f"\nFeatures and regions take {scale.feature_bytes(large.gallery):,.0f} bytes a person.")
        if not quick:
            scale.report(large.folder, large.gallery, scratch)


if __name__ == "__main__":
    main()
