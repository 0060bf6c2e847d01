"""Any ONNX human parser that gives (n, classes, h, w) or (n, h, w, classes) logits in LIP or ATR labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from pydantic import model_validator

import reid_sdk
from reid_sdk_plugins.image_model import ImageModel
from reid_sdk_plugins.networks import IMAGENET_MEAN, IMAGENET_STD
from reid_sdk_plugins.parsers.label_sets import REGIONS_OF, LabelSet, to_our_labels

PRESETS: dict[str, dict[str, Any]] = {
    "schp": {
        "repository": "pirocheto/schp-lip-20",
        "filename": "onnx/schp-lip-20-int8-static.onnx",
        "labels": "lip",
        "size": (473, 473),
        "mean": (0.406, 0.456, 0.485),
        "std": (0.225, 0.224, 0.229),
        "color_order": "bgr",
        "fit": "pad",
        "output": "logits",
    },
    "segformer-clothes": {
        "repository": "mattmdjaga/segformer_b2_clothes",
        "filename": "onnx/model.onnx",
        "labels": "atr",
        "size": (512, 512),
        "mean": IMAGENET_MEAN,
        "std": IMAGENET_STD,
    },
}


class OnnxParser(reid_sdk.Parser):
    name = "onnx"
    version = "1"

    class Options(ImageModel):
        preset: Literal["schp", "segformer-clothes"] | None = None
        labels: LabelSet = "lip"
        fit: Literal["stretch", "pad"] = "stretch"

        @model_validator(mode="before")
        @classmethod
        def _start_from_preset(cls, given: dict[str, Any]) -> dict[str, Any]:
            return PRESETS.get(str(given.get("preset")), {}) | given

    @property
    def regions(self) -> set[str]:
        return set(REGIONS_OF[self.options.labels][1:])

    def files(self) -> list[Path]:
        return [self.options.locate()]

    def parse(self, crops: Sequence[reid_sdk.Crop]) -> list[np.ndarray]:
        return [self._parse_one(crop) for crop in crops]

    def _parse_one(self, crop: reid_sdk.Crop) -> np.ndarray:
        height, width = crop.image.shape[:2]
        rows, columns = (max(height, width),) * 2 if self.options.fit == "pad" else (height, width)
        top, left = (rows - height) // 2, (columns - width) // 2
        padded = np.pad(crop.image, ((top, rows - height - top), (left, columns - width - left), (0, 0)))
        logits = self.options.run([padded], self.device)[0]
        classes = len(REGIONS_OF[self.options.labels])
        if logits.ndim == 3 and len(logits) != classes and logits.shape[2] == classes:
            logits = np.ascontiguousarray(logits.transpose(2, 0, 1))
        if logits.ndim != 3 or len(logits) != classes:
            raise reid_sdk.ModelError(
                f"The parser gave shape {logits.shape}; {self.options.labels} needs ({classes}, h, w)."
            )
        # Sample the logits at the centre of each pixel of the working crop.
        y, x = (np.indices(crop.pixels.shape[:2]) + 0.5) / np.reshape(crop.pixels.shape[:2], (2, 1, 1))
        map_y = ((y * height + top) / rows * logits.shape[1] - 0.5).astype(np.float32)
        map_x = ((x * width + left) / columns * logits.shape[2] - 0.5).astype(np.float32)
        planes = [cv2.remap(plane, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for plane in logits]
        return to_our_labels(np.argmax(planes, axis=0), self.options.labels)
