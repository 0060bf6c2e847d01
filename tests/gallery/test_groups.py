"""Groups, grouped searches, and following one person."""

import csv
import io
import json
import pickle
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from support import DATA, ROOT, available, contents, names
from toys import scene
from videos import write_video

import reid_sdk
from reid_sdk import Gallery
from reid_sdk.core.vectors import unit
from reid_sdk.gallery.groups import ONLY_A_SUGGESTION
from reid_sdk.gallery.storage import stored_groups
from reid_sdk.gallery.storage.store import Store
from reid_sdk.scoring import grouping


def test_each_outfit_of_the_demo_is_one_group(gallery):
    outfits, groups = [Path(path).name[:-7] for path in gallery.paths], gallery.groups()
    assert groups.dtype.kind == "i"
    assert len(set(zip(outfits, groups, strict=True))) == len(set(groups)) == 16


def test_groups_follow_the_gallery_from_nobody_on(empty, figures, red, few):
    assert empty.groups().shape == (0,) and empty.search("red shirt", group=True) == []
    empty.add(red)
    assert empty.groups().tolist() == [0] and [one.likely for one in empty.follow(empty.ids[0])] == [True]
    empty.add(figures / "yellow-plain-top_navy-pants_c1.png")
    empty.add(figures / "red-plain-top_black-pants_c2.png")
    assert empty.groups().tolist() == [0, 1, 0]
    empty.forget(red)
    assert empty.groups().tolist() == [0, 1]


def test_twins_in_one_photo_are_never_one_group_even_by_a_chain(watching, people, tmp_path):
    watching.add([scene((people[0], 40), (people[0], 400)), *(scene((people[0], x)) for x in (1, 2, 3))], detect=True)
    groups = watching.groups()
    assert groups[0] != groups[1] and len(set(groups)) == 2
    assert watching.ids[1] not in [one.id for one in watching.follow(watching.ids[0])]


def test_a_track_is_one_group_and_overlapping_tracks_are_two(watching, people, tmp_path):
    frames = [scene((people[0], 5 * step), *[(people[0], 450)] * (step > 10)) for step in range(25)]
    watching.add(write_video(tmp_path / "twins.mp4", [(step / 5, frame) for step, frame in enumerate(frames)]))
    tracks = [watching.person(id).track for id in watching.ids]
    assert len(tracks) > len(set(zip(tracks, watching.groups(), strict=True))) == len(set(watching.groups())) == 2
    assert all([one.id for one in watching.follow(id)] == [id] for id in watching.ids)


def test_certainties_hold_across_blocks_and_the_approximate_search():
    rng = np.random.default_rng(0)
    outfit = np.arange(6000) // 6
    vectors = unit(rng.normal(size=(1000, 64))[outfit] + 0.2 * rng.normal(size=(6000, 64)))
    person = np.where(np.arange(6000) == 5999, 0, np.arange(6000))
    labels = grouping.group(vectors, np.arange(6000), person, lambda a, b: (a[:, None] + b == 13) & (a[:, None] > 5), 1)
    assert labels[0] == labels[5999] and labels[6] != labels[7]
    assert (labels[12:-6:6] == labels[13:-6:6]).mean() > 0.99 and len(set(labels)) > 950


def test_a_grouped_search_lists_each_group_once_with_its_other_sightings(gallery):
    plain = {match.id: match.score for match in gallery.search("red shirt", top=48)}
    matches = gallery.search("red shirt", group=True, top=48)
    assert ONLY_A_SUGGESTION in matches.notes and len(matches) == 16
    assert {one.id: one.score for match in matches for one in [match, *match.sightings]} == plain
    assert all(match.score >= one.score for match in matches for one in match.sightings)
    assert pickle.loads(pickle.dumps(matches[0])).as_dict() == matches[0].as_dict()
    assert "sightings" not in gallery.search("red shirt")[0].as_dict()
    listed = gallery.search(cameras=["1", "2"], group=True, top=48)
    assert [{match.camera, *(one.camera for one in match.sightings)} for match in listed] == [{"1", "2"}] * 16
    assert gallery.search(cameras="1", group=True)[0].as_dict()["sightings"] == []


@pytest.mark.parametrize("group", [False, True])
@pytest.mark.parametrize("asked", [{"text": "red shirt"}, {"cameras": ["1", "3"]}])
def test_pages_join_up(gallery, asked, group):
    pages = [gallery.search(**asked, group=group, top=7, offset=offset) for offset in range(0, 56, 7)]
    assert [match for page in pages for match in page] == gallery.search(**asked, group=group, top=48)
    with pytest.raises(reid_sdk.QueryError, match="offset"):
        gallery.search(**asked, offset=-1)


def test_follow_marks_the_likely_apart_from_the_possible(gallery, red):
    start = gallery.search(images=red)[0].id
    matches = gallery.follow(start)
    assert names(one for one in matches if one.likely) == [f"red-plain-top_black-pants_c{n}.png" for n in (1, 2, 3)]
    assert False in [one.likely for one in matches] and ONLY_A_SUGGESTION in matches.notes
    assert all(one.explanation.score == pytest.approx(one.score, abs=1e-3) for one in matches)
    assert {one.camera for one in gallery.follow(start, cameras="2")} == {"2"}


def test_the_red_jacket_in_vtest(tmp_path):
    pytest.importorskip("av")
    detector = {"options": {"path": str(available(DATA / "yolox_nano.onnx"))}}
    gallery = Gallery.create(tmp_path / "g", reid_sdk.Profile.load("default").updated({"detector": detector}))
    gallery.add(available(DATA / "vtest.avi"))
    best = gallery.search("red jacket", group=True)[0]
    for start in [best, *best.sightings]:
        spans = [(one.start, one.end) for one in gallery.follow(start.id) if one.likely]
        assert np.ravel(spans) == pytest.approx([42, 58, 61, 79], abs=1.5)


def test_commands(cli, gallery, red):
    at, start = ("--gallery", gallery.path), gallery.search(images=red)[0].id
    grouped = cli("search", "red shirt", "--group", "--top", 2, *at)
    assert grouped.out.count("also") == 4 and ONLY_A_SUGGESTION in grouped.err
    assert len(json.loads(cli("search", "red shirt", "--group", "--json", *at).out)["results"][0]["sightings"]) == 2
    followed = cli("follow", start, *at)
    assert followed.out.count(" likely ") == 3 and " possible " in followed.out and ONLY_A_SUGGESTION in followed.err
    expected = [one.likely for one in gallery.follow(start)]
    assert [one["likely"] for one in json.loads(cli("follow", start, "--json", *at).out)["results"]] == expected
    assert [row["likely"] == "True" for row in csv.DictReader(io.StringIO(cli("follow", start, "--csv", *at).out))] == (
        expected
    )
    assert "nobody with the id" in cli("follow", "x", *at, status=2).err


@pytest.fixture
def keeping(monkeypatch):
    monkeypatch.setattr(stored_groups, "LEAST_PEOPLE", 0)


def test_a_gallery_of_format_1_has_groups_and_is_left_as_it_is(keeping, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / "format-1-bd54b3c.reid", tmp_path / "old.reid")
    before, old = contents(folder), Gallery.open(folder)
    assert len(old.groups()) == len(old.embeddings()) == len(old) and old.decisions() == []
    assert old.follow(old.ids[0]) and old.search("red shirt", group=True) and contents(folder) == before
    old.decide(old.ids[0], old.ids[-1], True)
    assert old.groups()[0] == old.groups()[-1]


def test_groups_are_kept_until_the_gallery_changes(keeping, empty, few, monkeypatch):
    empty.add(few)
    groups, file = empty.groups(), empty.path / "groups.npz"
    empty.add(few)
    with monkeypatch.context() as patch:
        patch.delattr(grouping, "group")
        assert np.array_equal(Gallery.open(empty.path).groups(), groups)
    empty.decide(*empty.ids[:2], True)
    assert Gallery.open(empty.path).groups()[1] == 0 != groups[1]
    shutil.copy(file, file.with_suffix(".draft"))
    empty.forget(ids=empty.ids[0])
    assert not list(empty.path.glob("groups*"))


def test_a_reader_does_not_wait_for_a_writer(keeping, empty, few):
    empty.add(few)
    found = []
    with Store(empty.path).writing():
        reader = threading.Thread(target=lambda: found.extend(empty.groups()))
        reader.start()
        reader.join(60)
        assert len(found) == 6 and not (empty.path / "groups.npz").exists()


def test_embeddings_are_unit_vectors_in_the_order_of_ids(gallery):
    vectors, groups = gallery.embeddings(), gallery.groups()
    assert vectors.dtype == np.float32 and np.linalg.norm(vectors, axis=1) == pytest.approx(np.ones(48), abs=1e-5)
    assert np.array_equal(groups[np.argsort(vectors @ vectors.T)[:, -2]], groups)


def test_a_profile_without_embeddings_says_so(few, tmp_path):
    gallery = Gallery.create(tmp_path / "g", "paper-lbp")
    gallery.add(few)
    assert gallery.groups().tolist() == list(range(6))
    assert "only your decisions" in gallery.follow(gallery.ids[0]).notes[1]
    for call in (gallery.embeddings, lambda: gallery.extractor.embed(gallery.paths[0])):
        with pytest.raises(reid_sdk.ProfileError, match="gives no embeddings"):
            call()
