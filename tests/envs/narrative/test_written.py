"""Written adventures and the economy: their files, their play, their story and their views."""

import json

import numpy as np
import pytest

from morpork.common import InputError, with_settings
from morpork.envs import GameBatch, from_view, new_game
from morpork.envs._narrative.loading import load_adventure
from morpork.evaluation import solve
from support.narrative_play import chances, hero, offered, play, random_decisions, scenario
from support.narrative_reference import heist

ROLL, MILLION = "roll with wits", "try a million to one"
WIN, FAIL = (ROLL, "regular"), (ROLL, "failure")
LUCKY = MILLION, "it just works"


def start(seats=1, settings=None, **economy):
    return new_game("narrative", scenario=with_settings(heist(seats, **economy), settings or {}))


def scene(game):
    view = game.view(0)
    return view["scenario"]["scenes"][view["scenes"][0]]["name"]


def purses(game):
    return [each["narrativium"] for each in game.view(0)["party"]]


def problems(settings):
    with pytest.raises(InputError) as refusal:
        load_adventure(with_settings(heist(2), settings))
    return str(refusal.value).replace("scenario: ", "").splitlines()


def test_branches_are_followed_and_left_out_ones_go_to_the_next_scene():
    assert scene(play(start(), *WIN)) == "vault"
    assert scene(play(start(), "give in to the vice")) == "cells"
    game = play(start(), *FAIL, *FAIL, "spend 1 narrativium to live")
    assert scene(game) == "cells"
    assert scene(play(game, *WIN)) == "vault"  # a later session goes on from the next scene


def test_an_early_end_closes_the_session_and_only_a_marked_scene_is_a_finale():
    game = play(
        start(settings={"scenes_per_session": 5}), *WIN, "regular", *FAIL, "spend 1 narrativium to live"
    )
    assert game.view(0)["result"] == {"reason": "completed"}
    assert game.returns() == [1 + 2 + 1.5 + 2 + 0.25 * 2]  # two scenes, the goal, a life, and two points
    game = play(start(), *WIN, "regular", *WIN)  # the last of a session
    assert game.returns() == [1 + 2 + 1 + 1.5]
    assert "Finale" not in game.render().split("Session 2")[0]
    assert play(game, *WIN).returns() == [5.5 + 3 + 2 + 0.25 * 3]


@pytest.mark.parametrize(("objective", "won", "lost"), [("finale", 1, 0), ("survival", 1, 0.5)])
def test_another_objective_replaces_every_payment(objective, won, lost):
    settings = {"score.objective": objective, "score.selfishness": 0.5, "scenes.4.on_failure": "end"}
    game = play(start(2, settings), *WIN, *WIN, *WIN)
    assert (scene(game), game.returns()) == ("river", [0, 0])
    assert play(game.clone(), *WIN).returns() == [won, won]
    assert play(game, *FAIL, "die").returns() == [lost, lost]


def test_only_the_last_finale_meets_the_objective():
    written = start(settings={"score.objective": "finale", "scenes.2.finale": True})
    assert play(written, *WIN, "regular", *WIN).returns() == [0]
    drawn = new_game(
        "narrative", scenario=scenario(sessions=2, scenes_per_session=1, score={"objective": "finale"})
    )
    assert play(drawn, *WIN).returns() == [0]
    assert play(drawn, ROLL, "proficient").returns() == [1]
    (found,) = problems({"score.objective": "finale", "scenes.4.on_success": "gate"})
    assert found.startswith('score.objective: "finale" needs')


def test_a_game_that_may_end_at_once_still_has_a_decision():
    scenes = [
        {"name": "a", "attributes": ["wits"], "on_failure": "end"},
        {"name": "b", "attributes": ["wits"]},
    ]
    assert list(offered(start(settings={"scenes": scenes, "sheets.0.narrativium": 0}))) == [ROLL]


def test_sheets_give_names_goals_points_and_injuries():
    game = start(2, {"sheets.1.injuries": {"wits": 2}, "starting_narrativium": 3})
    assert (game.num_players, purses(game), hero(game, 1)["injuries"]["wits"]) == (2, [2, 4], 2)
    assert [game.view(seat)["goal"] for seat in (0, 1)] == ["loot", "fame"]
    assert "The thief trusts to wits" in play(game, *WIN).render()
    assert "player_" not in game.render(0)
    sampled = {from_view(game.view(1), np.random.default_rng(seed)).view(0)["goal"] for seed in range(12)}
    assert sampled == {"loot"}
    worlds = GameBatch.from_games([game] * 12)
    worlds.resample()
    assert {tuple(worlds.game(row).view(seat)["goal"] for seat in (0, 1)) for row in range(12)} == {
        ("loot", "fame")
    }


def test_the_price_and_the_odds_of_a_million_to_one():
    assert MILLION not in offered(start(million_to_one_cost=3))
    game = play(start(million_to_one_cost=2, million_to_one_fails_on=3), MILLION)
    assert (purses(game), chances(game)["it just works"]) == ([0], 0.7)
    assert "spends 2 narrativium on a million" in play(game, "it just works").render()


def test_a_pool_is_spent_and_earned_by_all_within_the_cap():
    assert purses(play(start(2, shared_pool=True), *LUCKY)) == [2, 2]
    assert purses(play(start(2, shared_pool=True, cap=3), "give in to the vice")) == [3, 3]


def test_points_expire_before_a_goal_and_the_refresh_pay():
    game = play(start(refresh=2, carry_over=False), *WIN, "regular", *WIN)
    assert purses(game) == [3]
    assert "will begin afresh with 3 narrativium" in game.render()


@pytest.mark.parametrize(
    "given", ["clock", "ferry", heist(2, shared_pool=True, refresh=1, death_cost=2, cap=4)]
)
def test_every_view_comes_back(given):
    rng = np.random.default_rng(0)
    for _ in range(12):
        for game in random_decisions(new_game("narrative", scenario=given), rng):
            view = game.view(game.to_move)
            assert from_view(json.loads(json.dumps(view)), rng).view(view["seat"]) == view


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"party.0.narrativium": 1}, "a shared pool is the same"),
        ({"party.0.narrativium": 5}, "above the scenario's cap"),
        ({"goal": "fame"}, "not the one on the seat's sheet"),
        ({"scenes": []}, "1 must be in sight"),
    ],
)
def test_a_view_must_fit_the_adventure(change, message):
    with pytest.raises(InputError, match=message):
        from_view(with_settings(start(2, shared_pool=True, cap=4).view(0), change), np.random.default_rng(0))


def test_what_is_left_out_is_worked_out():
    adventure = load_adventure("clock")
    assert (adventure.domains, adventure.vices, adventure.goals) == (
        ("locks", "lore"),
        ("greed", "pride"),
        ("answers", "loot"),
    )
    assert (adventure.scenario.num_players, adventure.scenario.scenes_per_session) == (2, 5)
    alone = load_adventure("clock", {"num_players": 1})
    assert load_adventure(alone.data()).scenario.num_players == 1


def test_the_book_brings_rules_and_no_story():
    sheet = {"attributes": {"wits": 3}, "vices": ["tea"]}
    given = {
        "base": "Book",
        "order": "written",
        "sheets": [sheet],
        "scenes": [{"name": "a", "domain": "lore", "attributes": ["wits"]}],
    }
    adventure = load_adventure(given)
    assert (adventure.domains, adventure.guilds, adventure.goals) == (("lore",), (), ())
    others = set(offered(new_game("narrative", scenario=given))) - {ROLL, MILLION}
    assert ["skill" in name for name in others] == [True] * 10
    assert adventure.setup[0].severities.tolist()[:3] == [0, 0, 1]


def test_under_the_book_no_consequence_pays():
    """With no consequence, each of three scenes pays 0.8, as the failures are too few to earn a point."""

    def value(stakes, settings):
        scenes = [{"name": name, "attributes": ["wits"], "stakes": stakes} for name in "abc"]
        sheet = {"attributes": {"wits": 5}, "vices": ["tea"]}
        given = {
            "base": "book",
            "order": "written",
            "score": {"survival": 0},
            "sheets": [sheet],
            "scenes": scenes,
        }
        return solve(given, settings=settings)["value"]

    assert value("setback", {"consequences.setback": {}}) == pytest.approx(2.4)
    for stakes in ("setback", "injury", "death"):
        assert value(stakes, {}) < 2.4


@pytest.mark.parametrize(("marks", "expected"), [(True, 2), (False, 1)])
def test_a_failed_deal_marks_a_track_only_where_the_scenario_says(marks, expected):
    settings = {
        "consequences.mark_tracks": marks,
        "track_length": 3,
        "sheets.0.narrativium": 0,
        "death.ghosts": True,
    }
    game = play(start(settings=settings | {"scenes.0.stakes": "death"}), *FAIL, "failure")
    assert hero(game)["tracks"]["wits"] == expected


def test_all_problems_come_at_once_each_with_its_place():
    found = problems(
        {
            "sesions": 2,
            "narrativium.cap": -1,
            "narrativium.refesh": 1,
            "vices": ["greed", "tae"],
            "sheets.0.attributes.force": 1,
            "sheets.1.species": "elf",
            "scenes.0.difficulty": "tough",
            "scenes.1.stakes": "deth",
            "scenes.1.weight": 2,
            "scenes.3.on_failure": "nowhere",
        }
    )
    assert sorted(line.split(":")[0] for line in found) == [
        "narrativium",
        "narrativium.cap",
        "scenes[0].difficulty",
        "scenes[1].stakes",
        "scenes[1].weight",
        "scenes[3].on_failure",
        "sheets[0]",
        "sheets[1].species",
        "sheets[1].vices",
        "unknown key 'sesions'; did you mean 'sessions'?",
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scenes.0.on_success": "valt"}, "scenes[0].on_success: unknown scene 'valt'; did you mean 'vault'"),
        ({"scenes.0.on_failure": "vault"}, "scenes[1]: nothing leads to 'cells'"),
        ({"scenes.4.name": "Roof"}, "scenes[4].name: 'Roof' is given twice"),
        ({"scenes.4.name": "End"}, "scenes[4].name: 'end' is where"),
        ({"sheets.1.name": "the thief"}, "sheets[1].name: 'the thief' is given twice"),
        ({"foresight": 1}, "foresight: must be 0 in written order"),
        ({"goals": ["loot", "fame"], "sheets.1.goal": "fam"}, "sheets[1].goal: unknown goal 'fam'"),
        ({"auditor.common": list("abcdefgh"), "scenes.0.domain": "i"}, "domains: the file uses 9"),
        ({"order": "writen"}, "order: unknown order"),  # and no complaint that it has branches
        ({"scenes.2.name": 3}, "scenes[2].name: must be printable"),  # nor that one leads nowhere
    ],
)
def test_one_mistake_is_one_problem(settings, message):
    (found,) = problems(settings)
    assert found.startswith(message)


def test_a_branch_needs_written_order_and_a_loop_needs_a_limit():
    assert 'scenes[0].on_success: a branch needs order = "written"' in problems({"order": "drawn"})
    endless = {key: value for key, value in heist().items() if "session" not in key}
    with pytest.raises(InputError, match="scenes_per_session: is missing, and branches that loop"):
        load_adventure(endless)


def test_a_flood_of_problems_is_cut_short():
    assert (
        len(problems({f"scenes.{place}.key{number}": 1 for place in range(5) for number in range(50)})) == 100
    )
