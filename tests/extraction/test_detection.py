"""Whole photos."""

import json
import sys
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from support import DATA, SHARED, available
from toys import BLOBS, Blobs, install, scene

import reid_sdk
from reid_sdk import Gallery, Profile, SceneError
from reid_sdk.media.images import load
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


def test_a_detector_that_is_at_hand_decides_about_photos_but_never_sees_crops(few, people, tmp_path):
    class Counting(Blobs):
        seen = []

        def detect(self, frame):
            self.seen.append(frame.shape)
            return super().detect(frame)

    gallery = Gallery.create(tmp_path / "gallery", BLOBS, plugins=[Counting()])
    gallery.add(few)
    assert Counting.seen == []
    pair, alone = scene((people[0], 0), (people[1], 150), size=(380, 280)), scene((people[0], 30), size=(320, 200))
    assert [gallery.add(photo).added for photo in (pair, alone, pair * 0)] == [2, 1, 0]
    assert [gallery.person(person).box is None for person in gallery.ids[6:]] == [False, False, True]
    with pytest.raises(SceneError, match="--detect"):
        gallery.search(images=[pair])
    assert gallery.search(images=[alone])[0].id == gallery.ids[-1]


def upright_cuts_with_two_people(folder):
    """3:4 and 9:16 windows of a photo's whole height, which hold two of its labelled people whole."""
    for path in sorted(folder.glob("PNGImages/*.png")):
        mask = np.asarray(Image.open(folder / "PedMasks" / f"{path.stem}_mask.png"))
        spans = sorted(np.flatnonzero((mask == person).any(axis=0))[[0, -1]].tolist() for person in np.unique(mask)[1:])
        for width in (len(mask) * 3 // 4, len(mask) * 9 // 16):
            pairs = [
                (left, max(end, right)) for (left, end), (_, right) in pairwise(spans) if max(end, right) - left < width
            ]
            for left, right in pairs[:1]:
                start = min(max((left + right - width) // 2, 0), max(mask.shape[1] - width, 0))
                yield load(path)[:, start : start + width]


def test_upright_photos_of_two_real_people_give_several(tmp_path):
    nano = {"detector": {"options": {"path": str(available(DATA / "yolox_nano.onnx"))}}}
    cuts = list(upright_cuts_with_two_people(available(DATA / "PennFudanPed")))
    gallery = Gallery.create(tmp_path / "gallery", Profile.load("default").updated(nano))
    gallery.add(cuts, metadata=[{"cut": number} for number in range(len(cuts))])
    found = Counter(gallery.person(person).metadata["cut"] for person in gallery.ids)
    share = sum(count > 1 for count in found.values()) / len(cuts)
    print(f"{share:.1%} of {len(cuts)} cuts gave several people")
    assert share >= 0.9


def test_a_grey_photo_among_coloured_ones_is_pointed_out(gallery, extractor, red):
    infrared = (np.asarray(Image.open(red).convert("L"))[..., None] * (1.0, 0.7, 1.0)).astype(np.uint8)
    (note,) = gallery.search(images=[infrared]).notes
    assert note.startswith("The photo is grey, as with infrared, but 48 stored pictures are in colour")
    assert (gallery.search(images=[red]).notes, extractor.compare(red, red).notes) == ([], [])
    assert "grey" in extractor.compare(extractor.people([infrared])[0], red).notes[0]
