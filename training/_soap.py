"""The SOAP optimizer (Vyas and others, arXiv 2409.11321), which PyTorch lacks.

It is Adam, run on each weight matrix in the eigenbases of its gradient's covariance by row and by column.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM_RATE = 0.1
_VARIANCE_RATE = 0.01
_REFRESH_EVERY = 40
_EARLY_REFRESHES = (3, 6, 10, 20)  # the first covariances are poor estimates
_SIDES = ("rows", "columns")


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], weight_decay: float = 0.0) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weights in group["params"]:
                if (gradient := weights.grad) is None:
                    continue
                state = self.state[weights]
                if not state:
                    state |= {"mean": torch.zeros_like(weights), "square": torch.zeros_like(weights)}
                    state["step"] = torch.zeros(())
                state["step"] += 1
                change = _matrix_step(state, gradient) if weights.ndim == 2 else _adam_step(state, gradient)
                weights.mul_(1 - group["lr"] * group["weight_decay"]).add_(change, alpha=-group["lr"])


def _adam_step(state: dict[str, Tensor], gradient: Tensor) -> Tensor:
    step = int(state["step"])
    mean = state["mean"].lerp_(gradient, _MOMENTUM_RATE) / (1 - (1 - _MOMENTUM_RATE) ** step)
    square = state["square"].lerp_(gradient.square(), _VARIANCE_RATE) / (1 - (1 - _VARIANCE_RATE) ** step)
    return mean / (square.sqrt_() + 1e-8)


def _matrix_step(state: dict[str, Tensor], gradient: Tensor) -> Tensor:
    step = int(state["step"])
    for side, oriented in zip(_SIDES, (gradient, gradient.T), strict=True):
        if step == 1:
            state[f"{side}_covariance"] = oriented.new_zeros(len(oriented), len(oriented))
        covariance = state[f"{side}_covariance"]
        covariance.addmm_(oriented, oriented.T, beta=1 - _VARIANCE_RATE, alpha=_VARIANCE_RATE)
        if step == 1:
            state[side] = torch.linalg.eigh(covariance.double().nan_to_num())[1].flip(1).float().contiguous()
    if step == 1:  # this gradient is diagonal in its own bases, so a step would be all rounding error
        return torch.zeros_like(gradient)
    change = (
        state["rows"] @ _adam_step(state, state["rows"].T @ gradient @ state["columns"]) @ state["columns"].T
    )
    if step % _REFRESH_EVERY == 0 or step in _EARLY_REFRESHES:
        _refresh_bases(state)
    return change


def _refresh_bases(state: dict[str, Tensor]) -> None:
    """One round of power iteration. The moments are carried over to the new bases."""
    mean = state["rows"] @ state["mean"] @ state["columns"].T
    for axis, side in enumerate(_SIDES):
        basis = state[side]
        stretched = state[f"{side}_covariance"] @ basis
        order = (basis * stretched).sum(0).argsort(descending=True, stable=True)
        state["square"] = state["square"].index_select(axis, order)
        state[side] = torch.linalg.qr((stretched + 1e-12 * basis)[:, order])[0].contiguous()
    state["mean"] = state["rows"].T @ mean @ state["columns"]
