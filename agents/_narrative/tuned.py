"""The player for a scenario that the solver cannot take."""

from functools import lru_cache
from typing import Any

import numpy as np

from morpork.agents._base import game_to_play
from morpork.agents._narrative.playouts import dealt_games, live_rows_by_table
from morpork.agents._narrative.rehearsal import GAMES, Plan
from morpork.agents._narrative.tuning import tuned_threshold
from morpork.envs import GameBatch
from morpork.envs.internal import View, ask_games, ask_one, rules_of, states_of, tell_rules
from morpork.envs.internal.narrative import Adventure, layout


def _being_created(games: GameBatch) -> np.ndarray:
    return np.flatnonzero(states_of(games)["plot"]["phase"] <= layout.CHOOSE_VICES)


def _creating(games: GameBatch) -> np.ndarray:
    """Looking through one scene cannot judge a character, so `threshold` makes those."""
    rules: Any = rules_of(games.game(0))
    maker = tuned_threshold(rules.adventure, rules.num_players)
    tell_rules(maker, rules)
    return ask_games(maker, games)


def plan_from(games: GameBatch) -> Plan:
    games = games[:]
    while len(rows := _being_created(games)):
        games.step(_creating(games[rows]), rows)
    rules: Any = rules_of(games.game(0))
    return Plan(rules, games)


@lru_cache(maxsize=8)
def _usual_plan(adventure: Adventure, num_players: int) -> Plan:
    return plan_from(dealt_games(adventure, num_players, GAMES, seed=0))


class Tuned:
    """Looks through each scene to values that it has fitted. With no `plan`, it fits one at each table."""

    precision = 0.01  # of its values, as a share of them

    def __init__(self, plan: Plan | None = None) -> None:
        self._plan = plan

    def act(self, view: View) -> int:
        return ask_one(self, game_to_play(view, "narrative"))

    def act_games(self, games: GameBatch) -> np.ndarray:
        actions, unmade = np.zeros(len(games), np.int64), _being_created(games)
        for rules, rows in live_rows_by_table(games):
            if len(creating := np.intersect1d(rows, unmade)):
                actions[creating] = _creating(games[creating])
            if len(playing := np.setdiff1d(rows, unmade)):
                actions[playing] = self._plan_for(rules).look_ahead(states_of(games).take(playing))[1]
        return actions

    def values(self, rules: Any, positions: np.ndarray) -> np.ndarray:
        """What a seat can expect from each on."""
        return self._plan_for(rules).look_ahead(positions)[0]

    def _plan_for(self, rules: Any) -> Plan:
        return self._plan or _usual_plan(rules.adventure, rules.num_players)
