"""MobileNetV4-Conv-Small with its ImageNet weights.

It has only plain convolutions and ReLU, which onnxruntime runs fastest.
"""

import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from reid_sdk import hub_file

_REPOSITORY = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
_REVISION = "331fb803779522b685cf942e15f914fb6741c1eb"
Weights = dict[str, torch.Tensor]


class _Convolution(nn.Conv2d):
    def forward(self, features: torch.Tensor) -> torch.Tensor:
        if self.training and self.groups > 1 and self.stride == (2, 2):
            # The same result, but its gradient is twenty times faster on a CPU.
            return functional.conv2d(features, self.weight, padding=self.padding, groups=self.groups)[..., ::2, ::2]
        return super().forward(features)


def conv(
    inputs: int, outputs: int, size: int = 1, stride: int = 1, groups: int = 1, relu: bool = True
) -> nn.Sequential:
    layers = [
        _Convolution(inputs, outputs, size, stride, size // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    ]
    return nn.Sequential(*layers, *([nn.ReLU(inplace=True)] if relu else []))


class Residual(nn.Sequential):
    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features + super().forward(features)


def keeping(stage: nn.Module, blocks: tuple[int, ...]) -> nn.Sequential:
    return nn.Sequential(*(stage.get_submodule(str(block)) for block in blocks))


def _pretrained(weights: Weights, name: str, norm: str, stride: int = 1, relu: bool = True) -> nn.Sequential:
    kernel = weights[f"{name}.weight"]
    outputs, inputs, size, _ = kernel.shape
    groups = outputs if inputs == 1 else 1
    layer = conv(inputs * groups, outputs, size, stride, groups, relu)
    layer[0].load_state_dict({"weight": kernel})
    # On a CPU, the gradient of a 5 x 5 depthwise kernel costs more than the rest of the network.
    layer[0].requires_grad_(size < 5)
    layer[1].load_state_dict({key: weights[f"{norm}.{key}"] for key in layer[1].state_dict()})
    return layer


def _bottleneck(weights: Weights, name: str, stride: int, first: bool) -> nn.Module:
    layers = [
        _pretrained(weights, f"{name}.{part}.conv", f"{name}.{part}.bn", stride if part == "dw_mid" else 1, relu)
        for part, relu in (("dw_start", False), ("pw_exp", True), ("dw_mid", True), ("pw_proj", False))
        if f"{name}.{part}.conv.weight" in weights
    ]
    return nn.Sequential(*layers) if first else Residual(*layers)


def stages(strides: tuple[int, int] = (2, 2)) -> list[nn.Sequential]:
    """The four stages, with 32, 64, 96 and 128 channels. The first two reach strides 4 and 8."""
    weights = load_file(hub_file(_REPOSITORY, "model.safetensors", _REVISION))
    plain = [
        nn.Sequential(*(_pretrained(weights, f"blocks.{s}.{b}.conv", f"blocks.{s}.{b}.bn1", 2 - b) for b in (0, 1)))
        for s in (0, 1)
    ]
    plain[0].insert(0, _pretrained(weights, "conv_stem", "bn1", 2))
    deep = [
        nn.Sequential(*(_bottleneck(weights, f"blocks.{s}.{b}", 1 if b else stride, b == 0) for b in range(6)))
        for s, stride in zip((2, 3), strides, strict=True)
    ]
    return plain + deep
