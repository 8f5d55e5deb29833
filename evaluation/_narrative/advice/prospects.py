"""What follows from each option: exactly where the solver reaches, and otherwise by playouts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from morpork.agents.internal.narrative import best_player, playing_out
from morpork.envs import Game, GameBatch
from morpork.envs.internal import ask_one, joined, states_of
from morpork.envs.internal.narrative import layout
from morpork.evaluation._narrative.advice.situation import Situation

Prospects = dict[str, np.ndarray]  # by objective, and "death": a figure for each playout, or one exact figure


def _mean(outlooks: list[Any], objectives: Sequence[str]) -> Prospects:
    keys = *objectives, "death"
    return {key: np.mean([getattr(each, key) for each in outlooks], keepdims=True) for key in keys}


class Judge:
    """Follows options to the end, for the seat to move, with the best player of a situation's objective."""

    player: str | None  # its name

    def __init__(self, now: Situation, agent: Any, playouts: int, seed: int, max_states: int) -> None:
        """`agent` takes the place of the tuned player, and then `player` is None."""
        self.now, self._seat = now, now.games[0].to_move
        self._playouts, self._seed = playouts, seed
        best = best_player(now.adventure, now.games, max_states=max_states)
        self.valuer = best.agent  # which says what a position is worth, whoever plays
        self._solution, is_replaced = best.solution, best.solution is None and agent is not None
        self.player, self._agent = (None, agent) if is_replaced else (best.name, best.agent)

    @property
    def is_exact(self) -> bool:
        return self._solution is not None

    def choose(self, game: Game) -> int:
        return ask_one(self._agent, game)

    def prospects(self, objectives: Sequence[str]) -> dict[int, Prospects]:
        """Of each legal action. `objectives` are what is measured, and the situation's own comes first."""
        actions = self.now.games[0].legal_actions()
        if self._solution is not None:
            outlooks = [self._solution.outlooks(game) for game in self.now.games]
            return {action: _mean([each[action] for each in outlooks], objectives) for action in actions}
        # Each option is played out in the same worlds, with the same luck.
        worlds = {each: self._worlds(self.now.played_for(each).games) for each in objectives}
        return {action: self._played_out(worlds, action) for action in actions}

    def own_choice(self) -> tuple[int, Prospects]:
        """What the player would do, and what that comes to in its objective."""
        objective, action = self.now.objective, self.choose(self.now.games[0])
        if self._solution is None:
            return action, self._played_out({objective: self._worlds(self.now.games)}, action)
        starts = joined([states_of(game) for game in self.now.games])
        return action, {objective: self._solution.values(starts).mean(keepdims=True)}

    def _worlds(self, games: list[Game]) -> GameBatch:
        worlds = GameBatch.from_games(games, seed=self._seed)[np.arange(self._playouts) % len(games)]
        worlds.resample(seed=self._seed)
        return worlds

    def _played_out(self, worlds: dict[str, GameBatch], action: int) -> Prospects:
        tries = {objective: each[:] for objective, each in worlds.items()}
        own, *mirrors = tries.values()
        was_alive, deaths = states_of(own)["party"]["status"] == layout.LIVING, np.zeros(len(own))
        for taken, rows in playing_out(own, self._agent, np.full(len(own), action)):
            for mirror in mirrors:
                mirror.step(taken, rows)
            # Looked at after every step, since a ghost may be raised again.
            alive = states_of(own)["party"]["status"] == layout.LIVING
            deaths, was_alive = np.maximum(deaths, (was_alive & ~alive).any(axis=1)), alive
        earned = {key: each.returns()[:, self._seat] for key, each in tries.items()}
        before = {key: each.returns()[:, self._seat] for key, each in worlds.items()}
        return {key: earned[key] - before[key] for key in tries} | {"death": deaths}
