"""Video files as recorders write them: their clocks, their damage, and finding a frame again."""

from datetime import UTC, datetime

import numpy as np
import pytest
from toys import scene
from videos import counting, number_shown, restamp, write_video

from reid_sdk import ImageError
from reid_sdk.media.decoder import Decoder
from reid_sdk.media.video import facts, frame_at, frames_at, frames_between, frames_of

av = pytest.importorskip("av")

PLAIN = "keyint=10:scenecut=0:bframes=0"
REORDERED = "keyint=10:scenecut=0:bframes=3:b-adapt=0"
OPEN_GROUPS = f"{REORDERED}:open-gop=1"


def h264(path, frames=None, settings=PLAIN, kind=None):
    frames = frames or counting(40)
    return write_video(path, frames, codec="libx264", kind=kind, rate=5, options={"x264-params": settings})


def assert_every_frame_is_in_its_place(path, count=40):
    reports = []
    frames = list(frames_of(str(path), 5, report=reports.append))
    assert [(one.number, one.time, number_shown(one.pixels)) for one in frames] == [(n, n / 5, n) for n in range(count)]
    assert not reports
    for frame in frames:
        assert (frame_at(str(path), frame.time) == frame.pixels).all()
    assert [number_shown(pixels) for pixels in frames_at(str(path), [0.2, 0.2, 0.3, 5.8, 7.8])] == [1, 1, 2, 29, 39]
    between = frames_between(str(path), 3.7, 6.2)
    assert [(one.number, number_shown(one.pixels)) for one in between] == [(n, n) for n in range(19, 32)]
    assert facts(str(path)).duration == pytest.approx(count / 5, abs=0.5)


@pytest.mark.parametrize(
    "settings", [PLAIN, REORDERED, OPEN_GROUPS, "keyint=99:scenecut=0", "intra-refresh=1:keyint=8"]
)
@pytest.mark.parametrize("extension", ["mp4", "mkv", "ts", "avi", "flv", "h264"])
def test_a_frame_is_found_again_by_its_time(tmp_path, extension, settings):
    assert_every_frame_is_in_its_place(h264(tmp_path / f"video.{extension}", settings=settings))


@pytest.mark.parametrize(
    ("name", "codec"), [("a.hevc", "libx265"), ("a.mp4", "libx265"), ("a.webm", "libvpx-vp9"), ("a.wmv", "wmv2")]
)
def test_other_codecs(tmp_path, name, codec):
    options = {"x265-params": "keyint=10:log-level=none"} if codec == "libx265" else {"g": "10"}
    assert_every_frame_is_in_its_place(write_video(tmp_path / name, counting(40), codec=codec, rate=5, options=options))


def test_frames_stamped_in_the_order_of_decoding(tmp_path):
    source = h264(tmp_path / "source.mp4", settings=REORDERED)
    assert_every_frame_is_in_its_place(restamp(source, tmp_path / "wrapped.mp4", lambda place, *_: (place / 5,) * 2))


@pytest.mark.parametrize("settings", [PLAIN, REORDERED])
@pytest.mark.parametrize("cut", [3, 15, 37])
@pytest.mark.parametrize("extension", ["ts", "h264"])
def test_a_clock_that_starts_again_is_carried_on(tmp_path, settings, cut, extension):
    parts = [counting(cut), counting(40 - cut, first=cut)]
    joined = tmp_path / f"joined.{extension}"
    joined.write_bytes(b"".join(h264(tmp_path / f"part.{extension}", part, settings).read_bytes() for part in parts))
    assert_every_frame_is_in_its_place(joined)


def stray(path, places, seconds):
    """Moves the stamps of some packets of a transport stream, which no muxer would agree to."""
    data = bytearray(path.read_bytes())
    starts = [at for at in range(len(data)) if data[at : at + 4] == b"\0\0\1\xe0"]
    for start in (starts[place] for place in places):
        for at in range(start + 9, start + 9 + data[start + 8], 5):
            old = int.from_bytes(data[at : at + 5])
            stamp = ((old >> 33 & 7) << 30 | (old >> 17 & 0x7FFF) << 15 | old >> 1 & 0x7FFF) + seconds * 90_000
            new = (stamp >> 30) << 33 | (stamp >> 15 & 0x7FFF) << 17 | (stamp & 0x7FFF) << 1
            data[at : at + 5] = (old & 0xF1_0001_0001 | new).to_bytes(5)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("settings", [PLAIN, REORDERED])
@pytest.mark.parametrize(
    ("places", "seconds"), [([3], 36_000), ([10], 36_000), ([12, 13, 14], 900), ([25], -4), ([7], 2), ([39], 36_000)]
)
def test_stamps_that_stray_are_put_in_line(tmp_path, settings, places, seconds):
    assert_every_frame_is_in_its_place(stray(h264(tmp_path / "wild.ts", settings=settings), places, seconds))


def test_a_first_frame_that_strays(tmp_path):
    assert_every_frame_is_in_its_place(stray(h264(tmp_path / "wild.ts"), [0], 30))


@pytest.mark.parametrize("extension", ["mp4", "mkv"])
def test_one_wild_time_of_showing(tmp_path, extension):
    wild = restamp(
        h264(tmp_path / "a.mp4"), tmp_path / f"b.{extension}", lambda n, dts, pts: (dts, pts + 900 * (n == 13))
    )
    frames = list(frames_of(str(wild), 5))
    assert [(one.time, number_shown(one.pixels)) for one in frames] == [(n / 5, n) for n in range(40)]
    assert [number_shown(frame_at(str(wild), one.time)) for one in frames] == list(range(40))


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


@pytest.mark.parametrize("extension", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize("settings", [PLAIN, REORDERED])
def test_a_pause_in_the_recording_is_kept_and_is_no_damage(tmp_path, extension, settings):
    frames, reports = [(seconds + 600 * (seconds > 3.3), pixels) for seconds, pixels in counting(40)], []
    video = str(h264(tmp_path / f"paused.{extension}", frames, settings))
    assert [one.time for one in frames_of(video, 5, report=reports.append)] == pytest.approx([t for t, _ in frames])
    assert (number_shown(frame_at(video, 606)), reports) == (30, [])


@pytest.mark.parametrize("extension", ["mp4", "mkv", "ts"])
def test_a_late_frame_is_found_without_decoding_the_rest(tmp_path, monkeypatch, extension):
    video, decoded, decode = str(h264(tmp_path / f"long.{extension}", counting(1500), REORDERED)), [], Decoder.decode
    monkeypatch.setattr(Decoder, "decode", lambda self, coded: decoded.append(coded) or decode(self, coded))
    assert [number_shown(pixels) for pixels in frames_at(video, [100.4, 280])] == [502, 1400]
    assert len(decoded) < 40


def noisy(count):
    grain = np.random.default_rng(0).integers(0, 40, (count, 64, 96, 1), np.uint8)
    return [(seconds, pixels + more) for (seconds, pixels), more in zip(counting(count), grain, strict=True)]


@pytest.mark.parametrize("extension", ["mp4", "mkv", "ts"])
def test_an_unreadable_stretch_is_reported_with_its_times(tmp_path, extension):
    video, reports = h264(tmp_path / f"damaged.{extension}", noisy(60), f"{PLAIN}:qp=10"), []
    with av.open(str(video)) as container:
        places = [packet.pos for packet in container.demux(video=0)]
    data = bytearray(video.read_bytes())
    data[places[20] - 8 : places[28]] = bytes(places[28] - places[20] + 8)
    video.write_bytes(data)
    frames = list(frames_of(str(video), 5, report=reports.append))
    assert {*range(19), *range(30, 60)} <= {
        number_shown(one.pixels) for one in frames if one.time * 5 == round(one.time * 5)
    }
    assert any("unreadable from 4.0 s to" in report or "unreadable from 3.8 s to" in report for report in reports)
    assert number_shown(frame_at(str(video), 8)) == 40


@pytest.mark.parametrize("extension", ["mkv", "avi"])
def test_an_early_end_is_reported(tmp_path, extension):
    video, reports = h264(tmp_path / f"cut.{extension}", noisy(60), f"{PLAIN}:qp=10"), []
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    assert 25 <= len(list(frames_of(str(video), 5, report=reports.append))) <= 31
    assert "breaks off at" in reports[-1] or "breaks off at" in reports[-2]


def test_a_cover_is_not_taken_for_the_video(tmp_path):
    with av.open(str(tmp_path / "covered.mkv"), "w") as container:
        for frames in (counting(1, (128, 192), first=99), counting(40)):
            stream = container.add_stream("mpeg4", rate=5)
            stream.cctx.height, stream.cctx.width = frames[0][1].shape[:2]
        for stream, frames in zip(container.streams, (counting(1, (128, 192), first=99), counting(40)), strict=True):
            for _, pixels in frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels))))
            container.mux(stream.encode())
    assert_every_frame_is_in_its_place(tmp_path / "covered.mkv")


def test_a_frame_size_that_changes_midway(tmp_path):
    parts = [counting(20), counting(20, (128, 192), first=20)]
    video = tmp_path / "resized.ts"
    video.write_bytes(b"".join(h264(tmp_path / "part.ts", part).read_bytes() for part in parts))
    assert_every_frame_is_in_its_place(video)
    assert [pixels.shape for pixels in frames_at(str(video), [0, 7])] == [(64, 96, 3), (128, 192, 3)]


@pytest.mark.parametrize(
    "playlist", ["ffconcat version 1.0\nfile real.ts\n", "#EXTM3U\n#EXT-X-TARGETDURATION:8\n#EXTINF:8,\nreal.ts\n"]
)
@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8"])
def test_a_playlist_is_not_followed(tmp_path, monkeypatch, playlist, name):
    monkeypatch.chdir(h264(tmp_path / "real.ts").parent)
    (tmp_path / name).write_text(playlist)
    with pytest.raises(ImageError, match="not a readable video"):
        frame_at(name, 0)


@pytest.mark.parametrize(
    ("written", "created"),
    [
        ("2026-03-01T10:20:30Z", datetime(2026, 3, 1, 10, 20, 30, tzinfo=UTC)),
        ("1970-01-01T00:00:09Z", None),
        ("", None),
    ],
)
def test_the_time_of_creation(tmp_path, written, created):
    with av.open(str(tmp_path / "dated.mp4"), "w") as container:
        container.metadata["creation_time"] = written
        stream = container.add_stream("mpeg4", rate=5)
        container.mux([*stream.encode(av.VideoFrame(64, 64)), *stream.encode()])
    assert facts(str(tmp_path / "dated.mp4")).created == created


def test_a_time_past_the_end_and_an_odd_turn_are_refused(tmp_path):
    video = str(h264(tmp_path / "a.mp4"))
    with pytest.raises(ImageError, match="no frame at 9"):
        frame_at(video, 9)
    with pytest.raises(ImageError, match="0, 90, 180 or 270"):
        frame_at(video, 0, rotate=45)
