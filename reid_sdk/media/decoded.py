"""A decoded frame of video, and how it becomes upright sRGB pixels in true proportions."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from reid_sdk.media.colours import is_wide, wide_to_srgb
from reid_sdk.media.images import check_size

# Recorders' "N" and "2CIF" modes halve one side and say nothing of it. No other camera uses these sizes.
_HALF_WIDTH = {
    (640, 720),
    (944, 1080),
    (960, 1080),
    (960, 1088),
    (1280, 1440),
    (1280, 1944),
    (1296, 1944),
    (1920, 2160),
}
_HALF_HEIGHT = {(704, 240), (704, 288), (720, 240), (720, 288)}
_UNSPECIFIED = 2


@dataclass(frozen=True)
class Decoded:
    """`pixel_shape` is a stored pixel's width over its height. `rotate` is the user's turn, clockwise in degrees."""

    number: int
    time: float
    frame: Any
    pixel_shape: float
    rotate: int

    def pixels(self) -> np.ndarray:
        from av.video.reformatter import VideoReformatter

        frame, (width, height) = self.frame, self._true_size()
        check_size(width, height)
        # As players do, take untagged high definition for BT.709.
        is_untagged_hd = frame.colorspace == _UNSPECIFIED and (frame.width >= 1280 or frame.height > 576)
        wide = is_wide(frame.color_trc, frame.color_primaries)
        converted = VideoReformatter().reformat(
            frame,
            width,
            height,
            "rgb48le" if wide else "rgb24",
            src_colorspace="ITU709" if is_untagged_hd else None,
            src_color_range=frame.color_range,
            threads=1,
        )
        pixels = converted.to_ndarray()
        return self._upright(wide_to_srgb(pixels, frame.color_trc, frame.color_primaries) if wide else pixels)

    def _true_size(self) -> tuple[int, int]:
        """The squeezed side is stretched, so that no detail is lost."""
        width, height = size = self.frame.width, self.frame.height
        shape = self.pixel_shape
        if shape == 1:
            shape = 2 if size in _HALF_WIDTH else 0.5 if size in _HALF_HEIGHT else 1
        return (round(width * shape), height) if shape >= 1 else (width, round(height / shape))

    def upright_boxes(self, boxes: np.ndarray) -> np.ndarray:
        """From shares of the stored frame's sides to shares of the upright one's."""
        is_transposed, across, down = self._orientation()
        corners = boxes.reshape(-1, 2, 2)[..., :: -1 if is_transposed else 1]
        return np.sort(0.5 + (corners - 0.5) * (across, down), axis=1).reshape(-1, 4)

    def _upright(self, pixels: np.ndarray) -> np.ndarray:
        is_transposed, across, down = self._orientation()
        return np.ascontiguousarray((cv2.transpose(pixels) if is_transposed else pixels)[::down, ::across])

    def _orientation(self) -> tuple[bool, int, int]:
        """Whether rows and columns change places, and then the directions across and down, as 1 or -1."""
        # The matrix takes a stored point (x, y) to (a x + c y, b x + d y).
        a, b, c, d = 1, 0, 0, 1
        if (tag := self.frame.side_data.get("DISPLAYMATRIX")) is not None:
            a, b, _, c, d = np.frombuffer(bytes(tag), np.int32)[:5].tolist()
        for _ in range(self.rotate // 90):
            a, b, c, d = -b, a, -d, c
        is_transposed = abs(b) > abs(a)
        across, down = (c, b) if is_transposed else (a, d)
        return is_transposed, -1 if across < 0 else 1, -1 if down < 0 else 1
