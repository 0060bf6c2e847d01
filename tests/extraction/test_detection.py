"""Whole photos."""

import json
import sys

import pytest
from support import DATA, SHARED, available
from toys import install, scene

import reid_sdk
from reid_sdk import Profile, SceneError
from reid_sdk.media.video import frame_at


def test_a_scene_is_never_taken_for_one_person(empty, gallery, street, people):
    upright = scene((people[0], 100), size=(900, 600))
    for action in (
        empty.add,
        reid_sdk.describe,
        lambda photo: gallery.search(images=[photo]),
        lambda photo: reid_sdk.compare(photo, photo),
    ):
        for photo in (street, upright):
            with pytest.raises(SceneError, match="--detect"):
                action(photo)
    assert empty.add(street, detect=False).added == 1


def test_detection_and_a_hosts_own_boxes(watching, street):
    assert watching.add(street, detect=True).added == 2
    assert watching.search("red shirt")[0].box == (400, 32, 528, 288)
    assert watching.add(street).unchanged == 1
    watching.add([street], boxes=[[(40, 32, 168, 288)]])
    (only,) = watching.search("yellow shirt")
    assert (only.score > 0.8, watching.frame(only.id).shape) == (True, (320, 640, 3))
    street.write_bytes(b"replaced")
    with pytest.raises(reid_sdk.ImageError, match="changed"):
        watching.frame(only.id)


def test_choosing_among_several_people(cli, street, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    install(
        tmp_path, "finder", "from toys import Blobs\n@reid_sdk.hookimpl\ndef register_detectors(): return [Blobs()]"
    )
    cli("index", street, "--detector", "blobs")
    assert "--person 2  box 400,32,528,288" in cli("search", "--image", street, "--detect", status=2).err
    for choice in (["--person", 2], ["--box", "400,32,528,288"]):
        assert json.loads(cli("search", "--image", street, *choice, "--json").out)["results"][0]["box"] == [
            400,
            32,
            528,
            288,
        ]


def test_a_missing_extra_is_named(cli, street, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert '".[detr]"' in cli("index", street, "--detector", "detr", status=2).err


@pytest.mark.parametrize("detector", ["yolox", "detr"])
def test_real_detectors_on_a_real_frame(detector):
    pytest.importorskip("av")
    if detector == "detr":
        pytest.importorskip("transformers")
    options = {"path": str(available(DATA / "yolox_nano.onnx"))} if detector == "yolox" else {}
    extractor = reid_sdk.Extractor(
        Profile.load("default").updated({"detector": {"name": detector, "options": options}})
    )
    video = str(available(SHARED / "one-by-one-person-detection.mp4"))
    assert len(extractor.detect(frame_at(video, 0))) == 0
    (box,) = extractor.detect(frame_at(video, 10))
    assert box == pytest.approx([385, 14, 513, 395], abs=20)  # read off the frame
