"""The players of the champions' networks: at full strength, and weaker without looking broken."""

from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from morpork.agents._torch.champions.beliefs import seat_beliefs
from morpork.agents._torch.champions.networks import ChampionNetwork
from morpork.agents._torch.neural import LookAheadAgent, NetworkAgent
from morpork.agents._torch.threads import inference
from morpork.agents._torch.weights import Weights
from morpork.envs import Game, GameBatch
from morpork.envs.internal.board_game import AREA, CARD, PIECE, PLAYER, RULES

_BLOCKS = (slice(CARD, AREA), slice(AREA, PIECE), slice(PIECE, PLAYER))


class BoardAgent(NetworkAgent):
    """Its advice also says what it makes of each seat's personality."""

    def __init__(self, weights: Weights, seed: int | None, temperature: float | None = None) -> None:
        super().__init__(weights, RULES.name, seed, temperature)

    def advise_game(self, game: Game) -> dict[str, Any]:
        beliefs = seat_beliefs(game, game.to_move, cast(ChampionNetwork, self.network))
        return super().advise_game(game) | {"beliefs": beliefs}


class PlannerAgent(BoardAgent, LookAheadAgent):
    def _predict_games(
        self, games: GameBatch, mask: np.ndarray, ids: Any, first: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        with inference(len(games)):
            logits, values = cast(ChampionNetwork, self.network).decide(games)
            return logits.cpu().numpy(), values.cpu().numpy()


class CarelessAgent(BoardAgent):
    """Less sure than its network about which card, area or piece is best, by a `care` of up to 1.

    At 0 it picks among them evenly, and a little below 0 it leans to the worse ones.
    The best of each keeps its logit, so it still takes its money and carries out its symbols.
    """

    def __init__(self, weights: Weights, seed: int | None, care: float) -> None:
        super().__init__(weights, seed)
        self._care = care

    def adjusted(self, logits: Tensor, mask: Tensor) -> Tensor:
        blurred = []
        for block in _BLOCKS:
            best = logits[:, block].masked_fill(mask[:, block] == 0, -1e4).amax(1, keepdim=True)
            blurred.append(best + self._care * (logits[:, block] - best))
        return torch.cat([logits[:, :CARD], *blurred, logits[:, PLAYER:]], 1)
