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
from PIL import Image, ImageCms, ImageOps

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


def heic(picture, **options):
    buffer = io.BytesIO()
    pillow_heif.from_pillow(picture).save(buffer, quality=95, **options)
    return buffer.getvalue()


def sixteen_bit(picture):
    return cv2.imencode(".png", np.asarray(picture)[..., ::-1].astype(np.uint16) * 257)[1].tobytes()


def p3_profile():
    """The sRGB profile, with another name and the primaries of Display P3."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.292, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, values in primaries.items():
        (place,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, place + 8, *(round(value * 65536) for value in values))
    return bytes(profile).replace("sRGB".encode("utf-16-be"), "DP3 ".encode("utf-16-be"))


def in_p3(picture):
    converted = ImageCms.profileToProfile(picture, ImageCms.createProfile("sRGB"), io.BytesIO(p3_profile()))
    return Image.fromarray(np.asarray(converted))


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
    "HEIC branded mif1": lambda picture: heic(picture).replace(b"heic", b"mif1", 1),
    "AVIF": lambda picture: saved(picture, "AVIF", quality=95),
    "AVIF branded mif1": lambda picture: saved(picture, "AVIF", quality=95).replace(b"avif", b"mif1", 1),
    "JPEG 2000": lambda picture: saved(picture, "JPEG2000"),
    "TGA": lambda picture: saved(picture, "TGA"),
    "Display P3 JPEG": lambda picture: saved(in_p3(picture), "JPEG", icc_profile=p3_profile(), quality=95),
    "Display P3 PNG with alpha": lambda picture: saved(in_p3(picture).convert("RGBA"), "PNG", icc_profile=p3_profile()),
    "Display P3 HEIC": lambda picture: heic(in_p3(picture), icc_profile=p3_profile()),
    "HEIC that names P3": lambda picture: heic(in_p3(picture), color_primaries=12, transfer_characteristics=13),
    "broken profile": lambda picture: saved(picture, "PNG", icc_profile=b"nonsense"),
    "resampled floats": lambda picture: cv2.resize(np.asarray(picture) / 255, picture.size, interpolation=4) - 0.002,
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


@pytest.mark.parametrize("form", [form for form in FORMS if "P3" in form])
def test_a_strong_colour_survives_its_profile(form):
    red = Image.new("RGB", (64, 64), (200, 35, 40))
    assert in_p3(red).getpixel((9, 9))[1] > 50
    assert load(FORMS[form](red))[9, 9].tolist() == pytest.approx((200, 35, 40), abs=4)


def test_a_jpeg_sampled_four_times_down_its_height(picture):
    """4:1:1 becomes 4:4:1 when a picture is turned without loss. In a flat one, only the header differs."""
    flat = np.full((64, 64, 3), (40, 35, 200), np.uint8)
    data = cv2.imencode(".jpg", flat, [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_411])[1]
    turned = data.tobytes().replace(b"\x03\x01\x41", b"\x03\x01\x14", 1)
    assert turned != data.tobytes()
    assert np.abs(load(turned).astype(int) - (200, 35, 40)).max() < 4


def test_formats_that_run_another_program_are_not_read(picture):
    with pytest.raises(ImageError, match="not an image"):
        load(saved(picture, "EPS"))


@pytest.mark.parametrize(("darkest", "brightest"), [(0, 255), (0, 60), (100, 135), (118, 170), (150, 255)])
@pytest.mark.parametrize("by", ["ImageNet", "its own"])
def test_a_standardised_frame_is_refused_by_name(picture, darkest, brightest, by):
    levels = np.rint(darkest + np.asarray(picture) / 255 * (brightest - darkest)) / 255
    mean, deviation = (
        ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)) if by == "ImageNet" else (levels.mean(), levels.std())
    )
    with pytest.raises(ImageError, match="standardised by mean and deviation"):
        load(((levels - mean) / deviation).astype(np.float32))
    assert np.abs(load(levels) / 255 - levels).max() < 0.01


@pytest.mark.parametrize("top", [1, 255])
def test_the_overshoot_of_resampling_is_not_taken_for_standardising(picture, top):
    on_black = np.pad(np.asarray(picture, np.float32) * top / 255, ((20, 20), (20, 20), (0, 0)))
    enlarged = cv2.resize(on_black, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    assert enlarged.min() < 0
    assert load(enlarged).mean() == pytest.approx(255 * on_black.mean() / top, abs=1)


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
