"""Muon for the dense convolutions, which it teaches in fewer steps, and AdamW for all other weights."""

from typing import Any

import torch
from torch import nn

_DECAY = 0.03


def _as_matrix(kernel: torch.Tensor) -> torch.Tensor:
    """Muon takes only matrices. For a kernel that is stored channels last, this is a view."""
    return kernel.permute(0, 2, 3, 1).flatten(1)


class Optimiser:
    def __init__(self, model: nn.Module, orthogonal: bool) -> None:
        trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
        self._model = model
        self._matrices = {
            kernel: nn.Parameter(_as_matrix(kernel.data))
            for kernel in trained
            if orthogonal and kernel.ndim == 4 and kernel.shape[1] > 1
        }
        others = [parameter for parameter in trained if parameter not in self._matrices]
        groups = [
            {"params": [parameter for parameter in others if parameter.ndim > 1], "weight_decay": _DECAY},
            {"params": [parameter for parameter in others if parameter.ndim <= 1], "weight_decay": 0.0},
        ]
        self._parts: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, fused=True)]
        if orthogonal:
            matrices = list(self._matrices.values())
            self._parts.append(torch.optim.Muon(matrices, weight_decay=_DECAY, adjust_lr_fn="match_rms_adamw"))

    def step(self, loss: torch.Tensor, rate: float) -> None:
        self._model.zero_grad()
        loss.backward()
        for kernel, matrix in self._matrices.items():
            matrix.grad = None if kernel.grad is None else _as_matrix(kernel.grad)
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = rate
            part.step()

    def state(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def restore(self, state: list[dict[str, Any]]) -> None:
        for part, saved in zip(self._parts, state, strict=True):
            part.load_state_dict(saved)
