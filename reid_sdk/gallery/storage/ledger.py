"""What a gallery knows besides its rows, in SQLite. Committing here is what makes a change to the rows count."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal, get_args
from urllib.parse import quote

from reid_sdk._support import durable

FILE = "ledger.sqlite"
Table = Literal[
    "sources",  # videos, and the files that gave no people
    "forgotten",  # digests of what must not be indexed again
    "clocks",  # corrections to each camera's times
    "decisions",  # what users said of two sightings
]
_PATIENCE_SECONDS = 60


class Ledger:
    """Each table maps text to JSON. `version` is the last version of the rows that is known to be on the disk."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @staticmethod
    def create(folder: Path, version: int) -> None:
        with _blank(version) as connection:
            durable.replace_file(folder / FILE, connection.serialize())

    @classmethod
    @contextmanager
    def blank(cls, version: int) -> Iterator[Ledger]:
        """Stands in for the ledger that format 1 lacks."""
        with _blank(version) as connection:
            yield cls(connection)

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Ledger]:
        """What is changed inside the block is committed together at its end."""
        address = (
            f"file:{quote(os.fsencode((folder / FILE).as_posix()))}?mode=rw"  # so that a lost one is not made anew
        )
        with closing(sqlite3.connect(address, timeout=_PATIENCE_SECONDS, uri=True)) as connection:
            connection.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA")
            with connection:
                yield cls(connection)

    def state(self) -> tuple[int, int]:
        """The version of the rows, and a number that rises with every commit."""
        version, revision = self._connection.execute("SELECT version, revision FROM state").fetchone()
        return version, revision

    def advance(self, version: int) -> None:
        self._connection.execute("UPDATE state SET version = ?, revision = revision + 1", (version,))

    def read(self, table: Table, keys: Collection[str] | None = None) -> dict[str, Any]:
        """The records that have these keys, or all."""
        if keys is None:
            found = self._connection.execute(f"SELECT key, record FROM {table}")
        else:
            query = f"SELECT key, record FROM {table} WHERE key IN (SELECT value FROM json_each(?))"
            found = self._connection.execute(query, (json.dumps(list(keys)),))
        return {key: json.loads(record) for key, record in found}

    def has_any(self, table: Table) -> bool:
        return self._connection.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() is not None

    def write(self, table: Table, records: dict[str, Any]) -> None:
        rows = ((key, json.dumps(record)) for key, record in records.items())
        self._connection.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", rows)

    def delete(self, table: Table, keys: Iterable[str]) -> None:
        self._connection.executemany(f"DELETE FROM {table} WHERE key = ?", ((key,) for key in keys))


@contextmanager
def _blank(version: int) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:", autocommit=True)) as connection:
        connection.execute("CREATE TABLE state AS SELECT ? AS version, 0 AS revision", (version,))
        for table in get_args(Table):
            connection.execute(f"CREATE TABLE {table} (key TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID")
        yield connection
