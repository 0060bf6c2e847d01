"""Text search against real descriptions, Market-1501's attribute labels, pattern labels, and real fabric."""

import csv
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, product
from pathlib import Path

import cv2
import numpy as np
from scipy import io

from benchmarks import descriptions
from benchmarks.shared import DATA, MARKET, split_argument, table
from reid_sdk import LABEL_IDS, Gallery, Profile, Query
from reid_sdk.evaluation.metrics import average_precision, match_ranks
from training import ccp

PATTERN_LABELS = DATA / "market-train-patterns.csv"
UPPER = ("black", "white", "red", "purple", "yellow", "gray", "blue", "green")
LOWER = ("black", "white", "pink", "purple", "yellow", "gray", "blue", "green", "brown")
FABRICS = ("solid", "striped", "checkered", "dotted", "zig zag", "floral")


def quality(scores: np.ndarray, relevant: np.ndarray, depth: int) -> tuple[float, float]:
    """Precision at `depth`, and average precision, in percent."""
    ranks = match_ranks(scores, relevant)
    return 100 * float(np.sum(ranks <= depth)) / depth, 100 * average_precision(ranks)


def attributes(split: str) -> dict[str, set[str]]:
    """The identities that have each attribute."""
    fields = io.loadmat(DATA / "market_attribute.mat", simplify_cells=True)["market_attribute"][split]
    identities = np.array(fields.pop("image_index"), str)
    return {name: set(identities[values == 2]) for name, values in fields.items()} | {"all": set(identities)}


@dataclass
class Labelled:
    gallery: Gallery
    identities: np.ndarray

    @classmethod
    def market(cls, split: str, profile: str, scratch: Path) -> Labelled:
        gallery = Gallery.create(scratch / f"{split}-{profile}", profile, exist_ok=True)
        gallery.add(MARKET / f"bounding_box_{split}")
        return cls(gallery, np.array([Path(str(path)).name.split("_")[0] for path in gallery.paths]))

    def without_look_alikes(self) -> Labelled:
        uncalibrated = Profile.load("default").updated({"scoring": {"calibrate": False}})
        return Labelled(Gallery.open(self.gallery.path, uncalibrated), self.identities)

    def ask(self, text: str, wanted: set[str], among: set[str], depth: int) -> tuple[float, float]:
        scores, kept = self.gallery.score_matrix([Query(text)])[0], np.isin(self.identities, list(among))
        return quality(scores[kept], np.isin(self.identities[kept], list(wanted)), depth)


def colour_pairs(people: Labelled, having: dict[str, set[str]]) -> list[object]:
    among = set().union(*(having[f"up{one}"] for one in UPPER)) & set().union(*(having[f"down{one}"] for one in LOWER))
    results = [
        people.ask(f"{upper} upper clothes, {lower} pants", wanted, among, 10)
        for upper, lower in product(UPPER, LOWER)
        if (wanted := having[f"up{upper}"] & having[f"down{lower}"])
    ]
    return [len(results), *np.mean(results, axis=0).tolist()]


def carried(people: Labelled, having: dict[str, set[str]]) -> Iterator[list[object]]:
    everyone, any_bag = having["all"], having["backpack"] | having["bag"] | having["handbag"]
    wearers = {"hat": having["hat"], "bag": any_bag, "backpack": having["backpack"], "no bag": everyone - any_bag}
    return _each(people, wearers, everyone)


def kinds(people: Labelled, having: dict[str, set[str]]) -> Iterator[list[object]]:
    """In the labels, 2 is long hair, short sleeves, short lower clothes, and no skirt or dress."""
    everyone = having["all"]
    wearers = {
        "shorts": having["down"] & having["clothes"],
        "long trousers": having["clothes"] - having["down"],
        "skirt or dress": everyone - having["clothes"],
        "long hair": having["hair"],
        "long sleeves": everyone - having["up"],
    }
    return _each(people, wearers, everyone)


def _each(people: Labelled, wearers: dict[str, set[str]], everyone: set[str]) -> Iterator[list[object]]:
    for text, wanted in wearers.items():
        chance = 100 * float(
            np.isin(people.identities, list(wanted)).sum() / np.isin(people.identities, list(everyone)).sum()
        )
        yield [text, *people.ask(text, wanted, everyone, 50), chance]


def patterns(people: Labelled) -> Iterator[list[object]]:
    with open(PATTERN_LABELS, encoding="utf-8") as file:
        labels = {row["identity"]: row["pattern"] for row in csv.DictReader(file) if row["pattern"] != "unsure"}
    for words, label in {"checkered": "checkered", "horizontally striped": "horizontal"}.items():
        wanted = {identity for identity, pattern in labels.items() if pattern.startswith(label)}
        yield [f"{words} upper clothes", *people.ask(f"{words} upper clothes", wanted, set(labels), 50)]


def _dressed_in(fabric: np.ndarray, number: int) -> np.ndarray:
    picture, labels = ccp.person(number)
    top = labels == LABEL_IDS["upper_clothes"]
    garment = ccp.person_box(top, 0, 0)
    height, width = top[garment].shape
    patch = cv2.resize(fabric, None, fx=(scale := width / 3 / fabric.shape[1]), fy=scale, interpolation=cv2.INTER_AREA)
    cloth = np.pad(patch, ((0, height), (0, width), (0, 0)), "symmetric")[:height, :width]
    picture[garment][top[garment]] = cloth[top[garment]]
    return picture


def _upright(fabric: np.ndarray) -> np.ndarray:
    """Turned so that its stripes are vertical, and trimmed to what the turn leaves filled."""
    grey = cv2.GaussianBlur(cv2.cvtColor(fabric, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 2)
    down, across = np.gradient(grey)
    angle = np.degrees(np.angle(np.sum((across + 1j * down) ** 2))) / 2
    height, width = grey.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), float(angle), 1.4)
    return cv2.warpAffine(fabric, turn, (width, height), borderMode=cv2.BORDER_REFLECT)


def real_fabric(scratch: Path) -> Iterator[list[object]]:
    """Each close-up (none is trained on) is tiled, three across, on the top of a person in CCP's photos 1-100."""
    photos = [(kind, path) for kind in FABRICS for path in sorted((DATA / "FingerCamera" / kind).glob("*.png"))]
    gallery, dressed = Gallery.create(scratch / "fabric"), []
    for (kind, path), number in zip(photos, cycle(ccp.VALIDATION)):
        fabric = np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))
        dressed.append(_dressed_in(_upright(fabric) if kind == "striped" else fabric, number))
    gallery.add(dressed, ids=[f"{kind}/{path.name}" for kind, path in photos], detect=False)
    kinds = np.array([person.split("/")[0] for person in gallery.ids])
    for words, kind in {"dotted": "dotted", "vertically striped": "striped", "checkered": "checkered"}.items():
        scores = gallery.score_matrix([Query(f"{words} upper clothes")])[0]
        yield [f"{words} upper clothes", *quality(scores, kinds == kind, 10), 100 * float(np.mean(kinds == kind))]


def main() -> None:
    split = split_argument(__doc__)
    having = attributes(split)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        descriptions.report(scratch)
        default = Labelled.market(split, "default", scratch)
        systems = {
            "`default`": default,
            "`default`, no look-alikes": default.without_look_alikes(),
            "`paper-sae`": Labelled.market(split, "paper-sae", scratch),
        }
        table(
            "Colour pairs",
            ("Profile", "Queries", "Precision at 10", "mAP"),
            ([name, *colour_pairs(people, having)] for name, people in systems.items()),
        )
        table("Hats and bags", ("Query", "Precision at 50", "AP", "Chance"), carried(default, having))
        table("Kinds of garment", ("Query", "Precision at 50", "AP", "Chance"), kinds(default, having))
        table("Time", ("Work", "Milliseconds"), descriptions.timings(default.gallery))
        patterned = Labelled.market("train", "default", scratch)
        for title, people in {"Patterns": patterned, "With no look-alikes": patterned.without_look_alikes()}.items():
            table(title, ("Query", "Precision at 50", "AP"), patterns(people))
        table("Real fabric", ("Query", "Precision at 10", "AP", "Chance"), real_fabric(scratch))


if __name__ == "__main__":
    main()
