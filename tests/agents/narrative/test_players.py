"""The scripted adventurers, and the shipped champion."""

import numpy as np
import pytest

from morpork import agents
from morpork.common import InputError
from morpork.envs import new_game
from morpork.envs._narrative.loading import load_adventure
from morpork.evaluation._narrative.study.plays import USES, sampled
from support.narrative_play import play, scenario, start
from support.records import sample

IMPROBABLE = {"setting": "improbable"}


def choice(name, game):
    return game.action_name(agents.load(name, "narrative").act(game.view(game.to_move)))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hoarder", "roll with wits"),
        ("spendthrift", "try a million to one"),
        # Rolling 5 points earns 0.4 of the scene and a million to one 0.9, so the point gains 0.5.
        ("threshold(bar=0.45, taper=0)", "try a million to one"),
        ("threshold(bar=0.55, taper=0)", "roll with wits"),
        ("threshold(bar=0.55, taper=10)", "try a million to one"),
        ("threshold(bar=0.1, reserve=1)", "roll with wits"),
    ],
)
def test_who_spends(name, expected):
    assert choice(name, start(IMPROBABLE, starting_narrativium=1)) == expected


@pytest.mark.parametrize(
    ("name", "economy", "expected"),
    [
        # The million to one gains 0.5, which is 0.25 a point at twice the price.
        ("threshold(bar=0.3, taper=0)", {"million_to_one_cost": 2}, 0),
        ("threshold(bar=0.2, taper=0)", {"million_to_one_cost": 2}, 2),
        ("threshold(bar=0.3, taper=0)", {"million_to_one_fails_on": 4}, 0),
        ("threshold(bar=0.1, reserve=1)", {"death_cost": 2}, 0),
        ("threshold(bar=0.55, taper=1)", {}, 0),
        ("threshold(bar=0.55, taper=1)", {"carry_over": False}, 1),
    ],
)
def test_a_scripted_player_heeds_the_economy(name, economy, expected):
    given = scenario(
        IMPROBABLE, starting_narrativium=2, sessions=6, scenes_per_session=1, narrativium=economy
    )
    assert (choice(name, new_game("narrative", scenario=given)) == "try a million to one") == (expected > 0)
    assert (
        sampled(load_adventure(given), [agents.load(name, "narrative")], 2, 0).decisions.cost[0] == expected
    )


def test_a_scene_goes_to_the_one_best_at_it():
    game = start(
        num_players=2, sheets=[{"attributes": {name: 5}, "vices": ["greed"]} for name in ("speed", "wits")]
    )
    assert choice("heuristic", game) == "pass the scene on"
    assert choice("heuristic", play(game, "roll with wits")) == "roll with wits"


def test_a_hoarder_spends_on_death_alone():
    decisions = sampled(load_adventure("default"), [agents.load("hoarder", "narrative")], 200, 0).decisions
    assert decisions.weights.per_game(decisions.cost) == decisions.spent_on("cheating Death")
    assert decisions.cost.sum() > 0


@pytest.mark.parametrize("seats", range(1, 5))
def test_the_heuristic_plays_legally_and_well_in_any_party(seats):
    adventure = load_adventure("selfish", {"num_players": seats})
    good, bad = (
        sampled(adventure, [agents.load(name, "narrative", 0)], 200, 0).score
        for name in ("heuristic", "random")
    )
    assert good.value - good.margin > bad.value + bad.margin


@pytest.mark.parametrize(
    "name", ["threshold(bar=-1)", "threshold(bar='high')", "hoarder(bar=1)", f"threshold(bar={10**400})"]
)
def test_a_wrong_setting_is_named(name):
    with pytest.raises(InputError, match="bar"):
        agents.load(name, "narrative")


def test_the_champion_beats_the_scripted_players_and_has_three_uses_for_its_points():
    def played(name):
        return sampled(load_adventure("default"), [agents.load(name, "narrative", 0)], 2000, 7)

    champion, threshold = played("champion"), played("threshold").score
    assert champion.score.value - champion.score.margin > threshold.value + threshold.margin
    for name in ("hoarder", "spendthrift"):
        assert played(name).score.value < 0.9 * champion.score.value
    points = np.array([champion.decisions.spent_on(use).value for use in USES])
    assert (points / points.sum() > 0.1).all()


def test_a_view_of_the_board_game_is_refused():
    with pytest.raises(InputError, match="plays narrative, and the view is of ankh_morpork"):
        agents.load("threshold", "narrative").act(sample("view-v1-ankh_morpork"))
