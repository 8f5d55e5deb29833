"""The right kind of agent for a PyTorch network."""

from functools import cache
from pathlib import Path
from typing import Any, Protocol, cast

import numpy as np
from torch import Tensor

from morpork.agents._torch.neural import LookAheadAgent, NetworkAgent, Recall
from morpork.agents._torch.threads import inference
from morpork.agents._torch.weights import Weights, read_weights
from morpork.envs import Game, GameBatch
from morpork.envs.internal import MAX_SEATS, states_of

_GAME = "ankh_morpork"
_FOLDERS = {"champion-1": "board", "champion-2": "planner"}


class _BoardGameNetwork(Protocol):
    """The network classes "board" and "planner". Seats are counted from the one that sees or decides."""

    def decide(self, games: GameBatch) -> tuple[Tensor, Tensor]:
        """The logits and the values, for games that have been resampled."""

    def goal_logits(self, games: GameBatch, seats: np.ndarray) -> Tensor:
        """How well each rival's public play fits each goal, as (games, rivals, goals)."""


class BoardAgent(NetworkAgent):
    """Its advice also says what it makes of each seat's personality."""

    def advise_game(self, game: Game) -> dict[str, Any]:
        from morpork.agents._champion.reading import seat_beliefs  # loads the board game

        return super().advise_game(game) | {"beliefs": seat_beliefs(game, game.to_move, self._likelihoods)}

    def _likelihoods(self, games: GameBatch, seats: np.ndarray) -> np.ndarray:
        """Never 0: only the rules can make a personality impossible."""
        from morpork.agents._champion.features import GOAL_OF

        with inference(len(games)):
            logits = cast(_BoardGameNetwork, self.network).goal_logits(games, seats).cpu().numpy()
        by_rival = np.exp((logits - logits.max(2, keepdims=True)).clip(min=-20), dtype=float)[..., GOAL_OF]
        places = (np.arange(MAX_SEATS) - seats[:, None]) % states_of(games)["num_players"][:, None]
        return np.ascontiguousarray(by_rival[np.arange(len(games))[:, None], places - 1])


class PlannerAgent(BoardAgent, LookAheadAgent):
    def _predict_games(self, games: GameBatch, recall: Recall) -> tuple[np.ndarray, np.ndarray]:
        with inference(len(games)):
            logits, values = cast(_BoardGameNetwork, self.network).decide(games)
            return logits.cpu().numpy(), values.cpu().numpy()


def trained_agent(weights: Weights, seed: int | None, temperature: float | None = None) -> NetworkAgent:
    usual = LookAheadAgent if hasattr(weights.network, "look_ahead") else NetworkAgent
    kind = {"board": BoardAgent, "planner": PlannerAgent}.get(weights.header.network["class"], usual)
    return kind(weights, seed, temperature)


def frozen_file(name: str) -> Path:
    return Path(__file__).with_name(_FOLDERS[name]) / f"{name}.safetensors"


@cache
def _frozen_weights(name: str) -> Weights:
    """Read once, and shared by every agent that plays them."""
    return read_weights(frozen_file(name), _GAME)


def frozen_champion(name: str, seed: int | None, temperature: float | None) -> NetworkAgent:
    return trained_agent(_frozen_weights(name), seed, temperature)
