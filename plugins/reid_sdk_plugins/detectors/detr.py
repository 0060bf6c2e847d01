"""DETR through transformers: slower than YOLOX, and better on small, crowded people."""

import re
import threading
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import reid_sdk
from reid_sdk_plugins.networks import to_tensor

_REPOSITORY = "facebook/detr-resnet-50"
_REVISION = "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
_SHA256 = "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"
_PERSON = 1
# The published backbone is timm's ResNet. Renamed, it loads into that of transformers, which needs no torchvision.
_BACKBONE_NAMES: tuple[tuple[str, Any], ...] = (
    (r"conv_encoder\.model\.(conv|bn)1", r"conv_encoder.model.embedder.embedder.\1"),
    (r"\.layer(\d)\.", lambda found: f".encoder.stages.{int(found[1]) - 1}.layers."),
    (r"\.(conv|bn)(\d)\.", lambda found: f".layer.{int(found[2]) - 1}.{found[1]}."),
    (r"downsample\.([01])", lambda found: "shortcut." + ("conv", "bn")[int(found[1])]),
    (r"\.conv\.", ".convolution."),
    (r"\.bn\.", ".normalization."),
)
_one_at_a_time = threading.Lock()  # torch spreads each frame over the cores itself


class Detr(reid_sdk.Detector):
    name = "detr"
    version = "1"

    class Options(reid_sdk.Options):
        path: Path | None = None
        """The model.safetensors file, instead of the hub."""
        threshold: float = 0.9
        longest_side: int = 640

    @property
    def input_side(self) -> int:
        return int(self.options.longest_side)

    def detect(self, frame: np.ndarray) -> np.ndarray:
        with reid_sdk.needs_extra("detr", "The detr detector"):
            import torch
        scale = self.options.longest_side / max(frame.shape)
        size = [max(round(side * scale), 32) for side in frame.shape[1::-1]]
        small = cv2.resize(frame, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        with _one_at_a_time, torch.inference_mode():
            output = _model(self.options.path, self.device)(torch.from_numpy(to_tensor(small[None])).to(self.device))
        confidences = output.logits[0].softmax(-1)[:, _PERSON].cpu().numpy()
        centres, sizes = np.hsplit(output.pred_boxes[0].cpu().numpy() * (frame.shape[1::-1] * 2), 2)
        return np.column_stack([centres - sizes / 2, centres + sizes / 2, confidences])[
            confidences >= self.options.threshold
        ]


@cache
def _model(path: Path | None, device: str) -> Any:
    with reid_sdk.needs_extra("detr", "The detr detector"):
        import transformers
        from safetensors.torch import load_file
    weights = {}
    for name, tensor in load_file(
        path or reid_sdk.hub_file(_REPOSITORY, "model.safetensors", _REVISION, _SHA256)
    ).items():
        for pattern, replacement in _BACKBONE_NAMES:
            name = re.sub(pattern, replacement, name)
        weights[name] = tensor
    config = transformers.DetrConfig(backbone_config=transformers.ResNetConfig(out_features=["stage4"]), num_labels=91)
    logging = transformers.utils.logging
    bars, verbosity = logging.is_progress_bar_enabled(), logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        model, report = transformers.DetrForObjectDetection.from_pretrained(
            None, config=config, state_dict=weights, output_loading_info=True
        )
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
    if report["missing_keys"]:
        raise reid_sdk.ModelError(
            f"The DETR weights lack {len(report['missing_keys'])} tensors, such as {min(report['missing_keys'])}."
        )
    return model.to(device).eval()
