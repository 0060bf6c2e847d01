"""The columns of a gallery, and the passage between vectors and Arrow."""

import os
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from reid_sdk._support.digests import digest
from reid_sdk.core.vectors import Vectors
from reid_sdk.errors import PluginError
from reid_sdk.extraction.descriptor import Columns

FIXED = pa.schema({
    "id": pa.string(),
    # These describe the source, and are the same in all of its rows. `sources.Source` explains them.
    "source": pa.string(),
    "name": pa.string(),
    "path": pa.binary(),  # bytes, since a file name need not be valid text
    "route": pa.binary(),
    "volume": pa.string(),
    "stamp": pa.string(),
    "content": pa.string(),
    "opening": pa.string(),
    "reading": pa.string(),
    "camera": pa.string(),
    "metadata": pa.string(),
    "began": pa.string(),
    "began_from": pa.string(),
    "added": pa.float64(),
    # These describe the crop.
    "digest": pa.uint32(),  # it picks the calibration sample, whatever the names or order
    "box": pa.list_(pa.int32()),
    "frame": pa.int64(),
    "time": pa.float64(),
    "track": pa.int64(),
    "start": pa.float64(),
    "end": pa.float64(),
    "grey": pa.bool_(),
    "thumbnail": pa.binary(),
})  # fmt: skip
NEW_IN_FORMAT_2 = frozenset({"name", "route", "volume", "opening", "reading", "began", "began_from", "grey"})
Row = dict[str, Any]


def schema_with(columns: Sequence[str]) -> pa.Schema:
    return pa.schema([*FIXED, *(pa.field(name, pa.binary()) for name in columns)])


def to_table(rows: Sequence[Row], columns: Columns) -> pa.Table:
    fixed = pa.Table.from_struct_array(
        pa.array([row | {"digest": zlib.crc32(row["thumbnail"])} for row in rows], pa.struct(FIXED))
    )
    stored = [pa.array(values, pa.binary()) for values in columns.values()]
    return pa.table([*fixed.columns, *stored], schema=schema_with(list(columns)))


def with_values(table: pa.Table, changes: Sequence[Row]) -> pa.Table:
    """The table with some fixed columns set anew, from a mapping for each row."""
    for name in changes[0] if changes else ():
        field = FIXED.field(name)
        values = pa.array([row[name] for row in changes], field.type)
        place = table.schema.get_field_index(name)
        table = table.append_column(field, values) if place < 0 else table.set_column(place, field, values)
    return table


def keys_of(table: pa.Table | pa.RecordBatch) -> np.ndarray:
    """A number for each row that stays with it when others come and go."""
    return np.asarray(table["added"].to_numpy().view(np.uint64) ^ (table["digest"].to_numpy().astype(np.uint64) << 32))


def source_of(name: str) -> str:
    return digest(os.fsencode(name))


def to_vectors(column: pa.Array | pa.ChunkedArray, dtype: DTypeLike, channel: str) -> Vectors:
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    _, offset_buffer, data = array.buffers()
    offsets = np.frombuffer(offset_buffer or bytes(4), np.int32)[array.offset : array.offset + len(array) + 1]
    sizes = np.diff(offsets)
    present = sizes > 0
    if not present.any():
        return Vectors.spread(np.zeros((0, 0), dtype), present)
    if sizes[present].min() != sizes.max():
        raise PluginError(f"The channel '{channel}' gave vectors of different lengths; they must all have one.")
    found = np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]].view(dtype)
    return Vectors.spread(found.reshape(np.count_nonzero(present), -1), present)
