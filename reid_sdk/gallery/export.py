"""Search results as CSV and JSON."""

import csv
import io
import json
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any

from reid_sdk.gallery.match import Match, Matches

if TYPE_CHECKING:
    from reid_sdk.text.understanding import Understanding

_COLUMNS = ("rank", "score", "path", "id", "camera", "box", "time", "start", "end", "metadata", "when")
_EXTRA_COLUMNS = ("likely", "sightings")


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    if isinstance(value, list):
        return json.dumps([sighting.id for sighting in value], ensure_ascii=False)
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False) if value else ""
    is_formula = isinstance(value, str) and (
        value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
    )
    return f"'{value}" if is_formula else value


def to_csv(matches: Iterable[Match]) -> str:
    """Matches from `follow` have a column `likely`, and groups a column `sightings`, which lists the others' ids."""
    matches, text = list(matches), io.StringIO()
    columns = [*_COLUMNS, *(name for name in _EXTRA_COLUMNS if matches and name in matches[0].model_fields_set)]
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(getattr(match, column)) for column in columns] for match in matches)
    return text.getvalue()


def to_json(matches: Matches, understood: Understanding | None = None, explain: bool | str = False) -> dict[str, Any]:
    """`explain` may be the id of the one match to explain."""
    asked = understood.as_dict() if understood else {"query": None, "clauses": [], "ignored": []}
    results = [match.as_dict(explain in (True, match.id)) for match in matches]
    return asked | {"results": results, "notes": matches.notes, "untimed": matches.untimed}
