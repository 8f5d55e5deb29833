"""OpenSpiel's own information-set Monte Carlo tree search, playing the board game from a view."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from morpork.agents._base import any_game_of, deciding_seat
from morpork.envs import Game, openspiel
from morpork.envs._ankh_morpork.restoring import sample_states
from morpork.envs._core.dealing import new_slots
from morpork.envs._core.inputs import InputError, quoted, whole_number
from morpork.envs._core.rules import View

# isort: split
from open_spiel.python.algorithms.ismcts import ISMCTSBot  # after ours, which explains a missing install


class _SearchState(openspiel.State):
    """Keys the tree on the observation and the mask, which take a hundredth of the time that a view does."""

    _key: bytes | None = None

    def information_state_string(self) -> Any:
        if self._key is None:
            observation, mask = self.position._observe(self._player)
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

    def __init__(self, rollouts: int, seed: int) -> None:
        self._rollouts = rollouts
        self._slots = new_slots(seed, [0])

    def evaluate(self, state: openspiel.State) -> list[float]:
        results = [self._play_out(state.position.clone()) for _ in range(self._rollouts)]
        return [sum(returns) / self._rollouts for returns in zip(*results, strict=True)]

    def prior(self, state: openspiel.State) -> list[tuple[int, float]]:
        legal = state.legal_actions()
        return [(action, 1 / len(legal)) for action in legal]

    def _play_out(self, game: Game) -> list[float]:
        game._kernels.play_out(game._states, game._rules.setup, self._slots)
        return game.returns()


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
        root = any_game_of(view, "ankh_morpork")
        deciding_seat(view, root)
        game = openspiel.AnkhMorporkGame({"players": root.num_players})
        search_seed, rollout_seed = self._rng.integers(2**32, size=2).tolist()
        bot = ISMCTSBot(
            game,
            _CompiledRollouts(self._rollouts, rollout_seed),
            self._uct_c,
            self._simulations,
            random_state=np.random.RandomState(search_seed),
        )
        worlds: Iterator[np.ndarray] = sample_states(view, self._rng)
        bot.set_resampler(lambda state, player: _SearchState(game, Game(root._rules, next(worlds))))
        return int(bot.step(_SearchState(game, root)))
