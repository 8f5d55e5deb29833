"""The solver against reference values, against a plain recursion, and against play."""

from math import comb

import numpy as np
import pytest

from morpork import agents
from morpork.agents._narrative.reach import TooLargeError
from morpork.agents._narrative.solver import Solution
from morpork.common import InputError, with_settings
from morpork.envs import narrative_v0, new_game
from morpork.envs._narrative.loading import load_adventure
from morpork.evaluation._narrative.study.plays import UnsteadyError, exact_course, regret_by_play, sampled
from support.narrative_play import PLACES, WALL, play, scenario
from support.narrative_reference import Reference, heist

# Computed by a separate program.
DRILL_VALUES = [4, 5.7567986688, 7.4235377664, 9.014894592]

TANGLE = scenario(
    sheet={"spells": {"climbing": 2}},
    scenes_per_session=2,
    foresight=1,
    starting_narrativium=1,
    track_length=1,
    scenes=[
        WALL | {"setting": "improbable", "stakes": "death", "goal": "glory"},
        WALL | {"title": "a moat", "temptation": "greed", "worth": 2},
    ],
    goals=["glory"],
    auditor={"spells": [], "skill_cap": 2},
    score={"finale": 2, "goal": 1.5, "survival": 1, "leftover": 0.25, "ghost": 0.5, "selfishness": 0.25},
    magic={"strength": [[{}, {}, {"ease": 1}, {"ease": 2}]]},
    consequences={"setback": {"ease": -1}},
    injuries={"severity": {"broken": 1}, "place": dict.fromkeys(PLACES, "wits")},
)


def expectimax(game):
    """With no table of positions, through the public interface alone."""
    if game.is_terminal:
        return game.returns()[0]

    def after(option):
        child = game.clone()
        child.apply(option)
        return expectimax(child)

    if game.is_chance:
        return sum(chance * after(outcome) for outcome, chance in game.chance_outcomes())
    return max(map(after, game.legal_actions()))


@pytest.fixture(scope="module")
def drill():
    return Solution(load_adventure("drill"))


@pytest.mark.parametrize("points", range(4))
def test_the_drill_has_the_reference_values(points):
    solution = Solution(load_adventure("drill", {"starting_narrativium": points}))
    assert solution.value == pytest.approx(DRILL_VALUES[points], abs=1e-9)
    assert solution.best_course.value == pytest.approx(DRILL_VALUES[points], abs=1e-9)


def test_merging_positions_loses_nothing():
    expected = expectimax(new_game("narrative", scenario=TANGLE))
    assert Solution(load_adventure(TANGLE)).value == pytest.approx(expected, abs=1e-12)


def test_fixed_policies_have_the_values_worked_out_by_hand(drill):
    roll, lucky = 2 * (0.4 + 0.3 + 0.2 + 0.1 + 0) / 5, 0.9 * 2
    random_spends = sum(min(heads, 3) * comb(10, heads) for heads in range(11)) / 2**10
    for name, spends in {"hoarder": 0, "spendthrift": 3, "random": random_spends}.items():
        value = exact_course(drill, agents.load(name, "narrative")).value
        assert value == pytest.approx(spends * lucky + (10 - spends) * roll, abs=1e-12)


class LastMinute:
    def act(self, view):
        wanted = "try" if view["scenes_played"] >= 7 else "roll"
        return next(action["id"] for action in view["legal"] if action["name"].startswith(wanted))


def test_an_agent_that_reads_views_has_an_exact_value(drill):
    assert exact_course(drill, LastMinute()).value == pytest.approx(7 * 0.4 + 3 * 1.8, abs=1e-12)


def test_an_agent_with_no_fixed_policy_has_none(drill):
    class Fickle:
        rng = np.random.default_rng(0)

        def act(self, view):
            return self.rng.choice([action["id"] for action in view["legal"]])

    class Cheat:
        def act(self, view):
            return 0

    with pytest.raises(UnsteadyError, match="two answers"):
        exact_course(drill, Fickle())
    with pytest.raises(InputError, match="illegal action"):
        exact_course(drill, Cheat())


def test_optimal_earns_its_value_through_pettingzoo():
    env, agent, scores = narrative_v0.raw_env("drill"), agents.load("optimal", "narrative"), np.zeros(1500)
    for game in range(len(scores)):
        env.reset(seed=game)
        while not env.terminations["player_0"]:
            env.step(agent.act(env.view("player_0")))
            scores[game] += env.rewards["player_0"]
    assert abs(scores.mean() - DRILL_VALUES[3]) < 1.96 * scores.std(ddof=1) / len(scores) ** 0.5


def test_the_exact_value_of_a_policy_on_solo_agrees_with_playing_it():
    adventure, agent = load_adventure("solo"), agents.load("threshold", "narrative")
    solution, played = Solution(adventure), sampled(adventure, [agent], 40_000, 0).score
    # One 95% interval in twenty misses, so this allows twice its width.
    assert abs(exact_course(solution, agent).value - played.value) < 2 * played.margin < 0.1
    assert played.value + played.margin < solution.value


def test_optimal_solves_a_view_that_the_opening_cannot_reach():
    view = play(new_game("narrative", scenario="drill"), "scene 0: a low wall").view(0)
    names = {action["id"]: action["name"] for action in view["legal"]}
    agent = agents.load("optimal", "narrative")
    assert names[agent.act(view)] == "roll with wits"
    assert names[agent.act(with_settings(view, {"party.0.narrativium": 10}))] == "try a million to one"


ECONOMIES = [
    {},
    {"million_to_one_cost": 0},
    {"million_to_one_cost": 2},
    {"million_to_one_fails_on": 0},
    {"million_to_one_fails_on": 4},
    {"death_cost": 0},
    {"death_cost": 2},
    {"refresh": 1},
    {"cap": 1},
    {"carry_over": False},
    {"shared_pool": True},
    {"shared_pool": True, "refresh": 2, "carry_over": False, "cap": 4},
]


@pytest.mark.parametrize("seats", [1, 2])
@pytest.mark.parametrize("economy", ECONOMIES, ids=str)
def test_a_branching_adventure_has_the_value_of_a_separate_calculation(seats, economy):
    expected = Reference(seats, **economy).value()
    assert Solution(load_adventure(heist(seats, **economy))).value == pytest.approx(expected, abs=1e-12)
    if economy and seats == 2:
        assert expected != pytest.approx(Reference(seats).value())


def test_a_scene_that_is_won_before_any_choice_counts():
    sure = {
        "scenes.0.domain": "locks",
        "sheets.0.skills": {"locks": 10},
        "scenes.0.temptation": "tea",
        "scenes.0.million_to_one": False,
    }
    later = Reference().best(2, 1, 0, 0, (2, 0), frozenset())[0]
    assert Solution(load_adventure(heist(), sure)).value == pytest.approx(2 + later)


@pytest.mark.parametrize(
    ("scenario", "reason"),
    [
        ("default", "goals are private"),
        (heist(2) | {"score": {"survival": 1, "selfishness": 0.5}}, "not shared"),
    ],
)
def test_a_party_with_secrets_or_selfishness_is_refused(scenario, reason):
    with pytest.raises(InputError, match=reason):
        agents.load("optimal", "narrative").act(new_game("narrative", scenario=scenario).view(0))


def test_a_party_that_plays_the_best_policy_has_no_regret():
    solution = Solution(load_adventure(heist(2, shared_pool=True)))
    assert regret_by_play(solution, agents.load("optimal", "narrative"), 10, 0).value == pytest.approx(0)
    hoarder = agents.load("hoarder", "narrative")
    regret = regret_by_play(solution, hoarder, 400, 0)
    assert abs(solution.value - exact_course(solution, hoarder).value - regret.value) < 2 * regret.margin < 1


def test_a_large_scenario_is_refused_with_what_to_shrink(drill):
    assert Solution(drill.rules.adventure, max_states=drill.num_states).value == drill.value
    with pytest.raises(TooLargeError, match="scenes_per_session"):
        Solution(drill.rules.adventure, max_states=drill.num_states - 1)
    with pytest.raises(TooLargeError, match=r"more than 50,000 states.*foresight=0"):
        Solution(load_adventure("default"), max_states=50_000, num_players=1)
