"""A small gallery of drawn figures, indexed by the real parser and channels."""

import io
from pathlib import Path

from PIL import Image

from reid_sdk._support.cache import cache_folder
from reid_sdk.demo.people import OUTFITS
from reid_sdk.figures import draw_figure
from reid_sdk.gallery.gallery import Gallery
from reid_sdk.profiles.profile import ProfileLike

SHOTS = 3


def write_figures(folder: Path) -> None:
    """Each person is drawn three times, as if by three cameras. File names say what they wear."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, (name, outfit) in enumerate(OUTFITS.items()):
        for shot in range(SHOTS):
            path = folder / f"{name}_c{shot + 1}.png"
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
