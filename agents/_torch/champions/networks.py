"""The shipped weights, and what beliefs and the search ask of a network."""

from functools import cache
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from torch import Tensor

from morpork.agents._torch.weights import Weights, read_weights
from morpork.envs import GameBatch
from morpork.envs.internal.board_game import RULES


@runtime_checkable
class ChampionNetwork(Protocol):
    """The network classes "planner" and "board". Seats are counted from the one that sees or decides."""

    def decide(self, games: GameBatch) -> tuple[Tensor, Tensor]:
        """The logits and the values, for games that have been resampled."""

    def chances_to_win(self, games: GameBatch) -> Tensor:
        """The privileged critic's, as (games, seats)."""

    def goal_logits(self, games: GameBatch, seats: np.ndarray) -> Tensor:
        """How well each rival's public play fits each goal, as (games, rivals, goals)."""


def weights_file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.safetensors")


@cache
def shipped_weights(name: str) -> Weights:
    """Read once, and shared by every agent that plays them."""
    return read_weights(weights_file(name), RULES.name)
