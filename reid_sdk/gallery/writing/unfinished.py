"""Keeps the vectors of a slow refresh as they come, so that one which was interrupted carries on where it stopped."""

import secrets
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from reid_sdk._support import durable
from reid_sdk.extraction.descriptor import Columns
from reid_sdk.gallery.storage.rows import Row

_FILES = "unfinished-*.arrows"


def discard(folder: Path) -> None:
    durable.remove(list(folder.glob(_FILES)))


def scrub(folder: Path, keys: np.ndarray) -> None:
    """Discard whatever holds any row but these."""
    durable.remove([path for path in folder.glob(_FILES) if not np.isin(_read(path)["key"], keys).all()])


def _read(path: Path) -> pa.Table:
    return pa.ipc.open_stream(path.read_bytes()).read_all()


class Unfinished:
    """People are rows with a `key`. Column names hold fingerprints, so vectors of another version are never used."""

    def __init__(self, folder: Path, columns: list[str]) -> None:
        self._folder, self._columns = folder, columns
        tables = (table for table in map(_read, folder.glob(_FILES)) if set(columns) <= set(table.column_names))
        self._done = {row["key"]: row for table in tables for row in table.to_pylist()}

    def __contains__(self, person: Row) -> bool:
        return person["key"] in self._done

    def load(self, people: Sequence[Row]) -> Columns:
        return {name: [self._done[person["key"]][name] for person in people] for name in self._columns}

    def save(self, people: Sequence[Row], columns: Columns) -> None:
        keys = pa.array([person["key"] for person in people], pa.uint64())
        table = pa.table({"key": keys} | {name: columns[name] for name in self._columns})
        buffer = pa.BufferOutputStream()
        with pa.ipc.new_stream(buffer, table.schema) as stream:
            stream.write_table(table)
        durable.replace_file(self._folder / f"unfinished-{secrets.token_hex(8)}.arrows", buffer.getvalue().to_pybytes())
