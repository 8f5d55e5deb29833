"""The champion's networks in PyTorch. `agents/_champion/network.py` plays them, and explains them."""

import numpy as np
import torch
from torch import Tensor, nn

from morpork.agents.internal.champion import (
    CERTAIN,
    CONDUCT,
    INPUTS,
    POSITION,
    ROLE,
    SHAPES,
    STANDING,
    TOWER,
    scales,
    span,
)
from morpork.envs.internal import MAX_SEATS

BONUS_WEIGHTS = ("bonus", "bonus_from_tower")
_IMPOSSIBLE = -1e4  # as a logit


class Networks(nn.Module):
    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        self.weights = nn.ParameterDict()
        for name, shape in SHAPES.items():
            is_random = len(shape) == 2 and name not in ("role", "bonus")
            self.weights[name] = torch.randn(shape, generator=generator) * is_random / (3 * max(shape)) ** 0.5
        for name, features in INPUTS.items():
            self.register_buffer(f"{name}_scales", torch.from_numpy(scales(features)), persistent=False)

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: each.detach().cpu().numpy().copy() for name, each in self.weights.items()}

    def _first_layer(self, name: str, counts: Tensor) -> Tensor:
        return counts.float() @ (self.weights[name] * self.get_buffer(f"{name}_scales")[:, None])

    def forward(self, positions: Tensor) -> tuple[Tensor, Tensor]:
        """From the bytes of positions: each seat's chance to win, and its bonus."""
        weights = self.weights
        roles, seats = (
            positions[:, span(POSITION, name)].unflatten(1, (MAX_SEATS, -1)) for name in ("roles", "seats")
        )
        is_seated = roles.any(2)
        shift, gain = self._first_layer("role", roles).split(TOWER, 2)
        towers = (self._first_layer("tower", seats) + shift + weights["tower_bias"]).relu()
        towers = towers * (gain + is_seated[..., None])
        table = self._first_layer("table", positions[:, span(POSITION, "table")])
        trunk = (towers.flatten(1) @ weights["trunk"] + table + weights["trunk_bias"]).relu()
        top = (trunk @ weights["top"] + weights["top_bias"]).relu()
        win, bonus = (
            top @ weights[name].T + towers @ weights[f"{name}_from_tower"] for name in ("win", "bonus")
        )
        has_met = seats[..., span(STANDING, "has_met")].float()
        goals = roles[..., span(ROLE, "goal")][..., : has_met.shape[2]] / CERTAIN
        at_once = (has_met * goals).sum(2).clamp(max=1) * roles[..., span(ROLE, "turns_to_wait").start]
        later = win.masked_fill(~is_seated, _IMPOSSIBLE).softmax(1)
        return at_once + (1 - at_once.sum(1, keepdim=True)) * later, bonus * is_seated

    def goal_logits(self, conduct: Tensor) -> Tensor:
        """The reader gives only the evidence, so the number of personalities with each goal is added."""
        weights = self.weights
        hidden = (self._first_layer("reader", conduct) + weights["reader_bias"]).relu()
        top = (hidden @ weights["reader_top"] + weights["reader_top_bias"]).relu()
        prior = conduct[:, span(CONDUCT, "may_be")].float().log().clamp(min=_IMPOSSIBLE)
        return top @ weights["fit"].T + weights["fit_bias"] + prior
