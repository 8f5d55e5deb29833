"""The planner as an agent: at full strength, careless, and with a budget for a longer search."""

import math
import time
from itertools import pairwise
from typing import Any

import numpy as np

from morpork.agents._base import checked_temperature, game_to_play
from morpork.agents._champion.deciding import decisions_for, effort_of
from morpork.agents._champion.next_round import best_after_a_round
from morpork.agents._champion.planner import DECISION
from morpork.agents._champion.reading import seat_beliefs
from morpork.agents._champion.weights import ValueWeights
from morpork.agents._scripted.compiled import check_board_games
from morpork.common import InputError, whole_number
from morpork.envs import Game, GameBatch
from morpork.envs.internal import View, as_they_stand, described
from morpork.envs.internal.board_game import NUM_ACTIONS, RULES, SKIP
from morpork.envs.internal.compiled import arrays_of

DEFAULT_WORLDS = 4
EXPLAINING_WORLDS = 16
MAX_WORLDS = 10_000_000
MAX_MILLISECONDS = 600_000

_MOVES_TO_EXPLAIN = 1250
_GROWTH = 4  # of the worlds, from one pass of a timed search to the next
_PLANNING_SHARE = 0.3  # of its time. The rest is for the next round


class Champion:
    """Takes the move whose turn ends best. A temperature, in logits of its chance to win, adds noise.

    Its worlds follow from the position, so without noise it needs no seed to repeat itself.
    """

    _game = RULES.name
    fewest_games_at_once = 64

    def __init__(
        self,
        weights: ValueWeights,
        seed: int | None = None,
        worlds: int = DEFAULT_WORLDS,
        temperature: float | None = None,
    ) -> None:
        self.weights, self.worlds = weights, whole_number("worlds", worlds, 1, MAX_WORLDS)
        self.temperature = checked_temperature(
            weights.header.temperature if temperature is None else temperature
        )
        self._effort: dict[str, Any] = {"followed": 2, "width": 2, "temperature": self.temperature}
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    def act(self, view: View) -> int:
        return self.act_games(as_they_stand([game_to_play(view, self._game)])).item()

    def act_games(self, games: GameBatch) -> np.ndarray:
        check_board_games(games)
        games = games[:]  # a copy, since another thread could step them while the planner reads
        actions, rows = np.zeros(len(games), np.int64), np.flatnonzero(games.to_move >= 0)
        actions[rows] = self._decide(games, rows, needs_value=False)["moves"][:, 0]
        return actions

    def plan_games(self, games: GameBatch) -> list[list[int]]:
        """In each game, the move and those that are sure to follow it unless a rival interrupts.

        That is quicker than asking for each, since what it has worked out serves the next move too.
        """
        effort, rows = effort_of(self.worlds, plans=True, **self._effort), np.arange(len(games))
        decisions = decisions_for(
            self.weights.networks, effort, arrays_of(games), rows, int(self._rng.integers(2**63))
        )
        return [each["moves"][: each["num_moves"]].tolist() for each in decisions]

    def probabilities_in_games(self, games: GameBatch) -> np.ndarray:
        """For `agents.policy`, which passes no finished game."""
        check_board_games(games)
        return self._decide(games, np.arange(len(games)), needs_value=True)["probabilities"]

    def win_estimates(self, games: GameBatch) -> np.ndarray:
        """Of the seat to move in each game, none of which is over."""
        rows = np.arange(len(games))
        decisions = self._decide(games, rows, needs_value=True)
        return decisions["values"][rows, decisions["moves"][:, 0]].astype(float).clip(0, 1)

    def advise(self, view: View) -> dict[str, Any]:
        return self.advise_game(game_to_play(view, self._game))

    def advise_game(self, game: Game) -> dict[str, Any]:
        """`advise` for the seat that must decide. It reads only what that seat knows."""
        return self._advice(game, self._decide(as_they_stand([game]), np.arange(1), needs_value=True)[0])

    def explain_game(self, game: Game, worlds: int | None = None, seed: int = 0) -> dict[str, Any]:
        """The same with every action's value, for the best of them. No clock and no noise play a part."""
        check_board_games(game)
        effort = self.hint_effort(worlds, seed)
        (decision,) = decisions_for(
            self.weights.networks, effort, arrays_of(as_they_stand([game])), np.arange(1), 0
        )
        legal = game.legal_actions()
        values = decision["values"][legal]
        values = values.clip(0, 1) if self.weights.header.value_is_return else values
        return self._advice(game, decision) | {
            "values": dict(zip(legal, values.tolist(), strict=True)),
            "value_errors": dict(zip(legal, decision["errors"][legal].tolist(), strict=True)),
            "plan": _described_plan(game, decision["moves"][: decision["num_moves"]].tolist()),
        }

    def effort(self, worlds: int = 0, needs_value: bool = False) -> np.ndarray:
        return effort_of(worlds or self.worlds, needs_value=needs_value, **self._effort)

    def hint_effort(self, worlds: int | None = None, seed: int = 0) -> np.ndarray:
        worlds = worlds or max(self.worlds, EXPLAINING_WORLDS)
        asked = dict.fromkeys(["compares_all", "needs_value", "plans"], True)
        return effort_of(
            worlds, 0.0, followed=2, width=2, moves=_MOVES_TO_EXPLAIN * worlds, seed=seed, **asked
        )

    def _decide(self, games: GameBatch, rows: np.ndarray, needs_value: bool, worlds: int = 0) -> np.ndarray:
        effort = self.effort(worlds, needs_value)
        return decisions_for(
            self.weights.networks, effort, arrays_of(games), rows, int(self._rng.integers(2**63))
        )

    def _advice(self, game: Game, decision: Any) -> dict[str, Any]:
        action, legal = int(decision["moves"][0]), game.legal_actions()
        estimate = min(max(float(decision["values"][action]), 0.0), 1.0)
        return {
            "action": action,
            "probabilities": dict(zip(legal, decision["probabilities"][legal].tolist(), strict=True)),
            "win_estimate": estimate if self.weights.header.value_is_return else None,
            "beliefs": seat_beliefs(game, game.to_move, self.weights),
        }


class Careless(Champion):
    """So noisy that any option may be taken, which calls for a quick look at every one.

    `care` is one over the temperature. Near 0 it picks evenly, and below 0 it leans to the worse options.
    """

    def __init__(self, weights: ValueWeights, seed: int | None, care: float) -> None:
        super().__init__(weights, seed, worlds=1)
        self._effort = {"followed": NUM_ACTIONS, "width": 1, "temperature": 1 / care}


class Search(Champion):
    """A wider beam and then a round of play, in as many worlds as its rollouts or the clock allow."""

    fewest_games_at_once = 1  # it spends its whole budget on each decision

    def __init__(
        self, weights: ValueWeights, seed: int | None, milliseconds: int | None, rollouts: int | None
    ) -> None:
        if milliseconds is not None and rollouts is not None:
            raise InputError("a search takes milliseconds or rollouts, not both")
        super().__init__(weights, seed)
        self._effort |= {"followed": 6, "width": 3}
        self._seconds, self._rollouts = math.inf, MAX_WORLDS
        if rollouts is None:
            self._seconds = whole_number("milliseconds", milliseconds, 1, MAX_MILLISECONDS) / 1000
        else:
            self._rollouts = whole_number("rollouts", rollouts, 1, MAX_WORLDS)

    def effort(self, worlds: int = 0, needs_value: bool = False) -> np.ndarray:
        return super().effort(worlds or self._rollouts, needs_value)

    def _decide(self, games: GameBatch, rows: np.ndarray, needs_value: bool, worlds: int = 0) -> np.ndarray:
        decisions = np.empty(len(rows), DECISION)
        for index, row in enumerate(rows):
            game, started = games[row], time.perf_counter()
            decisions[index : index + 1] = self._planned(game, needs_value, started)
            if self.weights.header.value_is_return:  # a round of play would not show a user's reward
                decision, deadline = decisions[index], started + self._seconds
                action = best_after_a_round(self.weights, game, decision, self._rollouts, deadline)
                decision["moves"][0], decision["probabilities"] = action, np.arange(NUM_ACTIONS) == action
        return decisions

    def _planned(self, game: GameBatch, needs_value: bool, started: float) -> np.ndarray:
        """By the clock, it adds worlds while they matter and its share of the time lasts."""
        worlds = 2 if self._seconds < math.inf else self._rollouts
        while True:
            begun = time.perf_counter()
            decisions = super()._decide(game, np.arange(1), needs_value, worlds)
            worlds, now = worlds * _GROWTH, time.perf_counter()
            is_late = now + _GROWTH * (now - begun) > started + _PLANNING_SHARE * self._seconds
            if is_late or worlds > self._rollouts or not decisions["met_luck"][0]:
                return decisions


def _described_plan(game: Game, moves: list[int]) -> list[dict[str, Any]]:
    """The moves after the first. No luck lies between them, and no rival is taken to interrupt."""
    game, seat, plan = game.clone(), game.to_move, []
    for move, following in pairwise(moves):
        game.apply(move)
        while game.to_move != seat:
            game.apply(SKIP)
        plan += described(game, [following])
    return plan
