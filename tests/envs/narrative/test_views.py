"""What a seat knows, and what `from_view` makes of a view that has been tampered with."""

import copy
import json

import numpy as np
import pytest

from morpork.common import InputError, with_settings
from morpork.envs import BatchEnv, from_view, narrative_v0, new_game
from morpork.envs._core.contract import FEATURE_LIMIT
from morpork.envs._narrative.engine import layout
from morpork.envs._narrative.view import EVENTS, PHASES
from support.damage import EVENTFUL
from support.narrative_play import WALL, play, random_decisions, start

WIN = ("roll with wits", "regular")


def knowledge(game, seat):
    return game.view(seat), game.observe(seat).tolist(), game.render(seat), game.render()


def test_a_goal_and_meeting_it_stay_private_until_the_session_ends():
    settings = {"goals": ["glory", "riches"], "num_players": 2, "score": {"goal": 4, "selfishness": 0.5}}
    one, other = (
        play(start({"goal": "glory"}, **settings), f"goal: {goal}", "goal: riches")
        for goal in settings["goals"]
    )
    for _ in range(6):
        assert knowledge(one, 1) == knowledge(other, 1)
        assert (one.view(0)["goal"], other.view(0)["goal"]) == ("glory", "riches")
        assert (one.observe(0) != other.observe(0)).any()
        play(one, *WIN), play(other, *WIN)
    assert "player_0 was after glory" in one.render()


def test_from_view_deals_the_other_goals_afresh():
    game = play(start(goals=["glory", "riches"], num_players=2), "goal: glory", "goal: riches")
    samples = [from_view(game.view(0), np.random.default_rng(seed)) for seed in range(20)]
    assert {(each.view(0)["goal"], each.view(1)["goal"]) for each in samples} == {
        ("glory", "glory"),
        ("glory", "riches"),
    }


@pytest.mark.parametrize("foresight", range(4))
def test_scenes_out_of_sight_are_not_drawn_yet(foresight):
    game = start(scenes=[WALL, WALL | {"title": "a moat"}], foresight=foresight)
    play(game, *["scene 0: a wall"] * (foresight + 1))
    assert (game.to_move, game.view(0)["scenes"]) == (0, [0] * (foresight + 1))
    assert "moat" not in game.render(0)
    assert play(game, *WIN).chance_outcomes() == [(0, 0.5), (1, 0.5)]


def test_a_deal_has_the_same_scenes_and_goals_however_it_is_played():
    stories = []
    for seed in (1, 2):
        env, rng = narrative_v0.raw_env({"base": "default", "sessions": 2}), np.random.default_rng(seed)
        env.reset(seed=5)
        while legal := env.view(env.agent_selection)["legal"]:
            env.step(rng.choice([action["id"] for action in legal if action["name"] != "die"]))
        stories.append(env.view("player_0")["events"])
    scenes_and_goals = [[event[2] for event in story if event[0] in ("scene", "goal")] for story in stories]
    assert stories[0] != stories[1]
    assert scenes_and_goals[0] == scenes_and_goals[1]
    assert len(scenes_and_goals[0]) == 12 + 2 * 3


@pytest.fixture(scope="module")
def views():
    rng = np.random.default_rng(0)
    games = (new_game("narrative", scenario=EVENTFUL, num_players=1 + index % 4) for index in range(24))
    return [game.view(game.to_move) for each in games for game in random_decisions(each, rng)]


def test_views_of_every_phase_survive_json_and_from_view(views):
    assert {view["phase"] for view in views} == set(PHASES[: layout.NUM_DECISION_PHASES])
    for view in views:
        assert from_view(json.loads(json.dumps(view)), np.random.default_rng(0)).view(view["seat"]) == view


def test_every_kind_of_event_can_be_told(views):
    view = copy.deepcopy(views[-1])
    view["events"] = [[name, 0, 0, 0] for name in EVENTS]
    assert "Auditor will not hear of" in from_view(view, np.random.default_rng(0)).render()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seat": 3}, "seat: the party has 1 seats"),
        ({"scenes.0": 40}, "scenes: names no scene"),
        ({"party.0.attributes.speed": 1}, r"party\[0\].attributes: add up to more than 5"),
        ({"party.0.pool": 9}, r"party\[0\]: skills, spells and pool must add up to 10"),
        ({"party.0.vices.0": "sloth"}, "unknown vice 'sloth'"),
        ({"party.0.tracks.wits": 3}, "a track is full just while its owner chooses how to grow"),
        ({"events.0.2": 9}, r"events\[0\]"),
        ({"scenario": "/etc/scenario.toml"}, "scenario: Input should be a valid dictionary"),
        ({"scenario.base": "../recipes/drill"}, "base: unknown scenario"),
        ({"phase": "end"}, "already over"),
        ({"party.0.skills": {"lore": 1, " lore": 2}}, "' lore' is given twice"),
    ],
)
def test_a_refusal_names_the_field(change, message):
    with pytest.raises(InputError, match=message):
        from_view(with_settings(start().view(0), change), np.random.default_rng(0))


def test_what_the_scenario_rules_out_is_refused():
    view = start(num_players=2, death={"ghosts": False}).view(0)
    ghost = {"party.1.status": "ghost", "party.1.in_life": {"skills": {}, "spells": {}, "pool": 10}}
    for change, message in [(ghost, "has no ghosts"), ({"returns.0": 1}, "differ, with no selfishness")]:
        with pytest.raises(InputError, match=f"impossible view: .*{message}"):
            from_view(with_settings(view, change), np.random.default_rng(0))


def test_a_view_does_not_share_its_scenario():
    game = start()
    game.view(0)["scenario"]["scenes"].clear()
    assert game.view(0)["scenario"]["scenes"]


def test_observations_stay_in_bounds_at_the_limits_of_a_scenario():
    extreme = {"ease": 4, "scenes": 6, "narrativium": 5, "injury": True}
    settings = {
        "sessions": 1,
        "scenes_per_session": 120,
        "num_players": 4,
        "starting_narrativium": 20,
        "score": {
            "finale": 1000,
            "million_to_one": 1000,
            "goal": 1000,
            "leftover": 1000,
            "proficient": 0.001,
        },
        "consequences": dict.fromkeys(("setback", "spectacular", "indulgence"), extreme),
        "magic": {"strength": [[extreme] * 4] * 5},
        "care": {"chances": 10},
    }
    batch, rng = (
        BatchEnv("narrative", 64, seed=0, scenario={"base": "default", **settings}),
        np.random.default_rng(0),
    )
    step, largest = batch.reset(), 0
    for _ in range(600):
        step = batch.step((step.action_mask * (1 + rng.random(step.action_mask.shape))).argmax(axis=1))
        largest = np.maximum(largest, np.abs(step.observation).max())
    assert largest == FEATURE_LIMIT
