"""The training loop that every model uses."""

import time
from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from reid_sdk_plugins.networks import MIDDLE
from training.paths import WORK

_MEAN = torch.tensor([0.485, 0.456, 0.406]) * 255
_STD = torch.tensor([0.229, 0.224, 0.225]) * 255
PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
"""Where the processor lacks bfloat16, imitating it is many times slower than float32."""


def normalise(pixels: torch.Tensor) -> torch.Tensor:
    """(n, h, w, 3) RGB bytes to the (n, 3, h, w) input of an ImageNet backbone."""
    return ((pixels.float() - _MEAN) * (1 / _STD)).permute(0, 3, 1, 2)


def as_batch(images: np.ndarray) -> torch.Tensor:
    return normalise(torch.from_numpy(images))


def centred(planes: np.ndarray, unit: float) -> torch.Tensor:
    """The (n, h, w, planes) bytes that a shipped network takes, as it sees them in training."""
    return ((torch.from_numpy(planes).float() - MIDDLE) / unit).permute(0, 3, 1, 2)


def fit(model: nn.Module, loss: Callable[[], torch.Tensor], *, steps: int, rate: float, name: str) -> None:
    """AdamW with a warm-up and a linear decay. Saves the weights as it goes."""
    WORK.mkdir(parents=True, exist_ok=True)
    model.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups = [
        {"params": [parameter for parameter in trained if parameter.ndim > 1], "weight_decay": 0.03},
        {"params": [parameter for parameter in trained if parameter.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 100, 1 - step / steps))
    started, recent = time.monotonic(), []
    for step in range(1, steps + 1):
        with torch.autocast("cpu", enabled=PRECISION is torch.bfloat16):
            value = loss()
        optimiser.zero_grad()
        value.backward()
        optimiser.step()
        schedule.step()
        recent.append(value.item())
        if step % 200 == 0 or step == steps:
            print(f"{name} {step}/{steps} loss {np.mean(recent):.3f} {time.monotonic() - started:.0f} s", flush=True)
            torch.save(model.state_dict(), WORK / f"{name}.pt")
            recent.clear()
    model.eval()
