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
    "source": pa.string(),  # a digest shared by all rows of one file: safe to put in a filter
    "path": pa.binary(),  # bytes, since a file name need not be valid text
    "stamp": pa.string(),  # set once the whole source is in; changes when the file or how it is read does
    "content": pa.string(),
    "digest": pa.uint32(),  # of the crop: it picks the calibration sample, whatever the names or order
    "camera": pa.string(),
    "box": pa.list_(pa.int32()),
    "frame": pa.int64(),
    "time": pa.float64(),
    "track": pa.int64(),
    "start": pa.float64(),
    "end": pa.float64(),
    "added": pa.float64(),
    "metadata": pa.string(),
    "thumbnail": pa.binary(),
})  # fmt: skip
Row = dict[str, Any]


def schema_with(columns: Sequence[str]) -> pa.Schema:
    return pa.schema([*FIXED, *(pa.field(name, pa.binary()) for name in columns)])


def to_table(rows: Sequence[Row], columns: Columns) -> pa.Table:
    fixed = pa.Table.from_struct_array(
        pa.array([row | {"digest": zlib.crc32(row["thumbnail"])} for row in rows], pa.struct(FIXED))
    )
    stored = [pa.array(values, pa.binary()) for values in columns.values()]
    return pa.table([*fixed.columns, *stored], schema=schema_with(list(columns)))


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
