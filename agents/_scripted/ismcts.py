"""OpenSpiel's own information-set Monte Carlo tree search, playing the board game from a view."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from morpork.agents._base import game_to_play
from morpork.common import InputError, quoted, whole_number
from morpork.envs import Game, GameBatch, openspiel
from morpork.envs.internal import View, observe_batch

# isort: split
from open_spiel.python.algorithms.ismcts import ISMCTSBot  # after ours, which explains a missing install

_WORLDS_AT_ONCE = 256


class _SearchState(openspiel.State):
    """Keys the tree on the observation and the mask, which take a hundredth of the time that a view does."""

    _key: bytes | None = None

    def information_state_string(self) -> Any:
        if self._key is None:
            observation, mask = observe_batch([self.position])
            self._key = observation.tobytes() + mask.tobytes()
        return self._key

    # The bot is Python and reads no history, so these need not go through OpenSpiel's C++ and back.
    def legal_actions(self) -> list[int]:
        return self.position.legal_actions()

    def is_chance_node(self) -> bool:
        return self.position.is_chance

    def apply_action(self, action: int) -> None:
        self._apply_action(action)
        self._key = None


class _CompiledRollouts:
    """Does what OpenSpiel's RandomRolloutEvaluator does, in compiled code."""

    def __init__(self, rollouts: int, rng: np.random.Generator) -> None:
        self._rollouts, self._rng = rollouts, rng

    def evaluate(self, state: openspiel.State) -> list[float]:
        games = GameBatch.from_games([state.position] * self._rollouts, int(self._rng.integers(2**63)))
        return games.playout().mean(0).tolist()

    def prior(self, state: openspiel.State) -> list[tuple[int, float]]:
        legal = state.legal_actions()
        return [(action, 1 / len(legal)) for action in legal]


def _determinizations(root: Game, rng: np.random.Generator) -> Iterator[Game]:
    worlds = GameBatch.from_games([root] * _WORLDS_AT_ONCE)
    while True:
        worlds.resample(int(rng.integers(2**63)))
        yield from map(worlds.game, range(len(worlds)))


class IsmctsAgent:
    """Each of `simulations` samples a world from the view, and scores its leaf by `rollouts` random games."""

    def __init__(self, seed: int | None, simulations: int, rollouts: int, uct_c: float) -> None:
        # The first simulation only opens the root.
        self._simulations = whole_number("simulations", simulations, 2, 10**6)
        self._rollouts = whole_number("rollouts", rollouts, 1, 10**4)
        if isinstance(uct_c, bool) or not isinstance(uct_c, int | float) or not 0 <= uct_c < np.inf:
            raise InputError(f"uct_c must be a number from 0 up, not {quoted(uct_c)}")
        self._uct_c = uct_c
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    def act(self, view: View) -> int:
        root = game_to_play(view, "ankh_morpork")
        game = openspiel.AnkhMorporkGame({"players": root.num_players})
        bot = ISMCTSBot(
            game,
            _CompiledRollouts(self._rollouts, self._rng),
            self._uct_c,
            self._simulations,
            random_state=np.random.RandomState(self._rng.integers(2**32)),
        )
        worlds = _determinizations(root, self._rng)
        bot.set_resampler(lambda state, player: _SearchState(game, next(worlds)))
        return int(bot.step(_SearchState(game, root)))
