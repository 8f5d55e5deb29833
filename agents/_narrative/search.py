"""The player that plays its options out before it chooses."""

from typing import Any

import numpy as np

from morpork.agents._base import game_to_play
from morpork.agents._narrative.guides import usual_guide
from morpork.agents._narrative.improvement import FIRST_ROUND, Guide, improved_actions
from morpork.common import whole_number
from morpork.envs import GameBatch
from morpork.envs.internal import View, ask_one, rules_of

_SHORT = 10  # scenes. A game takes time by the square of its length, so a short one can afford more playouts
_PLAYOUTS, _PLAYOUTS_IF_SHORT = 256, 1024
_MOST_PLAYOUTS = 65_536


class Search:
    """With no `guide`, it finds one for each scenario at which it sits."""

    fewest_games_at_once = 4  # each takes seconds

    def __init__(
        self, seed: int | None = None, playouts: int | None = None, guide: Guide | None = None
    ) -> None:
        self._guide = guide
        self._playouts = (
            0 if playouts is None else whole_number("playouts", playouts, FIRST_ROUND, _MOST_PLAYOUTS)
        )
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    def act(self, view: View) -> int:
        return ask_one(self, game_to_play(view, "narrative"))

    def act_games(self, games: GameBatch) -> np.ndarray:
        rules: Any = rules_of(games.game(0))
        guide = self._guide or usual_guide(rules.adventure, rules.num_players)
        usual = _PLAYOUTS_IF_SHORT if rules.adventure.scenario.total_scenes <= _SHORT else _PLAYOUTS
        return improved_actions(games, guide, self._playouts or usual, self._rng)
