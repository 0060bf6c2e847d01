"""Grouping and `embed`, on Market-1501 and on any other data set that `evaluate` reads."""

import argparse
import os
import shutil
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks import scale, speed
from benchmarks.osnet import Osnet
from benchmarks.shared import MARKET, table
from benchmarks.timing import milliseconds, with_peak_memory
from reid_sdk import Extractor, Gallery
from reid_sdk._support.parallel import thread_count, thread_map
from reid_sdk.evaluation.datasets import Dataset, Split
from reid_sdk.evaluation.metrics import Judge
from reid_sdk.media.crops import cut

CAMERA = r"_c(\d)"
_HEADINGS = ("Gallery", "Crops", "People", "Groups", "Precision", "Recall", "F", "F with no grouping")


def b_cubed(people: np.ndarray, groups: np.ndarray) -> tuple[float, float, float]:
    """The mean, over crops, of the share of its group that is its person, and of its person that is in its group."""

    def sizes(*labels: np.ndarray) -> np.ndarray:
        _, places, counts = np.unique(np.stack(labels, axis=1), axis=0, return_inverse=True, return_counts=True)
        return np.asarray(counts[places])

    precision, recall = (100 * float((sizes(people, groups) / sizes(one)).mean()) for one in (groups, people))
    return precision, recall, 2 * precision * recall / (precision + recall)


def accuracy(name: str, gallery: Gallery, identities: dict[str, str]) -> list[object]:
    """Crops with no identity are grouped with the rest, and left out of the score."""
    known = np.array([path in identities for path in gallery.paths])
    people = np.unique([identities[path] for path in gallery.paths if path in identities], return_inverse=True)[1]
    groups, alone = gallery.groups()[known], b_cubed(people, np.arange(len(people)))[2]
    return [name, f"{len(gallery):,}", people.max() + 1, f"{len(set(groups)):,}", *b_cubed(people, groups), alone]


def market(folder: Path, scratch: Path) -> Iterator[list[object]]:
    paths = sorted(folder.resolve().glob("*.jpg"))
    identities = {str(path): path.name[:4] for path in paths if not path.name.startswith(("-1", "0000"))}
    everything = Gallery.create(scratch / "everything")
    everything.add(paths, camera_pattern=CAMERA, detect=False)
    yield accuracy("Market, all crops", everything, identities)
    labelled = Gallery.open(shutil.copytree(everything.path, scratch / "labelled"))
    if labelled.forget([path for path in paths if str(path) not in identities]):
        yield accuracy("Market, without junk and distractors", labelled, identities)
    by_person: dict[str, list[str]] = {}
    for path in np.random.default_rng(0).permutation(list(identities)).tolist():
        by_person.setdefault(identities[path], []).append(path)
    for count, each in ((20, 3), (100, 2), (100, 1)):
        few = Gallery.create(scratch / f"{count}-{each}")
        few.add([path for own in list(by_person.values())[:count] for path in own[:each]], camera_pattern=CAMERA)
        yield accuracy(f"Market, {count} people with {each} each", few, identities)


def other(dataset: Path, scratch: Path) -> list[object]:
    data = Dataset.load(dataset)
    paths = [str(Path(path).resolve()) for path in data.paths]
    cameras = dict(zip(paths, map(str, data.labels.cameras), strict=True))
    gallery = Gallery.create(scratch / dataset.name)
    gallery.add(list(cameras), camera=list(cameras.values()), detect=False)
    return accuracy(dataset.name, gallery, dict(zip(paths, map(str, data.labels.identities), strict=True)))


def cost(gallery: Path) -> list[object]:
    """In a new process, from opening the gallery on. The first time, there are no stored groups."""
    (gallery / "groups.npz").unlink(missing_ok=True)
    program = f"import reid_sdk; reid_sdk.Gallery.open({str(gallery)!r}).groups()"
    before = sum(os.times()[2:4])
    seconds, peak = with_peak_memory("-c", program)
    spent = sum(os.times()[2:4]) - before
    return [f"{len(Gallery.open(gallery)):,}", seconds, spent, peak, with_peak_memory("-c", program)[0]]


def embedding(split: Split) -> list[object]:
    data, extractor, peer = Dataset.load(MARKET, split), Extractor(threads=1), Osnet()
    vectors = np.concatenate(list(thread_map(extractor.embed, data.paths, thread_count(None))))
    scores, judge = vectors[data.is_query] @ vectors[~data.is_query].T, Judge(data.labels[~data.is_query])
    outcomes = judge.per_query(scores, data.labels[data.is_query], "standard")
    ranks, precisions = outcomes[~np.isnan(outcomes[:, 0])].T
    frame, boxes = speed.frame_of_ten()
    ours = milliseconds(lambda: extractor.embed(frame, boxes))
    theirs = milliseconds(lambda: peer.embed([crop.image for crop in cut(frame, boxes) if crop]))
    return [vectors.shape[1], 100 * (ranks == 1).mean(), 100 * precisions.mean(), ours, theirs, f"{ours / theirs:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", type=Path, help="CSV files, as for evaluate")
    parser.add_argument("--split", choices=("test", "train"), default="test", help="choose settings on train")
    parser.add_argument("--scale", action="store_true", help="measure only the cost, and at 200,000 people too")
    options = parser.parse_args()
    folder, costs = (
        MARKET / f"bounding_box_{options.split}",
        ("People", "Seconds", "CPU seconds", "Peak MB", "Again, s"),
    )
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if options.scale:
            Gallery.create(scratch / "everything").add(folder, camera_pattern=CAMERA, detect=False)
        else:
            others = (other(dataset, scratch) for dataset in options.datasets)
            table("Grouping, B-cubed", _HEADINGS, chain(market(folder, scratch), others))
            headings = ("Dimensions", "Rank-1", "mAP", "Ten people, ms", "OSNet, ms", "Ratio")
            table("`embed`, standard protocol", headings, [embedding(options.split)])
        rows = [cost(scratch / "everything")]
        if options.scale:
            scale.grow(scratch / "everything", 200_000)
            rows.append(cost(scratch / "everything"))
        table("The cost of grouping", costs, rows)


if __name__ == "__main__":
    main()
