"""Writes the videos that tests read."""

from fractions import Fraction

import numpy as np
import pytest
from toys import scene


def write_video(path, timed_frames, rotation=0):
    av = pytest.importorskip("av")
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate=25, options={"qscale": "2", "g": "5", "b": "8M"})
        stream.cctx.height, stream.cctx.width = timed_frames[0][1].shape[:2]
        stream.cctx.time_base = Fraction(1, 1000)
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
