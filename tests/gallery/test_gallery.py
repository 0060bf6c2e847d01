import json
import os
import pickle
import shutil
import stat
import time
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import contents
from toys import Brightness

import reid_sdk
from reid_sdk import Gallery, GalleryError, Query
from reid_sdk.gallery.storage.store import Store
from reid_sdk.media.images import load


def test_indexing_again_adds_nothing_but_duplicates_get_rows(empty, few, tmp_path):
    shutil.copy(min(few.iterdir()), few / "copy.png")
    assert empty.add(few).added == 7
    (tmp_path / "link").symlink_to(few)
    again = empty.add([tmp_path / "link", few / "copy.png"])
    assert (again.added, again.unchanged, len(empty)) == (0, 7, 7)
    picture = np.asarray(Image.open(few / "copy.png"))
    assert [empty.add([picture, picture]).added for _ in range(2)] == [2, 0]


def test_changed_moved_and_deleted_files(empty, few, red):
    empty.add(few, camera="gate")
    changed, moved, deleted, spoilt = sorted(few.iterdir())[:4]
    shutil.copy(red, changed)
    moved.rename(few / "moved.png")
    deleted.unlink()
    spoilt.write_bytes(b"no longer a picture")
    report = empty.add(few)
    assert (report.moved, report.missing, len(report.skipped), len(empty)) == (1, [str(deleted)], 1, 6)
    best = empty.search(images=[red])[0]
    assert (best.path, best.camera) == (str(changed), "gate")
    assert str(moved) not in empty.paths
    assert {str(deleted), str(spoilt)} <= set(empty.paths)


def test_a_copy_still_shows_its_results_without_the_sources(empty, few, tmp_path):
    empty.add(few)
    before, picture = empty.search("green shirt"), next(few.glob("green*")).read_bytes()
    shutil.copytree(empty.path, tmp_path / "elsewhere")
    shutil.rmtree(few)
    shutil.rmtree(empty.path)
    copy = Gallery.open(tmp_path / "elsewhere")
    assert copy.search("green shirt") == before
    assert np.abs(copy.parsing(before[0].id).image - load(picture).astype(int)).mean() < 3
    assert reid_sdk.contact_sheet(copy, before).size == (728, 286)


def test_descriptors_with_ids_metadata_and_filters(empty, extractor, few):
    people = extractor.people(sorted(few.iterdir()))
    ids = ["a", "b", "it's", "`c` OR 1=1", "é/..", "7"]
    empty.add(
        people, ids=ids, camera=list("112233"), metadata=[{"floor": np.int64(n % 2), "tag": "x"} for n in range(6)]
    )
    assert empty.search(images=[people[2]])[0].id == "it's"
    assert {match.id for match in empty.search("shirt", cameras=["1", "3"], where={"floor": 1})} == {"b", "7"}
    assert len(empty.search("shirt", where={"floor": [0, 1], "tag": "x"})) == 6
    assert empty.search("shirt", where={"floor": 5}) == []
    empty.add(people[0], ids=["7"], metadata={"floor": 9})
    assert (len(empty), empty.person("7").metadata) == (6, {"floor": 9})
    assert empty.forget(ids=["`c` OR 1=1"]) == 1
    with pytest.raises(reid_sdk.ReidError, match="another profile"):
        empty.add(reid_sdk.Extractor("paper-lbp").people([min(few.iterdir())]))


def test_filling_a_channel_equals_indexing_with_it(empty, few, red, tmp_path):
    empty.add(few)
    Gallery.open(empty.path, channels=[Brightness()]).refresh()
    fresh = Gallery.create(tmp_path / "fresh", channels=[Brightness()])
    fresh.add(few)
    filled = Gallery.open(empty.path, plugins=[Brightness()])
    assert (filled.score_matrix([Query(images=[red])]) == fresh.score_matrix([Query(images=[red])])).all()


def test_a_changed_channel_is_never_compared_with_old_vectors(few, red, tmp_path):
    class Newer(Brightness):
        version = "2"

    Gallery.create(tmp_path / "gallery", channels=[Brightness()]).add(few)
    shutil.rmtree(few)
    changed = Gallery.open(tmp_path / "gallery", plugins=[Newer()])
    assert (len(changed.search("blue shirt")), changed.info()["channels"]["brightness"]) == (6, "needs refresh")
    with pytest.raises(GalleryError, match=r"brightness.*reid-sdk index --gallery"):
        changed.search(images=[red])
    changed.refresh()
    assert len(changed.search(images=[red])) == 6


def test_a_missing_plugin_stops_only_what_needs_it(few, red, tmp_path):
    Gallery.create(tmp_path / "gallery", channels=[Brightness()]).add(few)
    gallery = Gallery.open(tmp_path / "gallery")
    assert len(gallery.search("blue shirt")) == 6
    with pytest.raises(reid_sdk.PluginError, match="brightness"):
        gallery.search(images=[red])
    assert len(Gallery.open(gallery.path, "default").search(images=[red])) == 6
    assert gallery.forget(min(few.iterdir())) == 1


def test_weights_change_at_query_time(gallery, red):
    profile = gallery.registry.profile.updated({"regions": dict.fromkeys(reid_sdk.REGIONS, 0.0) | {"pants": 1.0}})
    before = contents(gallery.path)
    assert {term.region for term in Gallery.open(gallery.path, profile).search(images=[red])[0].explanation.terms} == {
        "pants"
    }
    assert contents(gallery.path) == before


@pytest.mark.parametrize("how", ["path", "id", "age"])
def test_forget_leaves_no_trace(empty, few, red, how):
    secret = Path(shutil.copy(red, few.parent / "secret-person.png"))
    empty.add([secret, *sorted(few.iterdir())[:2]] if how != "age" else secret)
    person = empty.search(images=[secret])[0].id
    vector = empty.extractor.people([secret])[0].columns
    traces = [
        empty.thumbnail(person)[700:760],
        next(data for name, data in vector.items() if "appearance__body" in name)[:24],
    ]
    Gallery.open(empty.path, channels=[Brightness()]).refresh()
    empty = Gallery.open(empty.path, plugins=[Brightness()])
    empty.add(few)
    assert all(trace in b"".join(contents(empty.path).values()) for trace in traces)
    age = timedelta(seconds=time.time() - Store(empty.path).dataset().to_table(["added"])[0][0].as_py() - 1e-3)
    assert empty.forget(**{"path": {"paths": secret}, "id": {"ids": person}, "age": {"older_than": age}}[how]) == 1
    left = b"".join(contents(empty.path).values())
    assert not any(trace in left for trace in [*traces, b"secret-person"])
    fresh = Gallery.create(few.parent / "fresh", channels=[Brightness()])
    fresh.add(few)
    assert [match.score for match in empty.search(images=[red])] == [
        match.score for match in fresh.search(images=[red])
    ]


def test_forgetting_everyone_and_the_evaluation_cache(empty, few, tmp_path, monkeypatch):
    monkeypatch.setenv("REID_SDK_CACHE", str(tmp_path / "cache"))
    first, second = sorted(few.iterdir())[:2]
    (tmp_path / "list.csv").write_text(f"path,identity,split\n{first},1,query\n{second},1,gallery")
    reid_sdk.evaluate(tmp_path / "list.csv")
    empty.add(few)
    assert list((tmp_path / "cache").iterdir())
    assert empty.forget(few) == 6
    assert not list((tmp_path / "cache").iterdir())
    assert (empty.search("shirt"), empty.search(images=[first], rerank=True), list(empty.path.glob("data/*"))) == (
        [],
        [],
        [],
    )
    assert [empty.add(few, restore=restore).added for restore in (False, True)] == [0, 6]


def test_only_the_owner_can_read_it(gallery):
    assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in [gallery.path, *gallery.path.rglob("*")])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "manifest.json").unlink(), "damaged"),
        (lambda folder: shutil.rmtree(folder / "_versions"), "damaged"),
        (lambda folder: (folder / "ledger.sqlite").unlink(), "damaged"),
        (lambda folder: (folder / "ledger.sqlite").write_bytes(b"junk" * 999), "damaged"),
        (lambda folder: [os.truncate(file, 100) for file in folder.glob("data/*")], "damaged"),
        (lambda folder: [file.unlink() for file in folder.glob("data/*")], "damaged"),
        (lambda folder: [file.write_bytes(b"junk" * 9) for file in folder.glob("_versions/*")], "damaged"),
        (lambda folder: (folder / "manifest.json").write_text(json.dumps({"format": 99})), "newer version"),
    ],
)
def test_a_damaged_or_newer_gallery_is_named_and_left_alone(cli, empty, few, damage, message):
    empty.add(few)
    damage(empty.path)
    before = contents(empty.path)
    for command in (["index", few], ["search", "red shirt"], ["forget", few]):
        assert message in cli(*command, status=2).err
    assert contents(empty.path) == before


def test_other_folders_and_galleries_are_never_overwritten(few, gallery):
    before = contents(few)
    for target in (few, min(few.iterdir())):
        with pytest.raises(GalleryError, match="not a gallery"):
            Gallery.create(target, exist_ok=True)
    assert contents(few) == before
    with pytest.raises(GalleryError, match="already"):
        Gallery.create(gallery.path)


def test_galleries_and_matches_can_be_pickled(gallery):
    best = pickle.loads(pickle.dumps(gallery)).search("red shirt")[0]
    assert pickle.loads(pickle.dumps(best)).explanation == gallery.search("red shirt")[0].explanation
