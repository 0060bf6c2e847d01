"""Evens out the ranges of a network's planes, without changing its results.

A tensor is rounded to 8 bits with one range, so its faint planes would be lost beside its strong ones. A plane can be
scaled freely if the convolution that reads it is scaled back (Nagel et al., 2019; Xiao et al., 2023).
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeGuard

import torch
from torch import nn

_BEFORE_DENSE = 0.6
"""How far planes are evened for a dense convolution, whose weights become uneven in turn. A depthwise one's do not."""
_ORDINARY = 0.8
_FAINTEST = 0.02  # of the strongest plane


def _is_layer(module: nn.Module) -> TypeGuard[nn.Sequential]:
    return isinstance(module, nn.Sequential) and len(module) > 1 and isinstance(module[1], nn.BatchNorm2d)


def _chained(model: nn.Module) -> Iterator[tuple[nn.Sequential, nn.Conv2d]]:
    """Each normalised layer that only one convolution reads, with that convolution."""
    for chain in model.modules():
        for layer, following in pairwise(chain if isinstance(chain, nn.Sequential) else ()):
            reader = following[0] if _is_layer(following) else following
            if _is_layer(layer) and isinstance(reader, nn.Conv2d):
                yield layer, reader


@torch.no_grad()
def _peaks(model: nn.Module, inputs: torch.Tensor) -> dict[nn.Module, torch.Tensor]:
    """For each normalised layer, (inputs, planes): the largest value in each plane."""
    found = defaultdict[nn.Module, list[torch.Tensor]](list)

    def note(layer: nn.Module, _: object, planes: torch.Tensor) -> None:
        found[layer].append(planes.abs().amax((2, 3)))

    hooks = [layer.register_forward_hook(note) for layer in model.modules() if _is_layer(layer)]
    for some in inputs.split(32):
        model(some)
    for hook in hooks:
        hook.remove()
    return {layer: torch.cat(parts) for layer, parts in found.items()}


def ordinary(model: nn.Module, inputs: torch.Tensor) -> torch.Tensor:
    """All but the inputs that drive some layer hardest. One in hundreds drives it a hundred times too hard."""
    peaks = torch.stack([planes.amax(1) for planes in _peaks(model, inputs).values()])
    excess = (peaks / peaks.median(1, keepdim=True).values).amax(0)
    return inputs[excess <= excess.quantile(_ORDINARY)]


@torch.no_grad()
def equalise(model: nn.Module, inputs: torch.Tensor) -> None:
    peaks = _peaks(model, inputs)
    for layer, reader in _chained(model):
        ranges = peaks[layer].amax(0)
        shares = (ranges / ranges.max()).clamp(min=_FAINTEST) ** (1 if reader.groups > 1 else _BEFORE_DENSE)
        for parameter in layer[1].parameters():
            parameter.div_(shares)
        reader.weight.mul_(shares.view((-1, 1, 1, 1) if reader.groups > 1 else (1, -1, 1, 1)))
