"""`narrative_v1`: the same game, with an observation that says where the party is."""

import json
import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test

from morpork import agents, evaluation, training
from morpork.envs import BatchEnv, layout, new_game
from support.narrative_play import play
from support.narrative_reference import heist

BLOCKS = layout("narrative_v1")
V0_SIZE, V1_SIZE = 210, 287
# Two doors that look alike. Only the first has anything behind it to keep a point for.
DOORS = {
    "order": "written",
    "sheets": [{"attributes": {"wits": 4}, "vices": ["tea"]}],
    "track_length": 0,
    "auditor": {"improbable": ["city"]},
    "scenes": [
        {"name": "fork", "attributes": ["wits"], "on_success": "left", "on_failure": "right"},
        {"name": "left", "attributes": ["wits"], "on_success": "gold", "on_failure": "gold"},
        {"name": "right", "attributes": ["wits"], "on_success": "dust", "on_failure": "dust"},
        {"name": "gold", "attributes": ["wits"], "worth": 9, "on_success": "end", "on_failure": "end"},
        {"name": "dust", "attributes": ["wits"], "worth": 0},
    ],
}


class NotesWidths:
    def __init__(self, environment=None):
        self.environment, self.widths = environment, set()

    def act_batch(self, observation, action_mask):
        self.widths.add(observation.shape[1])
        return action_mask.argmax(axis=1)


def test_it_tells_apart_two_scenes_that_v0_cannot():
    def seen(game):
        return [
            play(new_game(game, scenario=DOORS), "roll with wits", roll).observe(0)
            for roll in ("regular", "failure")
        ]

    assert np.array_equal(*seen("narrative"))
    assert [each[BLOCKS["scene"]].nonzero()[0].tolist() for each in seen("narrative_v1")] == [[1], [2]]


def test_it_is_v0_with_more_at_the_end():
    given = heist(2, million_to_one_cost=2, million_to_one_fails_on=3, refresh=1, cap=8, shared_pool=True)
    old, new = (BatchEnv(game, 16, seed=0, scenario=given) for game in ("narrative", "narrative_v1"))
    before, after, player = old.reset(), new.reset(), agents.load("random", "narrative_v1", 0)
    for _ in range(40):
        assert np.array_equal(before.observation, after.observation[:, :V0_SIZE])
        assert np.array_equal(before.rewards, after.rewards)
        assert np.array_equal(np.c_[after.observation, old.state()[:, V0_SIZE:]], new.state())
        assert np.array_equal(after.observation[:, BLOCKS["seat"]].argmax(axis=1), after.to_move)
        assert np.allclose(after.observation[:, BLOCKS["economy"]], [2 / 4, 0.7, 1 / 4, 1 / 4, 8 / 16, 1, 1])
        assert np.array_equal(
            *(after.observation[:, column] for column in (BLOCKS["finale"].start, V0_SIZE + 4))
        )
        actions = player.act_batch(after.observation, after.action_mask)
        before, after = old.step(actions), new.step(actions)


def test_the_libraries_take_it():
    api_test(pettingzoo.make("aec", "morpork/narrative-v1", scenario="clock"), 50)
    env = gymnasium.make("morpork/Narrative-v1", scenario="clock", opponents="champion")
    assert env.reset(seed=0)[0]["observation"].shape == (V1_SIZE,)
    assert len(pickle.loads(pickle.dumps(new_game("narrative_v1"))).observe(0)) == V1_SIZE


@pytest.mark.parametrize(
    ("game", "environment", "width"),
    [
        ("narrative", None, V0_SIZE),
        ("narrative_v1", None, V1_SIZE),
        ("narrative", "narrative_v1", V1_SIZE),
        ("narrative_v1", "narrative_v0", V0_SIZE),
    ],
)
def test_an_agent_is_shown_the_version_that_it_names(game, environment, width):
    agent = NotesWidths(environment)
    evaluation.evaluate(agent, game=game, scenario=DOORS, games=4)
    assert agent.widths == {width}


RECIPE = {"game": "narrative", "scenario": "clock", "decisions": 256, "num_envs": 8, "threads": 1}
SB3_RECIPE = RECIPE | {"algorithm": "maskable_ppo", "n_steps": 32, "batch_size": 256, "opponents": "hoarder"}
RECIPE |= {"rollout": 256, "network": {"hidden": [8]}}


def test_a_run_keeps_its_version_and_its_scenario(tmp_path):
    def manifest(run="old"):
        return json.loads((tmp_path / run / "run.json").read_text(encoding="utf-8"))

    # As such a recipe trained while the book's base approved no skill, and "narrative" was always v0.
    file, text = tmp_path / "doors.toml", 'base = "book"\norder = "written"\n'
    scenes = '[[scenes]]\nname = "door"\nattributes = ["wits"]\ndomain = "locks"\n'
    file.write_text(
        text + "auditor.common = []\nconsequences.mark_tracks = true\n" + scenes, encoding="utf-8"
    )
    settings = {"scenario": str(file), "scenario.scenes.door.worth": 3}
    training.train(RECIPE | {"game": "narrative_v0"}, tmp_path / "old", settings=settings)
    scenario = manifest()["recipe"]["scenario"]
    assert scenario["scenes"][0]["worth"] == 3
    file.write_text(text + scenes, encoding="utf-8")
    training.train(RECIPE, tmp_path / "old", resume=True)
    file.unlink()
    training.train(tmp_path / "old" / "run.json", tmp_path / "old", resume=True)
    assert (manifest()["environment"], manifest()["recipe"]["scenario"]) == ("narrative_v0", scenario)
    training.train(RECIPE, tmp_path / "child", init=tmp_path / "old")
    assert manifest("child")["environment"] == "narrative_v0"


def test_a_model_of_stable_baselines_is_shown_its_version(tmp_path):
    training.train(SB3_RECIPE, tmp_path)
    assert agents.load(f"sb3:{tmp_path}", "narrative").environment == "narrative_v1"


def test_a_network_trained_on_it_plays_wherever_the_game_is_played(tmp_path):
    training.train(RECIPE, tmp_path)
    agent = agents.load(f"{tmp_path}(temperature=0)", "narrative")
    assert agent.environment == "narrative_v1"  # since the adventure is written
    game = new_game("narrative_v1", scenario="clock")
    mask = np.isin(np.arange(124), game.legal_actions())[None]
    (chosen,) = agent.act_batch(game.observe(0)[None], mask)
    assert agent.act(game.view(0)) == agents.advise(agent, game.view(0))["action"] == chosen
    old, new = (
        evaluation.evaluate(agent, game=name, scenario="clock", games=200)
        for name in ("narrative", "narrative_v1")
    )
    assert old["mean_score"] == new["mean_score"]
    exact = evaluation.solve("clock", agents=agent)["agents"][0]["value"]
    assert abs(exact - old["mean_score"]) < np.ptp(old["ci95"]) + 1e-6
    assert evaluation.advise("clock", agent=agent, max_states=1, playouts=4)["method"] == "playouts"
