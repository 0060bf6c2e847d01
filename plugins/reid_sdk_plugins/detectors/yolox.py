"""YOLOX as ONNX: the default detector, since it needs neither torch nor a GPU."""

from functools import cache

import cv2
import numpy as np

import reid_sdk
from reid_sdk_plugins.networks import ModelFile

_STRIDES = (8, 16, 32)
_PADDING = 114


class Yolox(reid_sdk.Detector):
    name = "yolox"
    version = "1"

    class Options(ModelFile):
        repository: str | None = "opencv/object_detection_yolox"
        filename: str | None = "object_detection_yolox_2022nov.onnx"
        revision: str | None = "78c368f74ce73ee28fc7a1be418a598c71b58b52"
        sha256: str | None = "c5c2d13e59ae883e6af3b45daea64af4833a4951c92d116ec270d9ddbe998063"
        threshold: float = 0.45
        overlap: float = 0.5

    def is_ready(self) -> bool:
        if self.options.path:
            return True
        from huggingface_hub import try_to_load_from_cache

        cached = try_to_load_from_cache(self.options.repository, self.options.filename, revision=self.options.revision)
        return isinstance(cached, str)

    @property
    def input_side(self) -> int:
        return max(size or 640 for size in self._model().input_shape[-2:])

    def _model(self) -> reid_sdk.OnnxModel:
        try:
            path = self.options.locate()
        except reid_sdk.ModelError as error:
            raise reid_sdk.ModelError(f"{error} Use --detector-model FILE, or try --detector detr.") from error
        return reid_sdk.OnnxModel.cached(path, self.device)

    def detect(self, frame: np.ndarray) -> np.ndarray:
        model = self._model()
        height, width = (size or 640 for size in model.input_shape[-2:])
        scale = min(height / frame.shape[0], width / frame.shape[1])
        size = (max(int(frame.shape[1] * scale), 1), max(int(frame.shape[0] * scale), 1))
        canvas = np.full((1, 3, height, width), _PADDING, np.float32)
        canvas[0, :, : size[1], : size[0]] = _resized(frame, size).transpose(2, 0, 1)[::-1]  # YOLOX is trained on BGR
        rows = model(canvas)[0]

        cells, strides = _grid(height, width)
        if rows.shape != (len(strides), 85):
            raise reid_sdk.ModelError(f"{model.path} is not a YOLOX model: its output has shape {rows.shape}.")
        confidences = rows[:, 4] * rows[:, 5]
        likely = confidences >= self.options.threshold
        rows, confidences, cells, strides = rows[likely], confidences[likely], cells[likely], strides[likely]
        sizes = np.exp(rows[:, 2:4]) * strides / scale
        corners = (rows[:, :2] + cells) * strides / scale - sizes / 2
        kept = cv2.dnn.NMSBoxes(np.hstack([corners, sizes]).tolist(), confidences.tolist(), 0, self.options.overlap)
        return np.column_stack([corners, corners + sizes, confidences])[np.array(kept, int)]


def _resized(frame: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Halving first averages the pixels as INTER_AREA does, in a fraction of its time."""
    while frame.shape[1] > 2 * size[0] and len(frame) > 2 * size[1]:
        frame = cv2.resize(frame, (frame.shape[1] // 2, len(frame) // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(frame, size, interpolation=cv2.INTER_LINEAR)


@cache
def _grid(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The cell and the stride of each row of the output."""
    cells = [np.indices((height // stride, width // stride))[::-1].reshape(2, -1).T for stride in _STRIDES]
    return np.concatenate(cells), np.repeat(_STRIDES, [len(grid) for grid in cells])[:, None]
