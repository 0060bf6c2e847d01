"""Writes a trained network as the 8-bit ONNX file that the wheel ships.

A shipped network takes (n, height, width, planes) bytes. onnxruntime's fast convolution wants just that, and
converting floats to it would take a fifth of the running time.
"""

import copy
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime import quantization
from torch import nn
from torch.nn import functional

from reid_sdk import OnnxModel
from reid_sdk_plugins.networks import MIDDLE
from training.equalising import equalise, ordinary

_MOST_ROUNDING_ERROR = 0.03
_BYTE = onnx.TensorProto.UINT8


class _OnBytes(nn.Module):
    """A model's `shipped` method, with the scaling of its input folded into its first convolution."""

    def __init__(self, model: nn.Module, unit: float) -> None:
        super().__init__()
        self.model = copy.deepcopy(model).cpu().eval()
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


def export(
    model: nn.Module,
    target: Path,
    examples: np.ndarray,
    unit: float,
    outputs: Sequence[str] = ("output",),
    as_bytes: int = 0,
) -> dict[str, np.ndarray]:
    """`examples` are typical inputs, from which the 8-bit ranges are set. `unit` levels make 1.

    The first `as_bytes` outputs stay bytes. The result says what one level of each is worth, as "NAME step".
    """
    on_bytes = _OnBytes(model, unit).eval()
    inputs = ordinary(on_bytes, torch.from_numpy(examples).permute(0, 3, 1, 2).float() - MIDDLE)
    equalise(on_bytes, inputs)
    centred = [some.contiguous().numpy() for some in inputs.chunk(12)]
    with tempfile.TemporaryDirectory() as folder:
        exact, rounded = Path(folder) / "exact.onnx", Path(folder) / "rounded.onnx"
        torch.onnx.export(
            on_bytes,
            (torch.from_numpy(centred[0]),),
            exact,
            input_names=["input"],
            output_names=list(outputs),
            dynamic_axes={name: {0: "n"} for name in ("input", *outputs)},
            opset_version=17,
            dynamo=False,
        )
        as_given = {"scale": np.array(1, np.float32), "zero_point": np.array(MIDDLE, np.uint8)}
        # 7-bit weights: with 8, sums saturate on processors that lack VNNI, and results would differ there.
        quantization.quantize_static(
            onnx.load(exact),
            rounded,
            _Examples(centred[1:]),
            op_types_to_quantize=["Conv", "Add", "Relu", "Gather", "Transpose", "Concat", "GlobalAveragePool"],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={
                "TensorQuantOverrides": {"input": [as_given]},
            },
        )
        _check_rounding(exact, rounded, centred[0], outputs)
        network = onnx.load(rounded)
    _take_bytes(network, examples.shape[1:])
    steps = {f"{output.name} step": _give_bytes(network, output) for output in network.graph.output[:as_bytes]}
    _save_fused(network, target)
    return steps


def _save_fused(network: onnx.ModelProto, target: Path) -> None:
    """With each convolution and its rounding as one operation. Fusing them would take two thirds of every load."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED  # suits any processor
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(network.SerializeToString(), options, ["CPUExecutionProvider"])


def _check_rounding(exact: Path, rounded: Path, batch: np.ndarray, outputs: Sequence[str]) -> None:
    """A tensor has one 8-bit range, so a few very large activations blur all the others."""
    for name, wanted, given in zip(
        outputs, *(OnnxModel(path).outputs(batch) for path in (exact, rounded)), strict=True
    ):
        error = np.square(given - wanted).mean() / wanted.var(axis=0).mean()
        print(f"Rounding to 8 bits adds {error:.1%} to the variance of '{name}'.")
        if error > _MOST_ROUNDING_ERROR:
            raise SystemExit("That is too much to ship. Train with a penalty on large activations.")


def _take_bytes(network: onnx.ModelProto, shape: tuple[int, ...]) -> None:
    network.graph.input[0].CopyFrom(onnx.helper.make_tensor_value_info("input", _BYTE, ["n", *shape]))
    (rounding,) = (node for node in network.graph.node if "input" in node.input)
    rounding.CopyFrom(onnx.helper.make_node("Transpose", ["input"], rounding.output, perm=(0, 3, 1, 2)))


def _give_bytes(network: onnx.ModelProto, output: onnx.ValueInfoProto) -> np.ndarray:
    """Leave out the output's conversion to floats, and give the step by which that would have multiplied."""
    (conversion,) = (node for node in network.graph.node if output.name in node.output)
    (step,) = (one for one in network.graph.initializer if one.name == conversion.input[1])
    conversion.CopyFrom(onnx.helper.make_node("Identity", conversion.input[:1], [output.name]))
    output.type.tensor_type.elem_type = _BYTE
    return onnx.numpy_helper.to_array(step)
