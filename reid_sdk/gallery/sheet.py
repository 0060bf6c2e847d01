"""Search results as one picture."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont, ImageOps

from reid_sdk.errors import ReidError
from reid_sdk.gallery.gallery import Gallery
from reid_sdk.gallery.match import Match
from reid_sdk.media.images import decode

MAX_MATCHES = 1000
_PICTURE, _GAP, _CAPTION, _TITLE, _COLUMNS = (112, 224), 8, 22, 32, 10


def contact_sheet(gallery: Gallery, matches: Sequence[Match], title: str = "") -> Image.Image:
    """The stored pictures in rows of ten, each under its rank and score."""
    if len(matches) > MAX_MATCHES:
        raise ReidError(f"A sheet holds at most {MAX_MATCHES:,} results, not {len(matches):,}.")
    width, height = _PICTURE[0] + _GAP, _PICTURE[1] + _CAPTION + _GAP
    columns, rows = min(max(len(matches), 4), _COLUMNS), -(-len(matches) // _COLUMNS)
    sheet = Image.new("RGB", (columns * width + _GAP, _TITLE + rows * height), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    pen.text((_GAP, _GAP), " ".join(title.split()) + ("" if matches else ": no results"), "black", font)
    for index, match in enumerate(matches):
        left, top = _GAP + index % _COLUMNS * width, _TITLE + index // _COLUMNS * height
        pen.text((left, top), f"#{match.rank}  {match.score:.3f}", "black", font)
        picture = Image.fromarray(decode(gallery.thumbnail(match.id)))
        sheet.paste(ImageOps.pad(picture, _PICTURE, color="#eee"), (left, top + _CAPTION))
    return sheet
