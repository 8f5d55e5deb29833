"""The best player within reach, and the tuned player against the solver."""

import pytest

from morpork import agents
from morpork.agents.internal.narrative import MAX_STATES, best_player, solved
from morpork.envs import new_game
from morpork.envs._narrative.loading import load_adventure
from morpork.envs.internal import ask_one
from morpork.envs.internal.narrative import actions
from morpork.evaluation import compare
from morpork.evaluation._narrative.study.plays import followed
from support.narrative_adventures import ADVENTURES, scene, sheet, written
from support.narrative_play import play

DEARER = {"narrativium.million_to_one_cost": 2}


def best_and_tuned(name, settings=None):
    adventure = load_adventure(ADVENTURES[name], settings)
    solution = solved(adventure, MAX_STATES, adventure.scenario.num_players)
    return solution.value, followed(solution, agents.load("tuned", "narrative"))


@pytest.mark.parametrize("objective", ["score", "finale", "survival"])
@pytest.mark.parametrize("name", ADVENTURES)
def test_it_is_within_2_percent_of_the_optimum(name, objective):
    best, tuned = best_and_tuned(name, {} if objective == "score" else {"score.objective": objective})
    assert 0.98 * best <= tuned.score.value <= best + 1e-9


@pytest.mark.parametrize("name", ADVENTURES)
def test_a_comparison_goes_the_way_of_the_optimum(name):
    optimal, tuned = (
        compare(ADVENTURES[name], ADVENTURES[name], "scenario", agent=agent, settings=DEARER, games=300)
        for agent in ("optimal", "tuned")
    )
    assert not optimal["within_noise"]
    for table in ("overall", "objectives", "deaths"):
        for best, row in zip(optimal["tables"][table], tuned["tables"][table], strict=True):
            assert best["within_noise"] or best["difference"] * row["difference"] > 0, row["name"]


def test_it_casts_spells():
    assert best_and_tuned("tower")[1].decisions.spent_on("spells").value > 1


# Ann's roll succeeds 64% of the time, and her one point makes that 90%.
TWO_DOORS = written(
    [sheet("Ann", "greed", wits=3, speed=2, narrativium=1)],
    [scene("door", "wits speed", worth=10), scene("roof", "wits speed", finale=True)],
)


@pytest.mark.parametrize(("max_states", "name"), [(1000, "optimal"), (1, "tuned")])
@pytest.mark.parametrize(("objective", "spends"), [("score", True), ("finale", False)])
def test_the_best_player_saves_its_point_for_what_the_objective_wants(max_states, name, objective, spends):
    adventure = load_adventure(TWO_DOORS, {"score.objective": objective})
    game = new_game("narrative", scenario=adventure.data())
    for starts in ([], [game]):
        player = best_player(adventure, starts, max_states=max_states)
        assert (player.name, player.solution is None) == (name, name == "tuned")
        assert (game.action_name(ask_one(player.agent, game)) == "try a million to one") == spends


def test_it_values_scenes_in_which_nobody_has_a_choice():
    """The first row of the spell's table leaves the roof as it is, and the others ease it."""
    scenes = [scene("door", "wits", domain="doors"), scene("roof", "wits speed")]
    given = written([sheet("Ann", "greed", wits=3, speed=2, spells={"doors": 10}, narrativium=1)], scenes)
    game = play(new_game("narrative", scenario=given | {"track_length": 0}), "cast with 1 narrativium")
    player = best_player(load_adventure(given | {"track_length": 0}), [game], max_states=1)
    assert player.name == "tuned"
    assert ask_one(player.agent, game) - actions.PICK_ROW in (1, 2, 3)
