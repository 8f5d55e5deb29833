"""The champion, improved at decision time over worlds that are sampled from its belief."""

import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import softmax

from morpork.agents._base import deciding_seat
from morpork.agents._champion.beliefs import Suspects, seat_beliefs, suspects
from morpork.agents._champion.goal_lines import goal_lines
from morpork.agents._champion.network import read_board_network, shipped
from morpork.agents._champion.playouts import Playouts
from morpork.agents._neural import predict, win_estimate
from morpork.envs import BatchEnv, Game
from morpork.envs._ankh_morpork.restoring import sample_states
from morpork.envs._core.inputs import InputError, quoted, user_path, whole_number
from morpork.envs._core.rules import View, make_rules

MAX_MILLISECONDS = 600_000
MAX_ROLLOUTS = 10_000_000

_BATCH_SIZE = 512
_CANDIDATES = 10
_SLACK = 12.0  # an action this many logits below the policy's best is not tried
_GOAL_SLACK = 2.0  # one that leads to the goal counts as no further below than this
_FIRST_WORLDS = 12
_LATER_WORLDS = 32
# The gain in the chance to win that outweighs one logit of the policy: with many worlds, and more with few.
_WORTH_OF_A_LOGIT = 0.003
_DOUBT = 0.04
_GOAL_ODDS = 2.0  # a turn that ends at the goal counts as if its odds of winning were so much better
_CONFIDENCE = 2.0  # standard errors by which a candidate must trail the leader to be dropped
_WRAP_UP_SECONDS = 0.006  # a playout's last step, and the critic


class SearchAgent:
    """Tries the policy's better actions in the same worlds, and favours those that do well."""

    def __init__(
        self, seed: int | None, milliseconds: int | None, rollouts: int | None, weights: str | None = None
    ) -> None:
        if milliseconds is not None and rollouts is not None:
            raise InputError("a search takes milliseconds or rollouts, not both")
        if not isinstance(weights, str | None):
            raise InputError(f"weights must be a path, not {quoted(weights)}")
        self._seconds = self._rollouts = math.inf
        if rollouts is None:
            self._seconds = whole_number("milliseconds", milliseconds, 1, MAX_MILLISECONDS) / 1000
        else:
            self._rollouts = whole_number("rollouts", rollouts, 1, MAX_ROLLOUTS)
        self._network, self._temperature = (
            shipped() if weights is None else read_board_network(user_path(weights))
        )
        self._batch = BatchEnv("ankh_morpork", _BATCH_SIZE, seed=0, threads=1)
        self._batch.reset()
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    def act(self, view: View) -> int:
        return self._decide(view)[1]["action"]

    def advise(self, view: View) -> dict[str, Any]:
        game, advice = self._decide(view)
        return advice | {"beliefs": seat_beliefs(game, game.to_move, self._network)}

    def _decide(self, view: View) -> tuple[Game, dict[str, Any]]:
        deadline = time.perf_counter() + self._seconds - _WRAP_UP_SECONDS
        worlds = sample_states(view, self._rng)
        world = next(worlds)
        game = Game(make_rules("ankh_morpork", num_players=world["num_players"].item()), world)
        observation, mask = game._observe(deciding_seat(view, game))
        (logits,), (value,) = predict(self._network, observation[None])
        legal = np.flatnonzero(mask)
        lines = goal_lines(self._batch, world, mask)
        logits[lines.first_actions] = np.maximum(
            logits[lines.first_actions], logits[legal].max() - _GOAL_SLACK
        )
        actions = legal[np.argsort(-logits[legal], kind="stable")][: int(min(_CANDIDATES, self._rollouts))]
        actions = actions[logits[actions] > logits[actions[0]] - _SLACK]
        scores, estimate = logits[actions].astype(float), win_estimate(value, game.num_players)
        if len(actions) > 1:
            playouts = Playouts(self._network, self._batch, lines.choices)
            guesses = suspects(game, game.to_move, self._network)
            actions, scores, estimate = self._race(playouts, actions, scores, worlds, guesses, deadline)
        chances = softmax(scores / max(self._temperature, 1e-6))
        probabilities = dict.fromkeys(legal.tolist(), 0.0) | dict(
            zip(actions.tolist(), chances.tolist(), strict=True)
        )
        action = int(self._rng.choice(actions, p=chances))
        return game, {"action": action, "probabilities": probabilities, "win_estimate": estimate}

    def _race(
        self,
        playouts: Playouts,
        actions: np.ndarray,
        logits: np.ndarray,
        worlds: Iterator[np.ndarray],
        guesses: Suspects,
        deadline: float,
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Rounds of playouts, each without the candidates that clearly trail.

        Returns those that are left, their tilted logits, and the leader's chance to win.
        """
        chances, values = np.zeros((2, len(actions), 0))
        rollouts_left, wanted = self._rollouts, _FIRST_WORLDS
        while True:
            started = time.perf_counter()
            count = int(min(wanted, min(_BATCH_SIZE, rollouts_left) // len(actions)))
            states = np.tile(self._sampled(worlds, guesses, count), (len(actions), 1))
            deals = np.tile(self._rng.integers(2**63, size=count), len(actions))
            found, is_at_goal = playouts.outcomes(states, deals, actions.repeat(count), deadline)
            odds = np.where(is_at_goal, _GOAL_ODDS, 1)
            chances = np.hstack([chances, found.reshape(-1, count)])
            values = np.hstack([values, (odds * found / (odds * found + 1 - found)).reshape(-1, count)])
            rollouts_left, wanted = rollouts_left - len(found), _LATER_WORLDS

            worth_of_a_logit = _WORTH_OF_A_LOGIT + _DOUBT / values.shape[1]
            scores = logits + values.mean(1) / worth_of_a_logit
            leader = scores.argmax()
            error = (values - values[leader]).std(1) / math.sqrt(values.shape[1]) / worth_of_a_logit
            kept = scores + _CONFIDENCE * error >= scores[leader]
            estimate = float(chances[leader].mean().clip(0, 1))
            actions, logits, scores, chances, values = (
                each[kept] for each in (actions, logits, scores, chances, values)
            )
            now = time.perf_counter()
            if len(actions) == 1 or rollouts_left < len(actions) or now + (now - started) > deadline:
                return actions, scores, estimate

    def _sampled(self, worlds: Iterator[np.ndarray], guesses: Suspects, count: int) -> np.ndarray:
        """Rows of bytes. The personalities are spread evenly over the belief: steadier than draws."""
        drawn = [next(worlds) for _ in range(count)]
        rows = np.stack([world.view(np.uint8) for world in drawn])
        places = (np.arange(count) + 1 - self._rng.random()) / count
        cumulative = guesses.chances.cumsum()
        deals = guesses.deals[np.searchsorted(cumulative, places * cumulative[-1])]
        rows.view(drawn[0].dtype)["personality"][:, 0, guesses.rivals] = deals
        return rows
