"""Finds the stored files that have only been moved, renamed or touched, so that they need not be read again."""

import os
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache

from reid_sdk._support.digests import file_digest
from reid_sdk.gallery.storage.sources import Source, Sources
from reid_sdk.gallery.writing.survey import File, Survey
from reid_sdk.gallery.writing.tombstones import Tombstones
from reid_sdk.gallery.writing.volumes import Volumes
from reid_sdk.media import files, recorded


@dataclass
class Moves:
    followed: list[Source] = field(default_factory=list)
    """With their new paths and stamps."""
    overwritten: list[Source] = field(default_factory=list)
    """Another stored file has been moved onto these."""
    count: int = 0
    """Files whose path has changed."""


def _by_path(sources: list[Source]) -> dict[str, list[Source]]:
    grouped = defaultdict(list)
    for source in sources:
        grouped[str(source.path)].append(source)
    return grouped


def _stamp_of(source: Source) -> str:
    """Without the stamps of the parser's side files, which follow it."""
    return (source.stamp or "").partition(" ")[0]


def find_moves(survey: Survey, sources: Sources, tombstones: Tombstones) -> Moves:
    stored_at = _by_path(sources.at(survey.files))
    unfamiliar = {
        path: file
        for path, file in survey.files.items()
        if file.stamp and not any(_stamp_of(source) == file.stamp for source in stored_at.get(path, ()))
    }
    # Only a file of the same size can have the same content, so most new files are not read here.
    alike = sources.of_sizes({files.size_in(file.stamp) for file in unfamiliar.values()})
    sizes, holding = {files.size_in(_stamp_of(source)) for source in alike}, defaultdict(list)
    for source in alike:
        holding[source.content].append(source)

    @cache
    def content_of(path: str) -> str | None:
        try:
            return file_digest(path)
        except OSError:
            return None

    def has_left(path: str, content: str | None) -> bool:
        return content_of(path) not in (content, None) if path in unfamiliar else not os.path.lexists(path)

    moves, volumes, taken, displaced = Moves(), Volumes(sources), set[str](), list[Source]()
    forgotten = tombstones.forgotten_places(unfamiliar)
    for path, file in unfamiliar.items():
        if files.size_in(file.stamp) not in sizes or path in forgotten or not (content := content_of(path)):
            continue
        homes = _by_path([source for source in holding[content] if source.source not in taken])
        if candidates := [path] if path in homes else [home for home in homes if has_left(home, content)]:
            home = max(candidates, key=lambda home: _likeness(homes[home][0], path, file))
            taken |= {source.source for source in homes[home]}
            moves.followed += [_at(source, path, file, volumes) for source in homes[home]]
            moves.count += home != path
            displaced += stored_at.get(path, ())
    moves.overwritten = [source for source in displaced if source.source not in taken]
    return moves


def _likeness(source: Source, path: str, file: File) -> tuple[bool, list[bool]]:
    """Among copies of one picture, the one that kept its time, and then most of the end of its path."""
    names = zip(reversed(str(source.path).split(os.sep)), reversed(path.split(os.sep)), strict=False)
    return _stamp_of(source) == file.stamp, [old == new for old, new in names]


def _at(source: Source, path: str, file: File, volumes: Volumes) -> Source:
    stamp = file.stamp + (source.stamp or "").removeprefix(_stamp_of(source))
    moved = replace(source, path=path, route=file.route, stamp=stamp)
    if os.path.dirname(path) != os.path.dirname(str(source.path)):
        moved.volume = volumes.for_new(path)
    if source.began_from in (None, recorded.FILE_NAME):
        moved.set_began(recorded.from_name(path))
    return moved
