"""YOLOX as ONNX: the default detector, since it needs neither torch nor a GPU."""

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

    def detect(self, frame: np.ndarray) -> np.ndarray:
        try:
            path = self.options.locate()
        except reid_sdk.ModelError as error:
            raise reid_sdk.ModelError(f"{error} Use --detector-model FILE, or try --detector detr.") from error
        model = reid_sdk.OnnxModel.cached(path, self.device)
        height, width = (size or 640 for size in model.input_shape[-2:])
        scale = min(height / frame.shape[0], width / frame.shape[1])
        size = (max(int(frame.shape[1] * scale), 1), max(int(frame.shape[0] * scale), 1))
        canvas = np.full((1, 3, height, width), _PADDING, np.float32)
        small = cv2.resize(frame, size, interpolation=cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR)
        canvas[0, :, : size[1], : size[0]] = small.transpose(2, 0, 1)[::-1]  # YOLOX is trained on BGR
        rows = model(canvas)[0]

        cells = [np.indices((height // stride, width // stride))[::-1].reshape(2, -1).T for stride in _STRIDES]
        strides = np.repeat(_STRIDES, [len(grid) for grid in cells])[:, None]
        if rows.shape != (len(strides), 85):
            raise reid_sdk.ModelError(f"{path} is not a YOLOX model: its output has shape {rows.shape}.")
        confidences = rows[:, 4] * rows[:, 5]
        sizes = np.exp(rows[:, 2:4]) * strides / scale
        corners = (rows[:, :2] + np.concatenate(cells)) * strides / scale - sizes / 2
        likely = np.flatnonzero(confidences >= self.options.threshold)
        boxes = np.hstack([corners, sizes])[likely].tolist()
        kept = likely[np.array(cv2.dnn.NMSBoxes(boxes, confidences[likely].tolist(), 0, self.options.overlap), int)]
        return np.column_stack([corners, corners + sizes, confidences])[kept]
