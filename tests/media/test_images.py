"""Files as people have them."""

import io
import os
import shutil
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

from reid_sdk import ImageError
from reid_sdk.media.images import load


@pytest.fixture(scope="module")
def picture(red):
    return Image.open(red).convert("RGB")


def saved(picture, kind, **options):
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()


def rotated(picture, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(picture.rotate(90, expand=True), kind, exif=exif, quality=95)


def heic(picture):
    buffer = io.BytesIO()
    pillow_heif.from_pillow(picture).save(buffer, quality=95)
    return buffer.getvalue()


def sixteen_bit(picture):
    return cv2.imencode(".png", np.asarray(picture)[..., ::-1].astype(np.uint16) * 257)[1].tobytes()


FORMS = {
    "rotated JPEG": lambda picture: rotated(picture, "JPEG"),
    "JPEG rotated by XMP": lambda picture: saved(
        picture.rotate(90, expand=True), "JPEG", xmp=b'<x tiff:Orientation="6"/>', quality=95
    ),
    "rotated WebP": lambda picture: rotated(picture, "WEBP"),
    "rotated PNG": lambda picture: rotated(picture, "PNG"),
    "CMYK": lambda picture: saved(picture.convert("CMYK"), "JPEG", quality=95),
    "palette": lambda picture: saved(picture.quantize(), "PNG"),
    "alpha": lambda picture: saved(picture.convert("RGBA"), "PNG"),
    "16-bit": sixteen_bit,
    "TIFF": lambda picture: saved(picture, "TIFF"),
    "BMP": lambda picture: saved(picture, "BMP"),
    "HEIC": heic,
    "Pillow": lambda picture: picture,
    "floats to 1": lambda picture: np.asarray(picture) / 255,
    "floats to 255": lambda picture: np.asarray(picture, np.float32),
    "int64": lambda picture: np.asarray(picture, np.int64),
    "uint16": lambda picture: np.asarray(picture, np.uint16) * 257,
    "RGBA array": lambda picture: np.asarray(picture.convert("RGBA")),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_picture(picture, form):
    assert np.abs(load(FORMS[form](picture)).astype(int) - np.asarray(picture)).mean() < 2.5


@pytest.mark.parametrize("options", [{}, {"subsampling": 0}, {"subsampling": 1}, {"progressive": True}])
def test_a_plain_jpeg_gives_pillows_pixels_or_its_refusal(picture, options):
    data = saved(picture.crop((0, 0, 101, 203)), "JPEG", **options)
    assert (load(data) == np.asarray(Image.open(io.BytesIO(data)))).all()
    with pytest.raises(ImageError, match="damaged"):
        load(data[: len(data) // 2])


def test_grey_forms(picture):
    grey = np.asarray(ImageOps.grayscale(picture))
    for form in (
        grey,
        saved(Image.fromarray(grey), "PNG"),
        saved(Image.fromarray(grey.astype(np.uint16) * 257), "PNG"),
    ):
        assert (load(form) == grey[..., None]).all()


def test_results_do_not_depend_on_resolution(extractor, picture):
    large = saved(picture.resize((2048, 4096), Image.Resampling.BICUBIC), "JPEG", quality=95)
    assert extractor.compare(picture, large).score > 0.95


def test_a_folder_as_people_have_it(cli, red, tmp_path):
    folder = tmp_path / "фото 照片"
    (folder / "deep" / "er").mkdir(parents=True)
    good = ["UPPER.JPG", "no extension", "wrong.txt", "deep/er/شخص\n.png", os.fsdecode(b"caf\xe9.png"), "=1+1.png"]
    for name in good:
        shutil.copy(red, folder / name)
    for name in ("Thumbs.db", "._UPPER.JPG", ".DS_Store", "notes.txt"):
        (folder / name).write_bytes(b"clutter")
    (folder / "cut.png").write_bytes(red.read_bytes()[:2000])
    (folder / "empty.jpg").touch()
    (folder / "deep" / "loop").symlink_to(folder)
    (folder / "dangling.jpg").symlink_to(folder / "gone")
    os.mkfifo(folder / "pipe.jpg")
    messages = cli("index", folder).err.splitlines()
    assert sorted(line.split("/")[-1].split(":")[0] for line in messages[:-1]) == [
        "cut.png",
        "dangling.jpg",
        "empty.jpg",
        "pipe.jpg",
    ]
    assert "Stored 6 people" in messages[-1]
    assert len(cli("search", "red shirt").out.splitlines()) == 6
    assert "Forgot 1" in cli("forget", folder / good[4]).err


@pytest.mark.parametrize("side", [10_000, 60_000])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_huge_picture_is_refused_before_it_is_decoded(picture, side):
    data = saved(picture, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(ImageError, match="limit of 80 megapixels"):
        load(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (np.zeros((3, 128, 64)), "shape"),
        (np.zeros((0, 4, 3)), "no pixels"),
        (np.full((9, 9, 3), np.nan), "nan"),
        (np.full((9, 9, 3), -2.0), "0-255"),
        (None, "NoneType"),
        ("nowhere.jpg", "No such file"),
        (b"text", "not an image"),
    ],
)
def test_bad_input_names_its_cause(bad, cause):
    with pytest.raises(ImageError, match=cause):
        load(bad)
