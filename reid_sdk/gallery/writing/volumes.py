"""Tells a deleted file from one whose drive is away.

An empty mount point looks just like an emptied folder, and a recorder may even write new files into it. The only
proof that a file was deleted is that its folder still holds another that was seen there with it. Files that were seen
together share a volume.
"""

import os
import secrets
from bisect import bisect_left
from functools import cache, cached_property

from reid_sdk.gallery.storage.sources import Source, Sources


class Volumes:
    def __init__(self, sources: Sources) -> None:
        self._sources, self._new = sources, secrets.token_hex(4)
        self._present_in = cache(self._find_present)

    @cached_property
    def _stored(self) -> list[tuple[bytes, str]]:
        return self._sources.volumes()

    def _find_present(self, folder: str) -> list[str]:
        """The volumes that have a stored file in this folder or beneath it, with those of its own files first."""
        start = os.fsencode(os.path.join(folder, ""))
        beneath = self._stored[bisect_left(self._stored, (start,)) : bisect_left(self._stored, (start + b"\xff" * 8,))]
        present: list[str] = []
        for path, volume in sorted(beneath, key=lambda file: file[0].count(os.fsencode(os.sep))):
            if volume not in present and os.path.isfile(path):
                present.append(volume)
        return present

    def for_new(self, path: str) -> str:
        return next(iter(self._present_in(os.path.dirname(path))), self._new)

    def proves_deleted(self, source: Source) -> bool:
        assert source.path
        try:
            os.lstat(source.path)
        except FileNotFoundError:
            return (source.volume or "") in self._present_in(os.path.dirname(source.path))
        except OSError:
            pass
        return False
