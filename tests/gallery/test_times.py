"""Wall-clock times: where they come from, how they are corrected, and how they are searched."""

import json
import shutil
from datetime import UTC, date, datetime, timedelta

import pytest
from PIL import ExifTags, Image
from videos import walk, write_video

from reid_sdk import Gallery, QueryError, ReidError
from reid_sdk.gallery.moments import duration_in, moment_in
from reid_sdk.media.recorded import from_name

MARCH_1 = date(2026, 3, 1)


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("ch01_20260301140005.mp4", "2026-03-01T14:00:05"),
        ("NVR_ch2_main_20260301140005_20260301150000.dav", "2026-03-01T14:00:05"),
        ("hall 2026-03-01 14.00.05.avi", "2026-03-01T14:00:05"),
        ("2026-03-01_14-00-05-cam2.ts", "2026-03-01T14:00:05"),
        ("PXL_20260301_140005123.jpg", "2026-03-01T14:00:05"),
        ("Recording 2026-03-01 at 2.00.05 PM.mov", "2026-03-01T14:00:05"),
        ("20260301T140005Z.mkv", "2026-03-01T14:00:05+00:00"),
        ("gate-2026-03-01T14-00-05+0100.mp4", "2026-03-01T14:00:05+01:00"),
        ("0001_c1s1_001051_00.jpg", None),
        ("20261399_140005.mp4", None),
        ("01-03-2026 14.00.05.mp4", None),
        ("9920260301140005777777.jpg", None),
    ],
)
def test_times_in_file_names(name, time):
    found = from_name(f"/2020-01-01_00-00-00/{name}")
    assert (found and found.time.isoformat()) == time


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2026-03-02 14:00", "2026-03-02T14:00:00"),
        ("2026/03/02", "2026-03-02T00:00:00"),
        ("2026-03-01T14:00:00Z", "2026-03-01T14:00:00+00:00"),
        ("2 March 2026 at 2:30pm UTC+1", "2026-03-02T14:30:00+01:00"),
        ("March 2nd, noon", "2026-03-02T12:00:00"),
        ("13/03/2026 14:00", "2026-03-13T14:00:00"),
        ("2pm", "2026-03-01T14:00:00"),
        ("April 2026", "2026-04-01T00:00:00"),
        ("Yesterday 9am", f"{date.today() - timedelta(1)}T09:00:00"),
    ],
)
def test_times_as_people_type_them(text, time):
    assert moment_in(text, (MARCH_1, MARCH_1)).isoformat() == time


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/03/2026 14:00", "03 January or 01 March"),
        ("2pm", "which day"),
        ("2026-03-01 14:00 CST", "several time zones"),
        ("teatime", "not a time"),
        ("2026-02-30", "not a time"),
        ("", "not a time"),
    ],
)
def test_a_time_that_is_unclear_is_refused(text, cause):
    with pytest.raises(QueryError, match=cause):
        moment_in(text, (MARCH_1, date(2026, 3, 5)))


def test_lengths_of_time():
    assert [duration_in(text).total_seconds() for text in ("30 days", "-2m30s", "1.5h")] == [2_592_000, -150, 5400]
    for text in ("500ms", "3 months", "30"):
        with pytest.raises(QueryError):
            duration_in(text)


@pytest.fixture
def day(empty, few, red):
    """Photos timed by EXIF at 09:00 with a zone, and by name at 10:00 without; six more have no time."""
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif).update({0x9003: "2026:03:01 09:00:00", 0x9011: "+01:00"})
    Image.open(red).save(few / "IMG_20200101_000000.jpg", exif=exif)
    empty.add(few, camera="gate")
    empty.add(shutil.copy(red, few.parent / "shop_20260301_100000.png"), camera="shop", metadata={"floor": 1})
    return empty


def test_filters_alone_list_who_was_there_and_count_who_has_no_time(cli, day):
    answer = json.loads(cli("search", "--after", "2026-02-20", "--json").out)
    assert sorted((one["when"], one["when_from"]) for one in answer["results"]) == [
        ("2026-03-01T09:00:00+01:00", "EXIF"),
        ("2026-03-01T10:00:00", "file name"),
    ]
    assert answer["untimed"] == 6
    assert "state no time zone" in answer["notes"][1]
    assert [one.camera for one in day.search("shirt", before=datetime(2026, 3, 1, 8, tzinfo=UTC), cameras="gate")] == [
        "gate"
    ]


def test_a_clock_is_corrected_without_indexing(cli, day):
    cli("clock", "shop", "--shift", "-2h30m", "--timezone", "Europe/Paris")
    first, second = found = day.search(after="2026-03-01T06:00Z")
    assert (first.when.isoformat(), second.camera, len(found.notes)) == ("2026-03-01T07:30:00+01:00", "gate", 1)
    assert "shop: 1 sightings, 2026-03-01 07:30:00+01:00, clock shifted by -9000 s" in cli("info").out
    with pytest.raises(ReidError, match="Did you mean 'Europe/Paris'"):
        day.set_clock("shop", zone="Europe/Pariss")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--camera", "shpo"], "no camera 'shpo'. Did you mean 'shop'? The choices are: gate, shop."),
        (["--where", "flor=1"], "no metadata key 'flor'. Did you mean 'floor'?"),
        (["--after", "2026-03-02", "--before", "2026-03-01"], "which is earlier"),
        (["--after", "90", "--before", "30"], "which is earlier"),
        (["--after", "90"], "nobody in the gallery comes from one"),
    ],
)
def test_a_filter_that_nobody_could_pass_is_named(cli, day, arguments, cause):
    assert cause in cli("search", "red shirt", *arguments, status=2).err


def test_a_videos_start_and_what_info_says_of_it(cli, watching, people, tmp_path):
    video = write_video(tmp_path / "hall_20260301_140000.mp4", walk(people))
    nobody = write_video(tmp_path / "yard_20260301_150000.mp4", [(second, people[0] * 0) for second in range(5)])
    (broken := tmp_path / "broken.mp4").write_bytes(b"junk")
    watching.add([video, nobody, broken], camera=["hall", "yard", "yard"], fps=5)
    red = watching.search("red shirt")[0]
    assert (red.when, red.when_from) == (datetime(2026, 3, 1, 14) + timedelta(seconds=red.time), "file name")
    assert [one.start for one in watching.search(after="14:00:05")] == [4]
    assert [one.start for one in watching.search(before="0:03")] == [0]
    assert watching.search("shirt", cameras="yard") == []
    told = cli("info").out
    assert "yard: 0 sightings, 2026-03-01 15:00:00 to 2026-03-01 15:00:0" in told
    assert f"{nobody}: nobody, camera yard" in told
    assert f"{broken}: not a readable video" in told
    assert watching.add(video, start=datetime(2026, 4, 1, tzinfo=UTC)).relabelled == 1
    watching.add(video.rename(tmp_path / "hall_20270101_000000.mp4"))
    assert Gallery.open(watching.path).person(red.id).first_seen == datetime(2026, 4, 1, tzinfo=UTC)
