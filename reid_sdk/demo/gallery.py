"""A small gallery of drawn figures, indexed by the real parser and channels."""

import io
from pathlib import Path

from PIL import Image

from reid_sdk._support.cache import cache_folder
from reid_sdk.figures import Outfit, Rgb, draw_figure
from reid_sdk.gallery.gallery import Gallery
from reid_sdk.profiles.profile import ProfileLike

_CLOTH: dict[str, Rgb] = {
    "white": (244, 244, 242), "black": (26, 26, 30), "grey": (128, 128, 130), "red": (245, 22, 22),
    "blue": (40, 85, 190), "navy": (28, 40, 92), "green": (40, 145, 70), "yellow": (240, 210, 45),
    "orange": (240, 128, 30), "purple": (122, 54, 165), "pink": (244, 150, 185), "brown": (112, 72, 42),
    "beige": (214, 192, 152),
}  # fmt: skip
_PATTERN_NAMES = {
    "plain": "plain",
    "checkered": "checkered",
    "horizontal": "striped",
    "vertical": "pinstriped",
    "dots": "dotted",
}
_PEOPLE = (
    # top, pattern, bottom, other features
    ("white", "checkered", "navy", ""),
    ("red", "plain", "black", ""),
    ("white", "plain", "black", "sleeves"),
    ("red", "checkered", "grey", "sleeves"),
    ("red", "plain", "blue", "hat"),
    ("blue", "plain", "beige", "shorts"),
    ("white", "horizontal", "red", ""),
    ("green", "plain", "brown", "bag sleeves"),
    ("yellow", "plain", "navy", "shorts hat"),
    ("black", "plain", "grey", "sleeves"),
    ("purple", "plain", "white", "bag"),
    ("pink", "dots", "black", "shorts"),
    ("blue", "vertical", "black", "sleeves"),
    ("orange", "plain", "green", ""),
    ("green", "checkered", "beige", ""),
    ("grey", "plain", "blue", "bag"),
)
SHOTS = 3


def write_figures(folder: Path) -> None:
    """Each person is drawn three times, as if by three cameras. File names say what they wear."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, (top, pattern, bottom, features) in enumerate(_PEOPLE):
        outfit = Outfit(
            _CLOTH[top], _CLOTH[bottom], pattern,
            accent=_CLOTH["white" if pattern == "vertical" else "black"],
            hat=_CLOTH["blue"] if "hat" in features else None,
            bag=_CLOTH["brown" if top != "green" else "black"] if "bag" in features else None,
            long_sleeves="sleeves" in features, shorts="shorts" in features,
        )  # fmt: skip
        for shot in range(SHOTS):
            path = folder / f"{top}-{_PATTERN_NAMES[pattern]}-top_{bottom}-pants_c{shot + 1}.png"
            if not path.exists():
                buffer = io.BytesIO()
                Image.fromarray(draw_figure(outfit, seed=number * SHOTS + shot)[0]).save(
                    buffer, "PNG", compress_level=1
                )
                path.write_bytes(buffer.getvalue())


def demo_gallery(profile: ProfileLike = "default", channels: tuple[str, ...] = ()) -> Gallery:
    """Made on first use, in the cache folder."""
    folder = cache_folder() / "demo"
    write_figures(folder / "figures")
    gallery = Gallery.create(folder / "gallery", profile, channels=channels, exist_ok=True)
    gallery.add(folder / "figures", camera_pattern=r"_c(\d)")
    return gallery
