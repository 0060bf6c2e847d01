"""Search results as CSV."""

import csv
import io
import json
from collections.abc import Iterable

from reid_sdk.gallery.match import Match

_COLUMNS = ("rank", "score", "path", "id", "camera", "box", "time", "start", "end", "metadata")


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False) if value else ""
    is_formula = isinstance(value, str) and (
        value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
    )
    return f"'{value}" if is_formula else value


def to_csv(matches: Iterable[Match]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(_COLUMNS)
    writer.writerows([_cell(getattr(match, column)) for column in _COLUMNS] for match in matches)
    return text.getvalue()
