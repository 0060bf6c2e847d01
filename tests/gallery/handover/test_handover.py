"""Clips and reports."""

import hashlib
import io
import re
import shutil
from datetime import UTC, datetime

import numpy as np
import pytest
from toys import BLOBS, Blobs, scene
from videos import write_video

import reid_sdk
from reid_sdk import Gallery, ReidError
from reid_sdk.media.video import frames_between

YELLOW_BOX = (250, 204, 21)


def frame_at(step, people):
    """Yellow stands at the right throughout. Red crosses from 3 s to 6 s."""
    return scene((people[1], 500), *[(people[0], 10 * (step - 30))] * (30 <= step <= 60))


@pytest.fixture(scope="module")
def hall(people, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hall")
    video = write_video(folder / "hall.mp4", [(step / 10, frame_at(step, people)) for step in range(90)])
    gallery = Gallery.create(folder / "gallery", BLOBS, plugins=[Blobs()])
    gallery.add(video, fps=5, camera="hall", start=datetime(2026, 3, 1, 14, tzinfo=UTC))
    return gallery


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


def test_a_clip_is_h264_and_holds_the_sighting_with_its_margin(hall, people, tmp_path):
    av = pytest.importorskip("av")
    hall.clip(hall.search("red shirt")[0].id, out := tmp_path / "clip.mp4", margin=1)
    with av.open(out) as container:
        assert (container.streams.video[0].cctx.name, container.streams.video[0].cctx.pix_fmt) == ("h264", "yuv420p")
    assert out.read_bytes().index(b"moov") < out.read_bytes().index(b"mdat")
    frames = list(frames_between(str(out), 0, 99))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(51) / 10)
    assert difference(frames[20].pixels, frame_at(40, people)) < 3


def test_the_box_follows_the_person_and_only_others_are_blurred(hall, people, tmp_path):
    buffer = io.BytesIO()
    hall.clip(hall.search("red shirt")[0].id, buffer, margin=1, box=True, blur=True)
    (out := tmp_path / "clip.mp4").write_bytes(buffer.getvalue())
    for step, frame in enumerate(frames_between(str(out), 0, 99), 20):
        original, left = frame_at(step, people), 10 * (step - 30)
        assert difference(frame.pixels[32:288, 500:628], original[32:288, 500:628]) > 10
        is_boxed = difference(frame.pixels[32, max(left, 0) + 10 : max(left, 0) + 110], YELLOW_BOX) < 40
        if 30 <= step <= 60:
            assert is_boxed
            assert difference(*(one[40:280, left + 8 : left + 120] for one in (frame.pixels, original))) < 5
        elif not 29 <= step <= 61:
            assert not is_boxed


def test_a_clip_that_cannot_be_cut_names_the_cause(hall, gallery, tmp_path):
    person = hall.search("red shirt")[0]
    for source, id, options, cause in (
        (gallery, gallery.ids[0], {"out": tmp_path / "a.mp4"}, "still picture"),
        (hall, person.id, {"out": person.path}, "the recording itself"),
        (hall, person.id, {"out": tmp_path / "a.mp4", "margin": -1}, "margin"),
        (hall, person.id, {"out": tmp_path / "no" / "a.mp4"}, "Cannot write"),
    ):
        with pytest.raises(ReidError, match=cause):
            source.clip(id, **options)
    assert not list(tmp_path.iterdir())


def test_a_report_holds_all_that_is_needed_in_order_of_time(hall):
    red, yellow = hall.search("red shirt")
    page = hall.report([red.id, yellow.id], "red shirt")
    assert page.index(yellow.id) < page.index(red.id)
    assert page.count(hashlib.sha256(open(red.path, "rb").read()).hexdigest()) == 2  # noqa: SIM115
    assert "2026-03-01 14:00:03+00:00 to 2026-03-01 14:00:06+00:00" in page
    assert re.search(r"Asked for red [^<]*; saw [^<]*red[^<]*\. This fits\.", page)
    assert re.search(r"saw [^<]*yellow[^<]*\. This does not fit\.", page)
    assert {address[:15] for address in re.findall(r'(?:src|href)="([^"]*)"', page)} == {"data:image/jpeg"}
    assert page.count("<img") == 4


def test_names_and_metadata_stay_text_and_a_lost_source_is_named(cli, empty, red, tmp_path):
    attack = "<img src=x onerror=alert(1)>{{7*7}}"
    path = shutil.copy(red, tmp_path / f"{attack}.png")
    empty.add([path], camera=attack, metadata={attack: attack}, ids=[attack])
    path.unlink()
    cli("report", attack, "--title", attack, "--out", "case.html")
    page = (tmp_path / "case.html").read_text()
    assert "<img src=x" not in page
    assert page.count("&lt;img src=x onerror=alert(1)&gt;{{7*7}}") == 7
    assert "has since moved or changed" in page


def test_each_part_of_a_query_gets_a_sentence(gallery, red):
    reasons = reid_sdk.explain_in_words(gallery.search("red shirt, no hat", images=[red], rerank=True)[0].explanation)
    assert sorted(reason.regions[:1] for reason in reasons[:2]) == [["hat"], ["upper_clothes"]]
    assert "saw no hat. This fits." in " ".join(reason.sentence for reason in reasons)
    assert reasons[2].sentence.startswith("Compared with the photo: very alike in")
    assert "nearest neighbours" in reasons[3].sentence
