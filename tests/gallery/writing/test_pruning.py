"""People are pruned only on proof that their files are gone."""

import os
import shutil

import pytest
from support import contents

from reid_sdk import Gallery


def unmount(folder):
    folder.rename(folder.with_name("unplugged"))
    folder.mkdir()


def unmount_and_record(folder):
    unmount(folder)
    (folder / "written-while-unmounted.png").write_bytes(
        min(folder.with_name("unplugged").iterdir()).read_bytes() + b"\0"
    )


def dangle(folder):
    folder.rename(folder.with_name("unplugged"))
    folder.symlink_to(folder.with_name("nowhere"))


@pytest.mark.parametrize("mishap", [unmount, unmount_and_record, dangle, lambda folder: folder.rename(f"{folder}-2")])
def test_a_folder_that_is_away_loses_nobody(cli, few, mishap):
    cli("index", few)
    before = Gallery.open("gallery.reid").ids
    mishap(few)
    for _ in range(2):
        told = cli("index", few, "--prune").err
        assert "Kept the people of 6 files" in told
        assert f"reid-sdk forget {few}" in told
    assert set(before) <= set(Gallery.open("gallery.reid").ids)


def test_an_unreadable_folder_loses_nobody(empty, few, monkeypatch):
    def deny(path):
        raise PermissionError(13, "Permission denied")

    empty.add(few)
    with monkeypatch.context() as patch:
        for call in ("scandir", "lstat", "stat"):
            real = getattr(os, call)
            patch.setattr(
                os,
                call,
                lambda path, *, real=real, **more: (
                    deny(path)
                    if f"{few}/" in f"{path}/" and (real.__name__ == "scandir" or str(path) != str(few))
                    else real(path, **more)
                ),
            )
        report = empty.add(few, prune=True)
    assert (len(report.spared), report.skipped, len(empty)) == (6, [(str(few), "Permission denied")], 6)
    empty.add(few)
    assert empty.info()["skipped"] == []


def test_dangling_links_lose_nobody(empty, few, red, tmp_path):
    (root := tmp_path / "root").mkdir()
    shutil.copy(red, root)
    (root / "folder").symlink_to(few)
    (root / "file.png").symlink_to(min(few.iterdir()))
    empty.add(root)
    few.rename(tmp_path / "unplugged")
    report = empty.add(root, prune=True)
    assert (len(report.spared), report.missing, len(empty)) == (7, [], 8)


@pytest.mark.parametrize("how", ["pruned", "replaced", "replaced, then interrupted"])
def test_a_pruned_or_replaced_picture_leaves_no_trace(empty, few, red, how):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    empty.add(few)
    gone, trace, calibration = (
        empty.paths[0],
        empty.thumbnail(empty.ids[0])[-200:-150],
        (empty.path / "calibration.npz").read_bytes(),
    )
    assert trace in b"".join(contents(empty.path).values())
    os.remove(gone) if how == "pruned" else shutil.copy(red, gone)
    if "interrupted" in how:
        with pytest.raises(KeyboardInterrupt):
            empty.add(gone, progress=interrupt)
    else:
        empty.add(few, prune=True)
    left = contents(empty.path).values()
    assert trace not in b"".join(left)
    assert calibration not in left
