"""What is reported as stored is on the disk, and nothing else stays there."""

import os
from pathlib import Path

from support import contents

from reid_sdk import Gallery
from reid_sdk._support import durable
from reid_sdk.gallery.storage import versions
from reid_sdk.gallery.storage.ledger import Ledger
from reid_sdk.gallery.storage.store import Store


def test_every_file_is_flushed_before_the_ledger_names_it(empty, few, monkeypatch):
    flushed, flush, advance, commits = set(versions.files(empty.path)), durable._flush, Ledger.advance, []

    def checked(ledger, version):
        needed = versions.files(empty.path)
        commits.append((needed | {file.parent for file in needed}) - flushed)
        advance(ledger, version)

    monkeypatch.setattr(durable, "_flush", lambda path, mode: (flushed.add(path), flush(path, mode)))
    monkeypatch.setattr(Ledger, "advance", checked)
    empty.add(few)
    empty.forget(min(few.iterdir()))
    assert len(commits) >= 3
    assert not any(commits)


def test_a_power_cut_in_mid_commit_loses_nothing_that_was_reported(empty, few, red):
    empty.add(few)
    store, before = Store(empty.path), versions.files(empty.path)
    store.dataset().insert(store.dataset().to_table())
    for torn in versions.files(empty.path) - before | set(empty.path.glob("_versions/*hint*")):
        os.truncate(torn, 0)
    reopened = Gallery.open(empty.path)
    assert len(reopened.search("shirt")) == 6
    reopened.add(red)
    assert len(Gallery.open(empty.path).search("shirt")) == 7
    assert all(file.stat().st_size for file in versions.files(empty.path))


def test_single_additions_take_little_more_room_than_one_call(extractor, figures, tmp_path):
    def size(gallery):
        return sum(map(len, contents(gallery.path).values()))

    people = extractor.people(sorted(figures.iterdir())) * 2
    ids = [f"track {number}" for number in range(len(people))]
    singly, at_once = (Gallery.create(Path(tmp_path / name)) for name in ("singly", "at once"))
    at_once.add(people, ids=ids)
    for person, id in zip(people, ids, strict=True):
        singly.add(person, ids=[id])
    assert singly.ids == ids
    assert size(singly) < 2.5 * size(at_once)
    assert len(Store(singly.path).dataset().get_fragments()) <= 33


def test_a_match_explains_itself_after_its_version_has_left_the_disk(empty, few):
    empty.add(few)
    first, second = empty.search("green shirt", top=2)
    empty.forget(ids=second.id)
    assert "found green" in str(first.explanation)
    assert abs(second.explanation.score - second.score) < 1e-5
