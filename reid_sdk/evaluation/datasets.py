"""Labelled images and descriptions: a folder in the Market-1501 layout, or a CSV."""

import csv
import io
import logging
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from reid_sdk.errors import DatasetError
from reid_sdk.evaluation.metrics import Labels
from reid_sdk.media import files
from reid_sdk.media.images import PathLike

Split = Literal["test", "train"]
MAX_CSV_BYTES = 200_000_000
_log = logging.getLogger(__name__)
_MARKET_NAME = re.compile(r"(-?\d+)_c(\d+)", re.IGNORECASE)
_HEADINGS = {
    "path": ("path", "file", "filename", "filepath", "image", "imagepath"),
    "identity": ("identity", "id", "person", "personid", "pid"),
    "camera": ("camera", "cam", "cameraid", "camid"),
    "split": ("split", "set", "subset"),
    "description": ("description", "descriptions", "caption", "captions", "text"),
}
_SPLITS = {"query": "query", "probe": "query", "gallery": "gallery", "test": "gallery", "train": "train"}
_SPOILT = re.compile(r"#[a-z/0]+[!?]|[0-9.,]+e[+-][0-9]+", re.IGNORECASE)  # as in #REF! and 1.2E+15
_NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null", "none")


class Record(NamedTuple):
    """One row. It has a path, a description, or both."""

    path: str
    identity: str
    camera: str
    split: str
    description: str = ""


@dataclass(frozen=True)
class Dataset:
    paths: list[str]
    labels: Labels
    is_query: np.ndarray
    descriptions: list[Record]
    """Those to search for."""

    @classmethod
    def load(cls, source: PathLike, split: Split = "test") -> Dataset:
        """With `split="train"`, one training image per identity and camera is a query, and the rest the gallery."""
        if split not in ("test", "train"):
            raise DatasetError(f"The split must be 'test' or 'train', not {split!r}.")
        path = Path(source)
        listed = _market(path, split) if path.is_dir() else _csv(path)
        records = [record for record in dict.fromkeys(listed) if (record.split == "train") == (split == "train")]
        described = [record for record in records if record.description]
        descriptions = [record for record in described if record.split == "query"] or described
        pictures = list(dict.fromkeys(record[:4] for record in records if record.path))
        paths, identities, cameras, splits = (
            map(np.array, zip(*pictures, strict=True)) if pictures else np.zeros((4, 0), str)
        )
        is_query = splits == "query"
        if split == "train" and pictures and not descriptions:
            shuffled = np.random.default_rng(0).permutation(len(paths))
            is_query[shuffled[np.unique((identities + " " + cameras)[shuffled], return_index=True)[1]]] = True
        if is_query.all() or not (is_query.any() or descriptions):
            raise DatasetError(
                f"{source} has {is_query.sum() + len(descriptions)} queries, as images or descriptions, "
                f"and {(~is_query).sum()} gallery images; both are needed."
            )
        return cls(paths.tolist(), Labels(identities, cameras), is_query, descriptions)


def _market(root: Path, split: Split) -> Iterator[Record]:
    folders = (
        {"bounding_box_train": "train"} if split == "train" else {"query": "query", "bounding_box_test": "gallery"}
    )
    for name, part in folders.items():
        if not (root / name).is_dir():
            raise DatasetError(
                f"{root} has no folder '{name}'. Give a folder in the Market-1501 layout, or a CSV file."
            )
        for path in files.media_in(
            files.canonical(root / name), lambda *problem: _log.warning("Skipped %s: %s.", *problem)
        ):
            if not (found := _MARKET_NAME.match(os.path.basename(path))):
                raise DatasetError(f"{path} is not named like 0001_c1_..., so its identity and camera are unknown.")
            yield Record(path, _label(found[1]), _label(found[2]), part)


def _label(text: str) -> str:
    """Spreadsheets drop the zeros of 007, and pandas writes 7.0."""
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    number = re.fullmatch(r"(-?)0*([0-9]+)(?:[.,]0{1,2})?", text)
    return number[1] + number[2] if number else "" if text.casefold() in _NO_VALUE else text.casefold()


def _csv(path: Path) -> Iterator[Record]:
    seen: dict[str, tuple[int, str]] = {}
    for line, row in _rows(path):
        place, split = f"{path}, line {line}", row.get("split", "gallery")
        if split.casefold() not in _SPLITS:
            raise DatasetError(f"{place}: the split is {split!r}; it must be query, gallery or train.")
        name, description = (_unless_blank(row.get(column, "")) for column in ("path", "description"))
        identity = _label(row["identity"]) if "identity" in row else name
        if not (name or description) or not identity:
            raise DatasetError(f"{place}: the path or the identity is empty.")
        if spoilt := next(filter(_SPOILT.fullmatch, (row.get("identity", ""), row.get("camera", ""))), None):
            raise DatasetError(f"{place}: a spreadsheet seems to have turned a label into {spoilt}. Store it as text.")
        image = name and files.canonical(path.parent / os.path.expanduser(name.replace("\\", "/")))
        if image and not os.path.isfile(image):
            raise DatasetError(f"{place}: there is no file {image}. Relative paths start from the CSV's folder.")
        if image and "identity" in row and seen.setdefault(image, (line, identity))[1] != identity:
            raise DatasetError(f"{place}: line {seen[image][0]} gives {name} another identity.")
        identity = identity if "identity" in row else image
        yield Record(image, identity, _label(row.get("camera", "")), _SPLITS[split.casefold()], description)


def _unless_blank(cell: str) -> str:
    return "" if cell.casefold() in _NO_VALUE else cell


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    try:
        if path.stat().st_size > MAX_CSV_BYTES:
            raise DatasetError(f"{path} is larger than the limit of {MAX_CSV_BYTES // 10**6} MB.")
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise DatasetError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise DatasetError(f"{path} is not UTF-8 text. In a spreadsheet, save it as 'CSV UTF-8'.") from error
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
            if header := next((cells for cells in reader if _columns(path, cells)), None):
                columns = _columns(path, header)
                for cells in reader:
                    if "description" in columns and "".join(cells[len(header) :]).strip():
                        raise DatasetError(
                            f"{path}, line {reader.line_num}: there are more cells than headings. "
                            f"Put a description that has '{delimiter}' in it between double quotes."
                        )
                    if "".join(cells).strip(" \t\xa0\x1a") and not _columns(path, cells):
                        padded = cells + [""] * (max(columns.values()) + 1 - len(cells))
                        yield reader.line_num, {name: padded[index].strip() for name, index in columns.items()}
                return
    except csv.Error as error:
        raise DatasetError(f"{path} is not valid CSV: {error}.") from error
    raise DatasetError(
        f"{path} has no header row that names the columns path, identity and either split or description."
    )


def _columns(path: Path, cells: list[str]) -> dict[str, int]:
    """Where each column is, if this row is the header."""
    headings = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
    chosen = {
        name: found
        for name, aliases in _HEADINGS.items()
        if (found := next((a for a in aliases if a in headings), None))
    }
    if not ({"path", "identity", "split"} <= set(chosen) or {"path", "description"} <= set(chosen)):
        return {}
    if repeated := [heading for heading in chosen.values() if headings.count(heading) > 1]:
        raise DatasetError(f"{path} has two columns named '{repeated[0]}'.")
    return {name: headings.index(heading) for name, heading in chosen.items()}
