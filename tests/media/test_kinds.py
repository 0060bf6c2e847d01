"""Pictures and videos are known by their content where their names say nothing."""

import os

import pytest
from PIL import Image
from videos import counting, write_video

from reid_sdk.media.kinds import is_media, is_video
from reid_sdk.media.video import frames_of


@pytest.mark.parametrize("name", ["clip", "ch01.rec"])
@pytest.mark.parametrize("kind", ["mp4", "mov", "matroska", "avi", "mpegts", "mpeg", "flv", "asf", "h264", "hevc"])
def test_a_video_by_any_name(tmp_path, name, kind):
    codec = {"hevc": "libx265", "mpeg": "mpeg2video"}.get(kind, "libx264")
    frames = [(seconds / 5, pixels) for seconds, pixels in counting(30)]
    path = str(write_video(tmp_path / name, frames, codec=codec, kind=kind))
    assert is_media(path) and is_video(path)
    assert len(list(frames_of(path, 25))) == 30


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "BMP", "WEBP", "AVIF", "JPEG2000", "TIFF", "QOI"])
def test_a_picture_by_any_name(red, tmp_path, kind):
    Image.open(red).convert("RGB").save(path := str(tmp_path / "picture.bin"), kind)
    assert is_media(path) and not is_video(path)


@pytest.mark.parametrize(
    "content",
    [b"", b"Good morning\n" * 99, b"#EXTM3U\nreal.ts\n", b"%!PS-Adobe-3.0 EPSF-3.0\n", bytes(4096), b"\0\0\0 ftypM4A "],
    ids=["empty", "text", "playlist", "PostScript", "zeros", "sound"],
)
def test_other_files_are_passed_over(tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    assert not is_media(str(tmp_path / "other"))


def test_usual_names_and_pipes_are_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert not is_media(str(tmp_path / "pipe"))
    assert is_media("nowhere/a.JPG") and not is_video("nowhere/a.JPG") and is_video("nowhere/a.dav")
