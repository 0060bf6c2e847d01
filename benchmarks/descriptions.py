"""Search by descriptions that people wrote, beside SigLIP alone. `benchmarks.text` runs this too."""

import csv
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.shared import DATA, MARKET, table
from benchmarks.timing import milliseconds
from reid_sdk import Gallery, Query, QueryError
from reid_sdk.evaluation.metrics import Judge, Labels
from reid_sdk.evaluation.outcomes import accuracy
from reid_sdk_plugins.channels import siglip

CAPTIONS = DATA / "captions-val.csv"
"""The validation split of CUHK-PEDES: identity, description, and `market_file` where the picture is Market's."""
FORTY_WORDS = (
    "A young woman with long dark hair is walking past a shop. She is wearing a red and white striped jacket over a "
    "grey shirt, blue denim shorts and white sneakers, and carries a black backpack but has no hat."
)
AWKWARD = ("red hat or blue bag ", "x,", "(a) ", "tan, ", "no hat or ", FORTY_WORDS)


def _accepts(gallery: Gallery, text: str) -> bool:
    with suppress(QueryError):
        return bool(gallery.understand(text))
    return False


def _scores(gallery: Gallery, texts: list[str]) -> np.ndarray:
    """A row of NaN for a description that is refused."""
    scores = np.full((len(texts), len(gallery)), np.nan)
    accepted = [row for row, text in enumerate(texts) if _accepts(gallery, text)]
    scores[accepted] = gallery.score_matrix([Query(texts[row]) for row in accepted])
    return scores


def _siglip_alone(paths: list[Path], texts: list[str]) -> np.ndarray:
    pictures = siglip.picture_vectors([np.asarray(Image.open(path).convert("RGB")) for path in paths])
    return np.concatenate([siglip.text_vectors([text.lower()]) for text in texts]) @ pictures.T


def _labels(identities: list[str]) -> Labels:
    return Labels(np.array(identities), np.full(len(identities), ""))


def report(scratch: Path) -> None:
    with open(CAPTIONS, encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    pictured = [row for row in rows if row["market_file"]]
    identity_of = {MARKET / row["market_file"]: row["identity"] for row in pictured}
    paths, texts = list(identity_of), [row["description"] for row in pictured]
    fused = Gallery.create(scratch / "described", channels=["siglip"])
    fused.add(paths, ids=[path.name for path in paths])
    default, order = Gallery.open(fused.path, "default"), [MARKET / "gt_bbox" / name for name in fused.ids]
    systems = {
        "`default`": _scores(default, texts),
        "`--channel siglip`": _scores(fused, texts),
        "SigLIP alone": _siglip_alone(order, texts),
    }
    judge, asked = Judge(_labels([identity_of[path] for path in order])), _labels([row["identity"] for row in pictured])
    for title, parity in {"Descriptions that guided the settings": 0, "Descriptions held back": 1}.items():
        half = np.array([int(row["identity"]) % 2 == parity for row in pictured])
        accepted = [_accepts(default, row["description"]) for row in rows if int(row["identity"]) % 2 == parity]
        table(
            f"{title}: {100 * np.mean(accepted):.1f}% of {len(accepted):,} accepted",
            ("Search", "Descriptions", "Rank-1", "Rank-10", "mAP"),
            ([name, *_figures(judge, scores[half], asked[half])] for name, scores in systems.items()),
        )


def _figures(judge: Judge, scores: np.ndarray, asked: Labels) -> list[object]:
    outcomes = judge.per_query(np.nan_to_num(scores), asked, "all-gallery")
    outcomes[np.isnan(scores[:, 0])] = np.inf, 0
    found = accuracy(outcomes)
    return [found.queries, found.rank1, found.rank10, found.map]


def timings(gallery: Gallery) -> Iterator[list[object]]:
    yield [f"A search by 40 words, among {len(gallery):,} people", milliseconds(lambda: gallery.search(FORTY_WORDS))]

    def reading(text: str) -> float:
        return milliseconds(lambda: _accepts(gallery, (text * 500)[:1000]), 5)

    yield ["Reading 1,000 characters, at worst", max(map(reading, AWKWARD))]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        report(Path(folder))
