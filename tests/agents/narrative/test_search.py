"""The search player, against the solver."""

import numpy as np

from morpork import agents
from morpork.agents._narrative.improvement import Guide
from morpork.agents._narrative.scripted import Hoarder
from morpork.agents._narrative.search import Search
from morpork.agents._narrative.solver import Solution
from morpork.envs import GameBatch, new_game
from morpork.envs._narrative.loading import load_adventure
from morpork.evaluation._narrative.study.plays import regret_by_play
from support.narrative_play import play
from support.narrative_reference import heist


def test_search_is_near_the_optimum_on_the_drill():
    solution = Solution(load_adventure("drill"))
    regret = regret_by_play(solution, agents.load("search", "narrative", 0), 40, 0)
    assert 0 <= regret.value < 0.01 * solution.value


def test_search_mends_a_poor_guide():
    solution = Solution(load_adventure(heist(2)))
    alone, guided = (
        regret_by_play(solution, agent, 40, 0).value for agent in (Hoarder(), Search(0, 64, Guide(Hoarder())))
    )
    assert guided < alone / 2


def test_search_does_not_see_the_goals_of_others():
    given = heist(2) | {"sheets": [{"attributes": {"wits": 4}, "vices": ["greed"]}] * 2, "num_players": 2}
    choices = []
    for goal in ("fame", "loot"):
        game = play(new_game("narrative", scenario=given), "goal: fame", f"goal: {goal}")
        player = Search(0, 16, Guide(Hoarder()))
        choices.append(player.act_games(GameBatch.from_games([game] * 24, seed=0)))
    assert np.array_equal(*choices)
