"""Forgotten people stay forgotten, and forgetting reaches no further than it should."""

import io
import shutil
import signal
import subprocess
import sys
import time
from datetime import timedelta

import pytest
from PIL import Image, PngImagePlugin
from support import contents
from videos import walk, write_video

import reid_sdk
from reid_sdk import Gallery


def test_retention_holds_though_the_files_stay_move_or_are_retagged(cli, few, tmp_path):
    cli("index", few)
    cli("forget", "--older-than", "0s")
    assert "Passed over 6 files" in cli("index", few).err
    moved = few.rename(tmp_path / "moved")
    tags = PngImagePlugin.PngInfo()
    tags.add_text("rating", "5")
    Image.open(min(moved.iterdir())).save(min(moved.iterdir()), pnginfo=tags)
    for _ in range(2):
        assert "holds 0" in cli("index", moved).err
    left = b"".join(contents("gallery.reid").values())
    assert not any(trace in left for trace in (b"few", b"moved", b"-top_", b"\xff\xd8\xff"))
    assert "holds 6" in cli("index", moved, "--restore").err
    assert "6 unchanged" in cli("index", moved).err


def test_moving_or_relabelling_does_not_restart_the_retention_period(empty, few, tmp_path):
    empty.add(few)
    indexed = time.time()
    empty.add(few.rename(tmp_path / "moved"), camera="gate", detect=False)
    assert empty.forget(older_than=timedelta(seconds=time.time() - indexed)) == 6


def test_one_person_in_a_photo_stays_forgotten(watching, street):
    watching.add(street, detect=True)
    watching.forget(ids=watching.search("red shirt")[0].id)
    watching.add([street], boxes=[[(44, 30, 170, 290), (396, 30, 530, 290)]])
    assert [one.box for one in watching.search("red shirt")] == [(44, 30, 170, 290)]
    assert watching.add(street, restore=True).added == 2


def test_one_track_stays_forgotten_at_another_frame_rate(watching, people, tmp_path):
    video = write_video(tmp_path / "hall.mp4", walk(people))
    watching.add(video, fps=5)
    watching.forget(ids=watching.search("red shirt")[0].id)
    assert watching.add(video).unchanged == 1
    watching.add(video, fps=2)
    assert [one.start for one in watching.search("red shirt")] == [4]
    watching.forget(video)
    assert (watching.add(video.rename(tmp_path / "moved.mp4")).forgotten, len(watching)) == (1, 0)
    assert b".mp4" not in b"".join(contents(watching.path).values())


def test_forgetting_one_copy_loses_no_other(empty, red, tmp_path):
    first, second = (shutil.copy(red, tmp_path / name) for name in ("first.png", "second.png"))
    empty.add([first, second])
    empty.forget(first)
    empty.add([first, second.rename(tmp_path / "third.png")], detect=False)
    assert empty.paths == [str(tmp_path / "third.png")]


@pytest.mark.parametrize("is_link_kept", [True, False])
def test_a_linked_subfolder_is_forgotten_with_its_folder(empty, few, tmp_path, is_link_kept):
    (root := tmp_path / "root").mkdir()
    (root / "link").symlink_to(few)
    empty.add(few if is_link_kept else root)
    if not is_link_kept:
        (root / "link").unlink()
    assert empty.forget(root) == 6


def test_only_our_own_caches_are_deleted(empty, few, tmp_path, monkeypatch):
    monkeypatch.setenv("REID_SDK_CACHE", str(cache := tmp_path / "cache"))
    first, second = sorted(few.iterdir())[:2]
    (tmp_path / "list.csv").write_text(f"path,identity,split\n{first},1,query\n{second},1,gallery")
    reid_sdk.evaluate(tmp_path / "list.csv")
    Gallery.create(cache / "mine.reid").add(few)
    (cache / "unreadable.reid").mkdir()
    empty.add(few)
    empty.forget(few)
    assert sorted(path.name for path in cache.iterdir()) == ["mine.reid", "unreadable.reid"]
    assert len(Gallery.open(cache / "mine.reid")) == 6


@pytest.mark.parametrize(
    ("kind", "where"), [("JPEG", "exif"), ("JPEG", "comment"), ("JPEG", "xmp"), ("JPEG", "end"), ("PNG", "exif")]
)
def test_thumbnails_hold_no_metadata(empty, red, kind, where):
    exif, buffer = Image.Exif(), io.BytesIO()
    exif[0x010E] = "a secret place"
    options = {"exif": {"exif": exif}, "end": {}}.get(where, {where: b"a secret place"})
    Image.open(red).resize((40, 80)).save(buffer, kind, **options)
    data = buffer.getvalue() + b"a secret place\xff\xd9" * (where == "end")
    assert b"secret" in data
    empty.add(data)
    assert b"secret" not in b"".join(contents(empty.path).values())


def test_search_in_a_folder_leaves_nothing_when_it_is_told_to_stop(figures, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with subprocess.Popen([sys.executable, "-m", "reid_sdk", "search", "red shirt", "--in", figures]) as search:
        while not list(tmp_path.glob("*/gallery")) and search.poll() is None:
            time.sleep(0.002)
        search.terminate()
    assert (search.returncode, list(tmp_path.iterdir())) == (128 + signal.SIGTERM, [])
