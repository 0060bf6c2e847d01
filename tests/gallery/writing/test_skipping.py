"""Quiet footage is passed over, and nobody is lost by it."""

from functools import partial

import cv2
import numpy as np
import pytest
from toys import BLOBS
from videos import write_video

import reid_sdk
from reid_sdk.gallery.writing import tracking
from reid_sdk.gallery.writing.tracking import tracks_in
from reid_sdk.media.decoder import Decoder

RATE, SIZE, RED = 10, (256, 640), (200, 30, 30)


class RedFigures(reid_sdk.Detector):
    """Like a real detector, it shrinks the frame first, and so misses whoever is small in it."""

    name = "blobs"
    input_side = 160
    looks = 0

    def detect(self, frame):
        RedFigures.looks += 1
        red = (frame[..., 0].astype(int) - frame[..., 1] > 40).astype(np.uint8)
        boxes = map(cv2.boundingRect, cv2.findContours(red, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
        least = 12 * max(frame.shape) / self.input_side
        return [(x, y, x + width, y + height, 0.9) for x, y, width, height in boxes if height >= least]


@pytest.fixture
def detector():
    RedFigures.looks = 0
    return RedFigures()


@pytest.fixture
def spans(detector):
    extractor = reid_sdk.Extractor(BLOBS, plugins=[detector])

    def of(video, **options):
        return sorted((track.start, track.end) for track in tracks_in(str(video), extractor, 2, 2, **options))

    return of


def staged(figure, path, seconds, *actors, effect=lambda pixels, time: pixels, settings="crf=23", turns=0):
    """An actor is a height, and the seconds at which they are at each left edge."""
    backdrop = cv2.resize(np.random.default_rng(0).integers(70, 150, (8, 20), np.uint8), SIZE[::-1])
    frames = []
    for time in np.arange(seconds * RATE) / RATE:
        pixels = np.dstack([backdrop] * 3)
        for height, places in actors:
            if min(places) <= time <= max(places):
                left = round(np.interp(time, list(places), list(places.values())))
                outlined = cv2.copyMakeBorder(cv2.resize(figure, (height // 2 - 6, height - 6)), *[3] * 4, 0, value=RED)
                pixels[100 : 100 + height, left : left + height // 2] = outlined
        frames.append((time, np.rot90(effect(pixels, time), turns)))
    options = {"preset": "veryfast", "x264-params": f"keyint={4 * RATE}:scenecut=0:{settings}"}
    return write_video(path, frames, codec="libx264", rate=RATE, options=options)


@pytest.fixture
def film(people, tmp_path):
    return partial(staged, people[0], tmp_path / "film.mp4")


def noise(pixels, time):
    return pixels + np.random.default_rng(int(time * RATE)).integers(0, 14, (*SIZE, 1), np.uint8)


def rain(pixels, time):
    for x, y in np.random.default_rng(int(time * RATE)).integers(0, SIZE[::-1], (60, 2)).tolist():
        cv2.line(pixels, (x, y), (x + 2, y + 12), (170, 170, 170), 1)
    return pixels


def clouds(pixels, time):
    return cv2.convertScaleAbs(pixels, alpha=(0.95 + 0.1 * np.sin(time / 3)) * (0.6 if time > 24 else 1))


def clock(pixels, time):
    return cv2.putText(pixels, f"10:00:{int(time):02}", (10, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255,) * 3, 2)


BETWEEN_KEYFRAMES = (30, {13: 100, 15: 160})
STANDING = (90, {19: 200, 21: 300, 30: 300, 32: 400})
SLOW_AND_FAR = (30, {37: 500, 47: 515})
CONDITIONS = {
    "clean": {},
    "open groups": {"settings": "open-gop=1"},
    "noise": {"effect": noise},
    "rain": {"effect": rain},
    "changing light": {"effect": clouds},
    "burnt-in clock": {"effect": clock},
    "constant bit rate": {"settings": "bitrate=300:vbv-maxrate=300:vbv-bufsize=300:nal-hrd=cbr"},
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_nobody_is_lost_and_the_detector_rests(spans, film, condition):
    video, reports = (
        film(50, BETWEEN_KEYFRAMES, STANDING, SLOW_AND_FAR, **CONDITIONS[condition]),
        [],
    )
    found = spans(video, report=reports.append)
    assert np.array(found) == pytest.approx(np.array([(13, 15), (19, 32), (37, 47)]), abs=0.6)
    assert not reports
    looks, RedFigures.looks = RedFigures.looks, 0
    assert spans(video, skip_quiet=False) == found
    assert looks < RedFigures.looks - 20


def test_most_of_an_empty_scene_is_not_decoded(spans, film, monkeypatch):
    video, decoded, decode = film(60), [], Decoder.decode
    monkeypatch.setattr(Decoder, "decode", lambda *arguments: decoded.append(1) or decode(*arguments))
    assert spans(video) == []
    assert len(decoded) < 0.3 * 60 * RATE


def test_a_small_person_is_found_in_a_turned_video(spans, film):
    assert spans(film(6, (30, {2: 60, 4: 120}), turns=1), rotate=90) == [(2, 4)]


def test_a_small_person_who_was_there_all_along_is_found(spans, film):
    assert spans(film(12, (30, {0: 60, 12: 60}))) == [(0, 11.5)]


def test_people_too_small_to_describe_are_counted(spans, film):
    reports = []
    assert spans(film(8, (20, {2: 60, 5: 120}), (20, {4: 500, 6: 460})), report=reports.append) == []
    assert reports == ["about 2 people were too small to describe (under 8 x 24 pixels), between 2.0 s and 6.0 s"]


def test_a_poster_is_one_person_however_often_it_is_hidden(spans, film):
    def van(pixels, time):
        pixels[80:220, 250:400] = pixels[80:220, 250:400] if time % 10 < 6 else 230
        return pixels

    assert spans(film(35, (90, {0: 300, 35: 300}), effect=van)) == [(0, 34.5)]


def test_a_long_stay_is_cut_and_what_never_moves_is_kept_once(spans, film, monkeypatch):
    monkeypatch.setattr(tracking, "_LONGEST_SECONDS", 10)
    video = film(26, (90, {0: 500, 26: 500}), (90, {1: 50, 3: 150, 26: 150}))
    assert spans(video, skip_quiet=False) == [(0, 9.5), (1, 10.5), (11, 20.5), (21, 25.5)]


def test_progress_names_seconds_that_are_safe_to_resume_from(spans, detector, film):
    video = film(30, (90, {2: 50, 12: 250}), (90, {6: 550, 8: 450}), (90, {21: 50, 25: 250}))
    yielded, moments = [], []
    extractor = reid_sdk.Extractor(BLOBS, plugins=[detector])
    for track in tracks_in(str(video), extractor, 2, 2, progress=lambda *both: moments.append((*both, len(yielded)))):
        yielded.append(track.start)
    assert sorted(yielded) == [2, 6, 21]
    assert all(start >= safe for _, safe, count in moments for start in yielded[count:])
    assert [done for done, _, _ in moments] == [half / 2 for half in range(60)]
    assert moments[36][1] == 18
    assert spans(video, start=18) == [(21, 25)]
