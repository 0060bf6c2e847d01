"""The galleries in which `evaluate` keeps its vectors. They hold pictures too, so erasing must reach them."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from reid_sdk._support import durable
from reid_sdk._support.cache import cache_folder
from reid_sdk._support.digests import digest
from reid_sdk.errors import GalleryError
from reid_sdk.gallery.storage.sources import Source
from reid_sdk.gallery.storage.store import Store

_NAME = re.compile(r"[0-9a-f]{16}-[0-9a-f]{16}\.reid")


def name_for(data_folder: str, parser_fingerprint: str) -> str:
    """Only a gallery with such a name is ours to delete."""
    return f"{digest(os.fsencode(data_folder))}-{parser_fingerprint}.reid"


def drop_those_holding(sources: Iterable[Source], spared: Path) -> None:
    contents = pa.array({source.content for source in sources if source.content}, pa.string())
    for cache in cache_folder().glob("*.reid") if len(contents) else ():
        is_ours = _NAME.fullmatch(cache.name) and not cache.is_symlink() and cache.resolve() != spared
        if is_ours and _may_hold(cache, contents):
            shutil.rmtree(cache)
            durable.sync_folders([cache.parent])


def _may_hold(cache: Path, contents: pa.Array) -> bool:
    store = Store(cache.absolute())
    try:
        with store.reading():
            return bool(pc.any(pc.is_in(store.dataset().to_table(["content"])["content"], contents)).as_py())
    except GalleryError:
        return True
