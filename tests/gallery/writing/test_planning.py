"""What the user said about a source survives whatever happens to its file."""

import os
import shutil

import pytest
from PIL import Image
from toys import BLOBS, Blobs, scene
from videos import walk, write_video

from reid_sdk import Gallery, Query

LEFT, RIGHT = (40, 32, 168, 288), (400, 32, 528, 288)


def people_of(gallery):
    return sorted((one.id, one.box, one.camera, one.metadata) for one in map(gallery.person, gallery.ids))


def edit(path):
    Image.open(path).point(lambda level: min(level + 3, 255)).save(path)


@pytest.mark.parametrize("options", [{"boxes": [[LEFT]]}, {"boxes": [[RIGHT]], "ids": ["mine"]}, {"detect": True}])
def test_labels_boxes_and_detection_survive_a_move_and_an_edit(watching, street, tmp_path, options):
    watching.add([street], camera="gate", metadata={"floor": 2}, **options)
    before, thumbnail = people_of(watching), watching.thumbnail(watching.ids[0])
    (folder := tmp_path / "moved").mkdir()
    moved = street.rename(folder / "renamed.png")
    assert (watching.add(folder).moved, people_of(watching), set(watching.paths)) == (1, before, {str(moved)})
    edit(moved)
    assert (Gallery.open(watching.path, "default", plugins=[Blobs()]).add(folder).read, people_of(watching)) == (
        1,
        before,
    )
    assert watching.thumbnail(watching.ids[0]) != thumbnail
    assert watching.add(folder, camera="hall", detect=True).relabelled == 1
    assert people_of(watching) == [(id, box, "hall", metadata) for id, box, _, metadata in before]


def test_a_videos_settings_survive(watching, people, tmp_path):
    video = write_video(tmp_path / "hall.mp4", walk(people))
    watching.add(video, camera="hall", fps=5)
    before = people_of(watching)
    assert watching.add(video).unchanged == 1
    moved = video.rename(tmp_path / "moved.mp4")
    assert (watching.add(moved).read, people_of(watching)) == (0, before)
    write_video(moved, walk(people)[:30])
    watching.add(moved)
    assert {(one.camera, one.end) for one in watching.search("shirt")} == {("hall", 3.8), ("hall", 5.8)}


def test_swapped_files_and_a_new_file_in_an_old_place(empty, few, red):
    first, second = sorted(few.iterdir())[:2]
    empty.add([first, second], camera=["1", "2"])
    first.rename(few / "third.png")
    second.rename(first)
    shutil.copy(red, second)
    empty.add([first, second, few / "third.png"])
    cameras = {os.path.basename(one.path): one.camera for one in map(empty.person, empty.ids)}
    assert (cameras, len(set(empty.ids))) == ({"third.png": "1", first.name: "2", second.name: None}, 3)


def test_naming_a_detector_keeps_the_crops_in_which_it_finds_nobody(few, tmp_path):
    class Blind(Blobs):
        def detect(self, frame):
            return []

    gallery = Gallery.create(tmp_path / "gallery", BLOBS, plugins=[Blind()])
    gallery.add(few, camera="gate")
    before = people_of(gallery)
    for _ in range(2):
        gallery.add(few, detect=True)
        edit(min(few.iterdir()))
        gallery.add(few)
        assert people_of(gallery) == before


@pytest.mark.parametrize("ids", [["left", "right"], None])
def test_one_file_twice_with_two_boxes(empty, street, ids):
    for _ in range(2):
        empty.add([street, street], ids=ids, boxes=[[LEFT], [RIGHT]], metadata=[{"n": 1}, {"n": 2}])
        empty.add(street.parent)
        assert sorted((box, metadata["n"]) for _, box, _, metadata in people_of(empty)) == [(LEFT, 1), (RIGHT, 2)]
        assert len(set(empty.ids)) == 2
    assert empty.forget(ids="left") == (1 if ids else 0)


def test_an_empty_box_is_reported_and_the_rest_are_stored(empty, street):
    report = empty.add([street], boxes=[[(900, 0, 950, 50), RIGHT]], ids=["a"])
    assert (empty.ids, report.notes) == (["a-2"], [(str(street), "1 of its 2 boxes cover none of it")])
    people = empty.extractor.extract(street, [(0, 0, 0, 0), LEFT])
    assert (len(empty.add(people, ids=["b", "c"]).skipped), empty.ids) == (1, ["a-2", "c"])


def test_a_refreshed_gallery_scores_like_a_fresh_one(watching, street, people, red, tmp_path):
    pytest.importorskip("av")
    large = tmp_path / "large.png"
    Image.fromarray(scene((people[0], 60)).repeat(3, axis=0).repeat(3, axis=1)).save(large)
    sources = [street, large, write_video(tmp_path / "hall.mp4", walk(people))]
    watching.add(sources, detect=True)
    newer = BLOBS.updated({"channels": {"palette": {"options": {"grey_world": 0.2}}}})
    refreshed = Gallery.open(watching.path, newer, plugins=[Blobs()])
    refreshed.refresh()
    fresh = Gallery.create(tmp_path / "fresh", newer, plugins=[Blobs()])
    fresh.add(sources, detect=True)
    assert refreshed.ids == fresh.ids
    assert (refreshed.score_matrix([Query(images=[red])]) == fresh.score_matrix([Query(images=[red])])).all()


def test_recycle_bins_and_excluded_files_are_passed_over(cli, few, red):
    for folder in ("#recycle", "@Recycle", "$Recycle.Bin", ".Trash-1000", "#snapshot", "old", "deep/old"):
        (few / folder).mkdir(parents=True)
        shutil.copy(red, few / folder)
    shutil.copy(red, few / "skip.gif")
    assert "holds 6" in cli("index", few, "--exclude", "old", "--exclude", "*.gif").err
    assert "holds 8" in cli("index", few, "--exclude", few / "old").err
