"""What is on the disk now, among the items that a user gave."""

import os
from dataclasses import dataclass, field

from reid_sdk.errors import ImageError
from reid_sdk.gallery.writing.request import Request
from reid_sdk.media import files


@dataclass(slots=True)
class File:
    """`items` are the positions of the items that named or held it."""

    items: list[int]
    route: str | None = None
    stamp: str = ""
    problem: str | None = None


@dataclass
class Survey:
    files: dict[str, File] = field(default_factory=dict)
    """By path. A folder that cannot be listed is here too, with that as its problem."""
    roots: set[str] = field(default_factory=set)
    """The folders that were given, and the paths at which there is nothing."""
    absent: list[str] = field(default_factory=list)
    others: list[int] = field(default_factory=list)
    """The positions of the items that are not paths."""

    @classmethod
    def of(cls, request: Request) -> Survey:
        survey = cls()
        for index, item in enumerate(request.items):
            if not isinstance(item, str | os.PathLike):
                survey.others.append(index)
            elif os.path.isdir(path := files.canonical(item)):
                survey._add_folder(path, index, request)
            elif not os.path.exists(path):
                survey.absent.append(path)
                survey.roots |= {path, os.path.realpath(path)}  # a dangling link may once have led to a folder
            elif not files.is_excluded(path, request.exclude):
                survey._add_file(path, index)
        return survey

    def _add_folder(self, root: str, index: int, request: Request) -> None:
        def unreadable(folder: str, problem: str) -> None:
            self.files[folder] = File([index], problem=problem)

        self.roots.add(root)
        for path, route in files.routes_in(root, unreadable, request.exclude):
            self._add_file(path, index, route)

    def _add_file(self, path: str, index: int, route: str | None = None) -> None:
        if known := self.files.get(path):
            known.items.append(index)
            return
        try:
            self.files[path] = File([index], route, files.stamp(path))
        except ImageError as error:
            self.files[path] = File([index], route, problem=str(error))
