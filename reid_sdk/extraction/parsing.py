"""A parsed picture, for people to use and look at."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont, ImageOps

from reid_sdk.core.labels import LABELS
from reid_sdk.core.regions import members
from reid_sdk.errors import QueryError, suggestion
from reid_sdk.extraction.descriptor import unpack_labels
from reid_sdk.media.images import decode

REGION_COLOURS = {
    "hat": "#e879f9", "hair": "#a16207", "face": "#fecaca", "sunglasses": "#f8fafc", "scarf": "#22d3ee",
    "upper_clothes": "#ef4444", "gloves": "#64748b", "arms": "#facc15", "pants": "#3b82f6", "legs": "#22c55e",
    "socks": "#a5b4fc", "shoes": "#f97316", "bag": "#9333ea",
}  # fmt: skip
_PALETTE = np.array([ImageColor.getrgb(REGION_COLOURS.get(label, "black")) for label in LABELS], np.uint8)


@dataclass(frozen=True)
class Parsing:
    """`labels` holds `LABEL_IDS` at the size of `image`; `regions` are those that the parser can find."""

    image: np.ndarray
    labels: np.ndarray
    regions: tuple[str, ...]

    @classmethod
    def of(cls, image: np.ndarray, labels: np.ndarray, regions: tuple[str, ...]) -> Parsing:
        resized = cv2.resize(np.ascontiguousarray(labels), image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return cls(image, resized, regions)

    @classmethod
    def stored(cls, thumbnail: bytes, labels: bytes, regions: tuple[str, ...]) -> Parsing:
        return cls.of(decode(thumbnail), unpack_labels(labels), regions)

    def mask(self, region: str) -> np.ndarray:
        if region not in self.regions:
            hint = suggestion(region, self.regions) or f" It finds {', '.join(self.regions)}."
            raise QueryError(f"The parser cannot find '{region}'.{hint}")
        return members(region)[self.labels]

    def overlay(self) -> Image.Image:
        """The picture with each region tinted."""
        return Image.fromarray(cv2.addWeighted(np.ascontiguousarray(self.image), 0.5, _PALETTE[self.labels], 0.5, 0))

    def spotlight(self, regions: Sequence[str]) -> Image.Image:
        """The picture dimmed, but for these regions. If it shows none of them, it is left as it is."""
        is_lit = np.any([self.mask(region) for region in regions], axis=0)
        return Image.fromarray(np.where(is_lit[..., None] | ~is_lit.any(), self.image, self.image // 3))

    def with_legend(self) -> Image.Image:
        """The picture, its overlay, and the name of each colour."""
        sheet = Image.new("RGB", (540, 384), "white")
        for index, picture in enumerate((Image.fromarray(self.image), self.overlay())):
            sheet.paste(ImageOps.pad(picture, (192, 384), color="white"), (196 * index, 0))
        pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
        for line, label in enumerate(LABELS[number] for number in np.unique(self.labels) if number):
            pen.rectangle((398, 12 + 26 * line, 414, 28 + 26 * line), REGION_COLOURS[label])
            pen.text((422, 11 + 26 * line), label.replace("_", " "), "black", font)
        return sheet
