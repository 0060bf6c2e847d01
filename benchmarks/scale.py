"""Ten times the images, and a million people. `python -m benchmarks.scale GALLERY` searches one gallery."""

import shutil
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.shared import MARKET, table
from benchmarks.timing import milliseconds, with_peak_memory
from reid_sdk import Gallery
from reid_sdk.gallery.storage.rows import FIXED
from reid_sdk.gallery.storage.store import Store

MILLION = 1_000_000


def feature_bytes(gallery: Path) -> float:
    stored = Store(gallery).dataset().to_table().drop_columns(FIXED.names)
    return float(stored.nbytes / len(stored))


def indexing(folder: Path, scratch: Path) -> Iterator[list[object]]:
    for count in (20_000, 200_000):
        links, gallery = scratch / f"links-{count}", scratch / f"gallery-{count}"
        links.mkdir()
        for number, path in enumerate(islice(cycle(folder.glob("*.jpg")), count)):
            (links / f"{number}-{path.name}").symlink_to(path)
        seconds, peak = with_peak_memory(
            "-m", "reid_sdk", "index", links, "--gallery", gallery, "--camera-pattern", r"_c(\d)"
        )
        shutil.rmtree(gallery)
        yield [f"{count:,}", seconds, round(count / seconds), peak]


def grow(gallery: Path, size: int) -> None:
    """Repeat a gallery's people under new ids, as indexing copies of their files would."""
    store, rng = Store(gallery), np.random.default_rng(0)
    people = store.dataset().to_table()
    for start in range(len(people), size, len(people)):
        copy = people.slice(0, size - start)
        names = pa.array([f"{number:016x}" for number in range(start, start + len(copy))])
        fresh = {"id": names, "source": names, "digest": pa.array(rng.integers(2**32, size=len(copy), dtype=np.uint32))}
        with store.writing(), store.transaction() as transaction:
            transaction.append(pa.table({name: fresh.get(name, copy[name]) for name in copy.column_names}))
    Gallery.open(gallery).refresh()


def searching(path: Path) -> None:
    gallery, photos = Gallery.open(path), cycle(sorted((MARKET / "query").glob("*.jpg"))[::100])
    started = time.perf_counter()
    gallery.search("red upper clothes, black pants", images=next(photos))
    loading = time.perf_counter() - started
    text = milliseconds(lambda: gallery.search("red upper clothes, black pants"))
    photo = milliseconds(lambda: gallery.search(images=next(photos)))
    reranked = milliseconds(lambda: gallery.search(images=next(photos), rerank=True))
    table(
        f"{len(gallery):,} people",
        ("First search, s", "Text, ms", "Photo, ms", "Re-ranked, ms"),
        [[loading, text, photo, reranked]],
    )


def report(folder: Path, gallery: Path, scratch: Path) -> None:
    table("Indexing", ("Images", "Seconds", "Images a second", "Peak MB"), indexing(folder, scratch))
    grow(gallery, MILLION)
    print(f"\nPeak memory: {with_peak_memory('-m', __name__, gallery)[1]:,} MB")
    matrix = np.ones((MILLION, sum(Gallery.open(gallery).registry.embeddings.values())), np.float32)
    print(f"A plain matrix product over the same bytes: {milliseconds(lambda: matrix @ matrix[0]):.1f} ms")


if __name__ == "__main__":
    searching(Path(sys.argv[1]))
