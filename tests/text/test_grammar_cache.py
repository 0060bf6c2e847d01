"""The grammar's tables are kept between runs, and never change a reading."""

import os

from support import python

READ = "import reid_sdk; print(reid_sdk.Registry().language.understand('a red hat or bag, no shorts').clauses)"


def reading(cache):
    return python("-c", READ, env=os.environ | {"REID_SDK_CACHE": str(cache)}).stdout


def test_kept_damaged_and_impossible_tables_read_alike(tmp_path):
    first = reading(tmp_path)
    (tables,) = tmp_path.iterdir()
    written = tables.stat().st_mtime_ns
    assert "shorts" in first and reading(tmp_path) == first and tables.stat().st_mtime_ns == written
    tables.write_bytes(tables.read_bytes()[:900])
    assert reading(tmp_path) == reading(tables / "not a folder") == first
