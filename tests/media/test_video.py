"""Video files as recorders write them."""

import numpy as np
from toys import scene
from videos import write_video

from reid_sdk.media.video import frame_at, frames_of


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
