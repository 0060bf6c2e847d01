"""Draw the shipped SAE's latent space, for the docs, from cloth that it was not trained on."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from reid_sdk import OnnxModel
from reid_sdk_plugins.channels.sae import CENTRES, PATTERNS, RADIUS, network_input
from training.paths import WEIGHTS
from training.sae import Lessons

_TARGET = Path(__file__).parents[1] / "docs" / "images" / "latent-space.png"
_COLOURS = ("#6b7280", "#2563eb", "#dc2626", "#16a34a", "#d97706", "#9333ea")
_SIDE, _SCALE = 560, 100


def main() -> None:
    lessons = Lessons(seed=1)
    cloth, classes = zip(*(lessons.invented() for _ in range(3000)), strict=True)
    points = OnnxModel(WEIGHTS / "sae.onnx")(network_input(np.stack(cloth)))[:, :2]
    picture = Image.new("RGB", (_SIDE, _SIDE), "white")
    pen = ImageDraw.Draw(picture)
    for point, pattern in zip(points * _SCALE + _SIDE / 2, classes, strict=True):
        pen.circle(point.tolist(), 1.5, _COLOURS[pattern])
    for (x, y), name, colour in zip((CENTRES * _SCALE + _SIDE / 2).tolist(), PATTERNS, _COLOURS, strict=True):
        pen.circle((x, y), RADIUS * _SCALE, outline=colour, width=2)
        font = ImageFont.load_default(17)
        pen.text((x, y + RADIUS * _SCALE + 14), name, colour, font, "mm", stroke_width=3, stroke_fill="white")
    picture.save(_TARGET, optimize=True)


if __name__ == "__main__":
    main()
