"""Whole photos and video."""

import json
import sys
from fractions import Fraction

import numpy as np
import pytest
from conftest import DATA, SHARED, available
from PIL import Image
from toys import Blobs, install, scene

import reid_sdk
from reid_sdk import Gallery, Profile, SceneError
from reid_sdk.images import load
from reid_sdk.scenes.video import frame_at, frames_of

BLOBS = Profile.load("default").updated({"detector": {"name": "blobs"}})


@pytest.fixture(scope="module")
def people(figures, red):
    return load(red), load(figures / "yellow-plain-top_navy-pants_c1.png")


@pytest.fixture
def street(people, tmp_path):
    Image.fromarray(scene((people[1], 40), (people[0], 400))).save(tmp_path / "street.png")
    return tmp_path / "street.png"


@pytest.fixture
def watching(tmp_path):
    return Gallery.create(tmp_path / "gallery.reid", BLOBS, plugins=[Blobs()])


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


def write_video(path, timed_frames, rotation=0):
    av = pytest.importorskip("av")
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate=25, options={"qscale": "2", "g": "5", "b": "8M"})
        stream.height, stream.width = timed_frames[0][1].shape[:2]
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for seconds, pixels in timed_frames:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24")
            frame.pts, frame.time_base = round(seconds * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def walk(people):
    """Red crosses in the first 4 s. Yellow appears where red vanished, from 4 s to 8 s."""
    return [(step / 5, scene((people[step // 20], 20 * min(step, 39 - step)))) for step in range(40)]


def test_one_result_per_track_with_its_time_span(watching, people, tmp_path):
    video = write_video(tmp_path / "hall.mp4", walk(people))
    assert watching.add(video, camera="hall", fps=5).added <= 6
    first, second = watching.search("red shirt")
    assert [(first.start, first.end), (second.start, second.end)] == [(0, 3.8), (4, 7.8)]
    assert first.box[0] == pytest.approx(100 * first.time, abs=4)
    assert np.abs(watching.frame(second.id).astype(int) - walk(people)[second.frame][1]).mean() < 3
    assert [match.track for match in watching.search("red shirt", after=5, cameras="hall")] == [second.track]
    assert [match.track for match in watching.search("red shirt", before=2)] == [first.track]
    assert watching.add(video, fps=5).unchanged == 1
    watching.forget(ids=first.id)
    assert [match.track for match in watching.search("red shirt")] == [second.track]


def test_an_interrupted_video_is_done_again(watching, people, tmp_path):
    gaps = [(seconds + 4 * (seconds >= 4), pixels) for seconds, pixels in walk(people)]
    video = write_video(tmp_path / "hall.mp4", gaps)

    def interrupt(done, total, calls=[]):  # noqa: B006
        calls.append(done)
        if len(calls) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        watching.add(video, progress=interrupt)
    assert len(watching.search("shirt")) == 1
    watching.add(video)
    assert (len(watching.search("shirt")), len(set(watching.ids))) == (2, len(watching))


def test_variable_frame_rates_keep_their_true_times(people, tmp_path):
    times = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 3, 3.1, 3.6, 9]
    video = write_video(tmp_path / "uneven.mkv", [(seconds, scene((people[0], 9))) for seconds in times])
    assert [(frame.number, frame.time) for frame in frames_of(str(video), 2)] == [
        (0, 0),
        (5, 0.5),
        (6, 3),
        (8, 3.6),
        (9, 9),
    ]


def test_rotation_is_honoured(people, tmp_path):
    upright = scene((people[0], 16))
    video = write_video(tmp_path / "phone.mp4", [(0, np.rot90(upright)), (1, np.rot90(upright))], rotation=-90)
    assert np.abs(frame_at(str(video), 1).astype(int) - upright).mean() < 3


def test_the_readable_part_of_a_truncated_video_is_kept(watching, people, tmp_path):
    data = write_video(tmp_path / "cut.mkv", walk(people)).read_bytes()
    (tmp_path / "cut.mkv").write_bytes(data[: len(data) // 3])
    (tmp_path / "playlist.mp4").write_text("ffconcat version 1.0\nfile cut.mkv\n")
    report = watching.add([tmp_path / "cut.mkv", tmp_path / "playlist.mp4"])
    assert [name for name, _ in report.skipped] == [str(tmp_path / "playlist.mp4")]
    assert 1 < watching.search("red shirt")[0].end < 4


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
