"""A gallery's ordinary life, at random, against a plain model of who should be stored and with which labels."""

import io
import itertools
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from PIL import Image
from support import contents

from reid_sdk import Gallery, ImageError
from reid_sdk._support import durable
from reid_sdk.figures import Outfit, draw_figure
from reid_sdk.gallery.storage.store import Store

DRIVES = st.sampled_from(["north", "south"])
CAMERAS = st.sampled_from([None, "gate", "hall"])
PICKS = st.integers(0, 99)


@cache
def picture(number):
    buffer = io.BytesIO()
    figure = draw_figure(Outfit((number * 37 % 256, number * 91 % 256, 90), (30, 30, 60)), number)[0]
    Image.fromarray(figure).resize((64, 128)).save(buffer, "JPEG")
    return buffer.getvalue()


@dataclass(frozen=True)
class Stored:
    picture: int
    camera: str | None
    floor: int | None


class Killed(BaseException):
    pass


class Life(RuleBasedStateMachine):
    """Each drive keeps one picture that is never touched, as the proof that it is mounted."""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.gallery = Gallery.create(self.root / "gallery", threads=1)
        self.numbers = itertools.count()
        self.files, self.stored, self.forgotten, self.away = {}, {}, set(), set()

    def teardown(self):
        shutil.rmtree(self.root)

    def write(self, path):
        self.files[path] = number = next(self.numbers)
        path.write_bytes(picture(number))
        os.utime(path, (number, number))

    def within_reach(self):
        return sorted(path for path in self.files if path.parent.name not in self.away and path.stem != "anchor")

    def pick(self, choice):
        return self.within_reach()[choice % len(self.within_reach())]

    @initialize()
    def fill_the_drives(self):
        for drive in ("north", "south"):
            (self.root / drive).mkdir()
            for name in ("anchor", "first", "second"):
                self.write(self.root / drive / f"{name}.jpg")
            self.index(drive, drive, 1, prune=False, restore=False, killed_at=None)

    @rule(drive=DRIVES)
    def add(self, drive):
        if drive not in self.away:
            self.write(self.root / drive / f"new-{next(self.numbers)}.jpg")

    @precondition(within_reach)
    @rule(choice=PICKS)
    def edit(self, choice):
        self.write(self.pick(choice))

    @precondition(within_reach)
    @rule(choice=PICKS)
    def delete(self, choice):
        self.files.pop(path := self.pick(choice))
        path.unlink()

    @precondition(within_reach)
    @rule(choice=PICKS, drive=DRIVES)
    def move(self, choice, drive):
        if drive not in self.away:
            path, target = self.pick(choice), self.root / drive / f"moved-{next(self.numbers)}.jpg"
            self.files[path.rename(target)] = self.files.pop(path)

    @rule(drive=DRIVES)
    def unmount_or_mount(self, drive):
        point, elsewhere = self.root / drive, self.root / f"{drive}-unplugged"
        if drive in self.away:
            point.rmdir()
            elsewhere.rename(point)
        else:
            point.rename(elsewhere)
            point.mkdir()
        self.away ^= {drive}

    @rule(
        drive=DRIVES,
        camera=CAMERAS,
        floor=st.none() | st.integers(1, 2),
        prune=st.booleans(),
        restore=st.sampled_from([False, False, False, True]),
        killed_at=st.none() | st.integers(0, 12),
    )
    def index(self, drive, camera, floor, prune, restore, killed_at):
        folder, before = self.root / drive, dict(self.stored)
        labels = {"camera": camera, "metadata": floor and {"floor": floor}}
        self.run(lambda: self.gallery.add(folder, **labels, prune=prune, restore=restore), killed_at)
        if drive in self.away:
            return
        here = {path: number for path, number in self.files.items() if path.parent == folder}
        for path, number in sorted(here.items()):
            if origin := next((old for old, one in before.items() if one.picture == number and old != path), None):
                if self.stored.get(origin) == before[origin]:
                    del self.stored[origin]
                self.stored[path] = before[origin]
        for path, number in here.items():
            if restore:
                self.forgotten.discard(number)
            if number not in self.forgotten:
                old = self.stored.get(path, Stored(number, None, None))
                self.stored[path] = Stored(number, camera or old.camera, floor or old.floor)
        if prune:
            self.stored = {path: one for path, one in self.stored.items() if path.parent != folder or path in here}

    @rule(choice=PICKS, by_id=st.booleans(), killed_at=st.none() | st.integers(0, 6))
    def forget(self, choice, by_id, killed_at):
        if candidates := sorted(path for path in self.stored if path.stem != "anchor"):
            path = candidates[choice % len(candidates)]
            person = self.gallery.ids[self.gallery.paths.index(str(path))]
            self.run(lambda: self.gallery.forget(ids=person) if by_id else self.gallery.forget(path), killed_at)
            self.forgotten.add(self.stored.pop(path).picture)

    def run(self, command, killed_at):
        """A kill comes at one of the command's waits for the disk, and lets it do no more. It is then run again."""
        if killed_at is not None:
            waits = itertools.count()

            def wait(*_):
                if next(waits) >= killed_at:
                    patch.setattr(Store, "committed", wait)
                    raise Killed

            with pytest.MonkeyPatch.context() as patch, suppress(Killed, ImageError):
                patch.setattr(durable, "_flush", wait)
                command()
            self.gallery = Gallery.open(self.gallery.path, threads=1)
            assert len(self.gallery.search("shirt", top=99)) == len(self.gallery)
        with suppress(ImageError):  # an unmounted drive from which nobody is stored holds no pictures
            command()

    @invariant()
    def holds_whom_the_model_does(self):
        people = map(self.gallery.person, self.gallery.ids)
        assert sorted((one.path, self.gallery.thumbnail(one.id), one.camera, one.metadata) for one in people) == sorted(
            (str(path), picture(one.picture), one.camera, {"floor": one.floor} if one.floor else {})
            for path, one in self.stored.items()
        )

    @invariant()
    def holds_no_trace_of_anybody_else(self):
        everything = b"".join(contents(self.gallery.path).values())
        traces = {number: picture(number)[-200:-150] in everything for number in range(next(self.numbers))}
        assert {number for number, is_there in traces.items() if is_there} == {
            one.picture for one in self.stored.values()
        }


TestLife = Life.TestCase
TestLife.settings = settings(max_examples=8, stateful_step_count=20)
