"""Writes a trained network as the 8-bit ONNX file that the wheel ships."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from training.paths import WEIGHTS


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, batches: Iterable[np.ndarray]) -> None:
        self.batches = iter(batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        batch = next(self.batches, None)
        return None if batch is None else {"input": batch}


def export(model: nn.Module, name: str, examples: list[np.ndarray], quantise: bool = True) -> Path:
    """`examples` are typical input batches, from which the 8-bit ranges are set."""
    WEIGHTS.mkdir(parents=True, exist_ok=True)
    target = WEIGHTS / f"{name}.onnx"
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder) / "exact.onnx" if quantise else target
        torch.onnx.export(
            model.eval(),
            (torch.from_numpy(examples[0]),),
            exact,
            input_names=["input"],
            output_names=["output"],
            dynamic_axes={"input": {0: "n"}, "output": {0: "n"}},
            opset_version=17,
            dynamo=False,
        )
        if quantise:
            # 7-bit weights: with 8, sums saturate on processors that lack VNNI, and results would differ there.
            quantization.quantize_static(
                onnx.load(exact),
                target,
                _Examples(examples),
                op_types_to_quantize=["Conv", "Add", "Relu", "Resize", "Concat"],
                per_channel=True,
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
                extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
            )
    return target
