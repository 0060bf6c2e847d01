"""Frames come out upright, in true proportions and in their true colours."""

from fractions import Fraction

import numpy as np
import pytest
from support import INPUTS, available
from toys import scene
from videos import write_video

from reid_sdk.media.video import frame_at

RED = (200, 35, 40)


def first_frame(path, pixels, rotate=0, **settings):
    return frame_at(str(write_video(path, [(0, pixels), (1, pixels)], **settings)), 0, rotate)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("tag", [0, 90, 180, -90])
@pytest.mark.parametrize("rotate", [0, 90])
def test_turns_and_mirroring_are_honoured(people, tmp_path, tag, mirrored, rotate):
    upright = scene((people[0], 16))
    as_tagged = np.rot90(upright, rotate // 90)
    stored = np.rot90(as_tagged[:, ::-1] if mirrored else as_tagged, -tag // 90)
    shown = first_frame(tmp_path / "phone.mp4", stored, rotate, rotation=tag, mirrored=mirrored)
    assert np.abs(shown.astype(int) - upright).mean() < 3


@pytest.mark.parametrize(
    ("stored", "pixel_shape", "shown"),
    [
        ((288, 256), 2, (288, 512)),
        ((144, 512), Fraction(1, 2), (288, 512)),
        ((1080, 960), 1, (1080, 1920)),
        ((288, 704), 1, (576, 704)),
        ((1280, 720), 1, (1280, 720)),
    ],
)
def test_squeezed_frames_are_stretched(tmp_path, stored, pixel_shape, shown):
    pixels = np.zeros((*stored, 3), np.uint8)
    assert first_frame(tmp_path / "a.mp4", pixels, sample_aspect_ratio=Fraction(pixel_shape)).shape[:2] == shown


@pytest.mark.parametrize("size", [(64, 64), (720, 1280)])
@pytest.mark.parametrize("matrix", [1, 2, 6, 9], ids=["BT.709", "untagged", "BT.601", "BT.2020"])
@pytest.mark.parametrize("levels", [1, 2], ids=["limited", "full"])
def test_the_colour_matrix_and_range(tmp_path, size, matrix, levels):
    pixels = np.full((*size, 3), RED, np.uint8)
    shown = first_frame(tmp_path / "a.mp4", pixels, codec="libx264", colorspace=matrix, color_range=levels)
    assert shown[9, 9].tolist() == pytest.approx(RED, abs=4)


@pytest.mark.parametrize(
    ("transfer", "signal", "colour"),
    [
        (18, (0.604, 0.228, 0.150), RED),
        (16, (0.474, 0.294, 0.233), RED),
        (18, (0.38,) * 3, (109,) * 3),  # ITU-R BT.2408 puts an 18% grey card at 38% in both
        (16, (0.38,) * 3, (109,) * 3),
        (16, (1, 1, 1), (255,) * 3),
    ],
)
def test_hdr(tmp_path, transfer, signal, colour):
    pixels = np.full((64, 64, 3), np.multiply(signal, 65535), np.uint16)
    tags = {"color_trc": transfer, "color_primaries": 9, "colorspace": 9, "pix_fmt": "yuv420p10le"}
    assert first_frame(tmp_path / "a.mov", pixels, codec="libx264", **tags)[9, 9].tolist() == pytest.approx(
        colour, abs=5
    )


@pytest.mark.parametrize("name", ["red-hlg.mov", "red-pq.mov"])
def test_hdr_from_another_encoder(name):
    pytest.importorskip("av")
    assert frame_at(str(available(INPUTS / name)), 0)[9, 9].tolist() == pytest.approx(RED, abs=4)
