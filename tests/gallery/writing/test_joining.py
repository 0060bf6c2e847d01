"""Somebody who crosses from one of a recorder's files into the next is one person."""

import pytest
from toys import scene
from videos import write_video

from reid_sdk import DecisionError


def record(folder, people, names):
    """Red walks through all three files of 3 s. Yellow stands in view from 5 s to 7 s."""
    frames = [scene((people[0], 6 * step), *[(people[1], 500)] * (25 <= step <= 35)) for step in range(45)]
    return [
        write_video(folder / name, [(step / 5, frame) for step, frame in enumerate(frames[15 * part : 15 * part + 15])])
        for part, name in enumerate(names)
    ]


@pytest.mark.parametrize("names", [["8.mp4", "9.mp4", "10.mp4"], [f"ch1_2026030114000{s}.mp4" for s in (0, 3, 6)]])
def test_one_result_for_a_stay_that_crosses_files(watching, people, tmp_path, names):
    for video in reversed(record(tmp_path, people, names)):
        watching.add(video, fps=5)
    red, yellow = watching.search("red shirt")
    assert (len(watching.search("shirt", group=True)), len(watching.follow(red.id))) == (2, 1)
    if red.when:
        assert [(one.first_seen.second, one.last_seen.second) for one in (red, yellow)] == [(0, 8), (5, 7)]
    with pytest.raises(DecisionError, match="cannot be the same"):
        watching.decide(red.id, yellow.id, True)
    watching.forget(ids=red.id)
    assert [one.id for one in watching.search("red shirt")] == [yellow.id]


def test_files_that_do_not_follow_each_other_are_not_joined(watching, people, tmp_path):
    watching.add(record(tmp_path, people, [f"ch1_20260301{hour}0000.mp4" for hour in (14, 15, 16)]), fps=5)
    assert len(watching.search("shirt")) == 5
