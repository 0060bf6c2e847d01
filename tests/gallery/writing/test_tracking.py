"""People in video, as tracks."""

import numpy as np
import pytest
from support import DATA, INPUTS, available
from toys import BLOBS, Blobs, Brightness
from videos import walk, write_video

from reid_sdk import Extractor, Profile
from reid_sdk.gallery.writing.tracking import tracks_in
from reid_sdk.media.video import frame_at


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


def test_a_channel_for_descriptions_sees_only_the_crops_that_are_kept(people, tmp_path):
    class Counting(Brightness):
        weight, seen = 0.0, []

        def extract_batch(self, people, regions):
            self.seen.append(len(people))
            return super().extract_batch(people, regions)

    extractor = Extractor(BLOBS, channels=[Counting()], plugins=[Blobs()])
    tracks = list(tracks_in(str(write_video(tmp_path / "hall.mp4", walk(people))), extractor, 5, 1))
    assert sum(Counting.seen) == sum(len(track.shots) for track in tracks) == 6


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


def test_the_readable_part_of_a_truncated_video_is_kept(watching, people, tmp_path):
    data = write_video(tmp_path / "cut.mkv", walk(people)).read_bytes()
    (tmp_path / "cut.mkv").write_bytes(data[: len(data) // 3])
    (tmp_path / "playlist.mp4").write_text("ffconcat version 1.0\nfile cut.mkv\n")
    report = watching.add([tmp_path / "cut.mkv", tmp_path / "playlist.mp4"])
    assert [name for name, _ in report.skipped] == [str(tmp_path / "playlist.mp4")]
    assert 1 < watching.search("red shirt")[0].end < 4


@pytest.fixture(scope="module")
def nano():
    options = {"path": str(available(DATA / "yolox_nano.onnx"))}
    return Extractor(Profile.load("default").updated({"detector": {"options": options}}))


@pytest.mark.parametrize(
    "name",
    "clean.ts clock-restarts.ts one-wild-timestamp.ts rare-keyframes.ts raw.h264 recorder.dav wide-pixels.mp4 "  # noqa: SIM905
    "half-width.mp4 sideways.mp4 cover-first.mkv".split(),
)
def test_one_person_as_recorders_store_them(nano, name):
    pytest.importorskip("av")
    path, rotate, reports = str(available(INPUTS / name)), 90 * (name == "sideways.mp4"), []
    (track,) = tracks_in(path, nano, 3, 1, rotate=rotate, report=reports.append)
    assert (track.start, track.end, reports) == (0, 5.8, [])
    for shot in track.shots:
        (again,) = nano.extract(frame_at(path, shot.time, rotate), [shot.person.box])
        assert again.thumbnail == shot.person.thumbnail
