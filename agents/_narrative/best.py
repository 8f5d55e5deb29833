"""The best player within reach, which every study, comparison and piece of advice uses by default."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from morpork.agents._narrative.optimal import Optimal
from morpork.agents._narrative.reach import MAX_STATES, UnsolvableError
from morpork.agents._narrative.rehearsal import GAMES
from morpork.agents._narrative.solver import Solution, solved
from morpork.agents._narrative.tuned import Tuned, plan_from
from morpork.envs import Game, GameBatch
from morpork.envs.internal import joined, states_of
from morpork.envs.internal.narrative import Adventure

OPTIMAL, TUNED = "optimal", "tuned"


class Player(NamedTuple):
    name: str  # under which `agents.load` knows it
    agent: Any
    solution: Solution | None  # if it is the solver's


def best_player(
    adventure: Adventure,
    starts: Sequence[Game] = (),
    *,
    num_players: int | None = None,
    max_states: int = MAX_STATES,
) -> Player:
    """The solver if it reaches, and otherwise a player that is tuned to this very scenario and objective.

    It is for play from `starts`, games of the adventure at any decision, or else from the beginning.
    """
    seats = starts[0].num_players if starts else num_players or adventure.scenario.num_players
    with suppress(UnsolvableError):
        if starts:
            solution = Solution(adventure, joined([states_of(game) for game in starts]), max_states, seats)
        else:
            solution = solved(adventure, max_states, seats)
        return Player(OPTIMAL, Optimal(max_states, solution), solution)
    if not starts:
        return Player(TUNED, Tuned(), None)
    worlds = GameBatch.from_games(list(starts))[np.arange(GAMES) % len(starts)]
    worlds.resample()
    return Player(TUNED, Tuned(plan_from(worlds)), None)
