"""Writes a trained network as the 8-bit ONNX file that the wheel ships.

A shipped network takes (n, height, width, planes) bytes. onnxruntime's fast convolution wants just that, and
converting floats to it would take a fifth of the running time.
"""

import copy
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn
from torch.nn import functional

from reid_sdk import OnnxModel
from reid_sdk_plugins.networks import MIDDLE
from training.paths import WEIGHTS

_MOST_ROUNDING_ERROR = 0.03


class _OnBytes(nn.Module):
    """A model's `shipped` method, with the scaling of its input folded into its first convolution."""

    def __init__(self, model: nn.Module, unit: float) -> None:
        super().__init__()
        self.model = copy.deepcopy(model).eval()
        next(module for module in self.model.modules() if isinstance(module, nn.Conv2d)).weight.data /= unit

    def forward(self, centred: torch.Tensor) -> torch.Tensor:
        return self.model.shipped(centred)  # type: ignore[operator, no-any-return]


def doubled(features: torch.Tensor) -> torch.Tensor:
    """Nearest-neighbour enlargement. onnxruntime gathers far faster than it resizes."""
    if not torch.onnx.is_in_onnx_export():
        return functional.interpolate(features, scale_factor=2.0)
    rows, columns = (torch.arange(2 * int(size)) // 2 for size in features.shape[2:])
    return features.permute(0, 2, 3, 1).index_select(2, columns).index_select(1, rows).permute(0, 3, 1, 2)


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, batches: Iterable[np.ndarray]) -> None:
        self.batches = iter(batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        batch = next(self.batches, None)
        return None if batch is None else {"input": batch}


def export(model: nn.Module, name: str, examples: list[np.ndarray], unit: float, byte_output: bool = False) -> Path:
    """`examples` are typical input batches, from which the 8-bit ranges are set. `unit` levels make 1."""
    target, on_bytes = WEIGHTS / f"{name}.onnx", _OnBytes(model, unit)
    centred = [batch.transpose(0, 3, 1, 2).astype(np.float32) - MIDDLE for batch in examples]
    with tempfile.TemporaryDirectory() as folder:
        exact, rounded = Path(folder) / "exact.onnx", Path(folder) / "rounded.onnx"
        torch.onnx.export(
            on_bytes.eval(),
            (torch.from_numpy(centred[0]),),
            exact,
            input_names=["input"],
            output_names=["output"],
            dynamic_axes={"input": {0: "n"}, "output": {0: "n"}},
            opset_version=17,
            dynamo=False,
        )
        as_given = {"scale": np.array(1, np.float32), "zero_point": np.array(MIDDLE, np.uint8)}
        # 7-bit weights: with 8, sums saturate on processors that lack VNNI, and results would differ there.
        quantization.quantize_static(
            onnx.load(exact),
            rounded,
            _Examples(centred),
            op_types_to_quantize=["Conv", "Add", "Relu", "Gather", "Transpose"],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={
                "CalibMovingAverage": True,
                "CalibMovingAverageConstant": 0.1,
                "TensorQuantOverrides": {"input": [as_given]},
            },
        )
        _check_rounding(exact, rounded, centred[-1])
        onnx.save(_with_byte_ends(onnx.load(rounded), examples[0].shape[1:], byte_output), target)
    return target


def _check_rounding(exact: Path, rounded: Path, batch: np.ndarray) -> None:
    """A tensor has one 8-bit range, so a few very large activations blur all the others."""
    wanted, given = (OnnxModel(path)(batch) for path in (exact, rounded))
    error = np.square(given - wanted).mean() / wanted.var(axis=0).mean()
    print(f"Rounding to 8 bits adds {error:.1%} to the output's variance.")
    if error > _MOST_ROUNDING_ERROR:
        raise SystemExit("That is too much to ship. Train with a penalty on large activations.")


def _with_byte_ends(network: onnx.ModelProto, shape: tuple[int, ...], byte_output: bool) -> onnx.ModelProto:
    graph, make, byte = network.graph, onnx.helper, onnx.TensorProto.UINT8
    graph.input[0].CopyFrom(make.make_tensor_value_info("input", byte, ["n", *shape]))
    for node in graph.node:
        if "input" in node.input:
            node.CopyFrom(make.make_node("Transpose", ["input"], node.output, perm=(0, 3, 1, 2)))
        elif byte_output and "output" in node.output:
            scale = next(onnx.numpy_helper.to_array(one) for one in graph.initializer if one.name == node.input[1])
            make.set_model_props(network, {"step": str(scale)})
            node.CopyFrom(make.make_node("Identity", node.input[:1], ["output"]))
            graph.output[0].type.tensor_type.elem_type = byte
    return network


def output_step(network: Path) -> float:
    """What one level of a network's byte output is worth."""
    return float(onnx.load(network).metadata_props[0].value)
