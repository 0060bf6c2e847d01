"""The training loop that every model uses."""

import os
import time
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import nn

from reid_sdk._support.durable import replacing
from reid_sdk_plugins.networks import MIDDLE
from training.optimiser import Optimiser
from training.paths import WORK

_MEAN = torch.tensor([0.485, 0.456, 0.406]) * 255
_STD = torch.tensor([0.229, 0.224, 0.225]) * 255
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_HAS_BFLOAT16 = torch.cuda.is_bf16_supported() if DEVICE.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
PRECISION = torch.bfloat16 if _HAS_BFLOAT16 else torch.float32
"""Where the processor lacks bfloat16, imitating it is many times slower than float32."""
_STEPS_PER_CHECKPOINT = 200


def as_tensor(array: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(array).to(DEVICE)


def as_batch(images: np.ndarray) -> torch.Tensor:
    """(n, h, w, 3) RGB bytes to the (n, 3, h, w) input of an ImageNet backbone."""
    return ((torch.from_numpy(images).float() - _MEAN) * (1 / _STD)).permute(0, 3, 1, 2).to(DEVICE)


def centred(planes: np.ndarray | torch.Tensor, unit: float) -> torch.Tensor:
    """The (n, h, w, planes) bytes that a shipped network takes, as it sees them in training."""
    return ((torch.as_tensor(planes, device=DEVICE).float() - MIDDLE) / unit).permute(0, 3, 1, 2)


def spare_cores() -> int:
    """How many processes make lessons: all cores but one beside a GPU, and otherwise a quarter of them."""
    cores = os.process_cpu_count() or 1
    return max(cores - 1 if DEVICE.type == "cuda" else cores // 4, 1)


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=_HAS_BFLOAT16)


def fit(
    model: nn.Module,
    losses: Callable[[int], Iterator[torch.Tensor]],
    *,
    steps: int,
    rate: float,
    name: str,
    orthogonal: bool = False,
) -> None:
    """With a warm-up and a linear decay. It goes on from its last checkpoint, if there is one.

    `losses(first)` yields the loss of each step from that one on: one number, or the terms that add up to it.
    """
    WORK.mkdir(parents=True, exist_ok=True)
    model.to(DEVICE, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser, checkpoint, done = Optimiser(model, orthogonal), WORK / f"{name}.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=DEVICE)
        model.load_state_dict(saved["model"])
        if (done := saved["steps"]) < steps:
            optimiser.restore(saved["optimiser"])

    started, recent, stream = time.monotonic(), [], losses(done)
    for step in range(done + 1, steps + 1):
        with mixed_precision():
            terms = next(stream)
        optimiser.step(terms.sum(), rate * min(step / 100, 1 - (step - 1) / steps))
        recent.append(terms.detach().float().flatten())
        if step % _STEPS_PER_CHECKPOINT == 0 or step == steps:
            means = " ".join(f"{term:.3f}" for term in torch.stack(recent).mean(0))
            print(f"{name}: step {step} of {steps}, {time.monotonic() - started:.0f} s, loss {means}", flush=True)
            with replacing(checkpoint) as file:
                torch.save({"model": model.state_dict(), "optimiser": optimiser.state(), "steps": step}, file)
            recent.clear()
    model.eval()
