import json
import shutil

import numpy as np
import pytest

from morpork import InputError, agents, evaluation, training
from morpork.envs import BatchEnv, layout
from support.networks import Gru, Rising, for_the_mover
from support.runs import TINY, collector_of, train_until_killed, weights


class Counted:
    """It has `act_batch` alone."""

    def __init__(self):
        self.rows = 0

    def act_batch(self, observation, action_mask):
        self.rows += len(action_mask)
        return action_mask.argmax(1)


class Planner:
    """It has `act_games` alone."""

    def __init__(self, game=None, seed=None, last=False):
        self.last = last

    def act_games(self, games):
        mask = games.action_mask
        return mask.shape[1] - 1 - mask[:, ::-1].argmax(1) if self.last else mask.argmax(1)


def test_a_reward_is_added_to_the_games_for_the_seat_that_it_names():
    def for_playing(batch, step):
        return np.eye(batch.num_players)[step.seats] * step.actions[:, None]

    plain, paid = (collector_of(gamma=0, **changes).collect() for changes in ({}, {"reward": for_playing}))
    assert (plain.action == paid.action).all()
    assert np.allclose((paid.target - plain.target)[paid.usable], paid.action[paid.usable], atol=1e-3)


@pytest.mark.parametrize(
    ("reward", "message"),
    [
        (lambda batch, step: np.zeros(batch.num_envs), r"shape \(8, 4\)"),
        (lambda batch, step: None, "not None"),
        (lambda batch, step: step.rewards * np.nan, "NaN"),
        ("support.networks:nothing", "unknown name"),
        (lambda batch, step: batch.step(step.action_mask.argmax(1)).rewards, "must not step"),
        ("math:pi", "must be a function"),
    ],
)
def test_a_reward_that_does_not_fit_is_named(reward, message, tmp_path):
    with pytest.raises(InputError, match=message):
        training.train(TINY, tmp_path, reward=reward)


def test_a_value_that_includes_a_reward_is_no_win_estimate(tmp_path):
    training.train(TINY | {"decisions": 1, "reward": "support.networks:for_the_mover"}, tmp_path / "name")
    training.train(TINY | {"decisions": 1}, tmp_path / "function", reward=for_the_mover)
    assert weights(tmp_path / "name") == weights(tmp_path / "function")
    batch = BatchEnv("ankh_morpork", 1)
    batch.reset()
    assert agents.advise(agents.load(tmp_path / "name"), batch.view(0))["win_estimate"] is None


@pytest.mark.parametrize(
    ("changes", "are_estimates"),
    [
        ({}, [True, True]),
        ({"reward_scale": 0.1}, [False, False]),
        ({"gamma": 0.9}, [False, False]),
        ({"shaping": 1}, [False, True]),
        ({"reward_scale": 0.1, "critic": True}, [True, True]),
    ],
)
def test_nor_is_one_that_is_scaled_discounted_or_still_shaped(changes, are_estimates, tmp_path):
    training.train(TINY | {"rollout": 64, "decisions": 128, "snapshot_every": 64} | changes, tmp_path)
    batch = BatchEnv("ankh_morpork", 1)
    batch.reset()
    halfway_and_last = map(agents.load, sorted((tmp_path / "snapshots").iterdir())[1:])
    estimates = [agents.advise(agent, batch.view(0))["win_estimate"] for agent in halfway_and_last]
    assert [each is not None for each in estimates] == are_estimates


def test_a_pool_is_met_in_proportion_to_its_weights():
    often, seldom = Counted(), Counted()
    collector_of(num_players=4, num_envs=256, rollout=2048, opponents=[(often, 3), (seldom, 1)]).collect()
    assert often.rows / (often.rows + seldom.rows) == pytest.approx(0.75, abs=0.06)


@pytest.mark.parametrize("kind", [Counted, Planner])
def test_one_batched_method_is_enough(kind, tmp_path):
    recipe = TINY | {"decisions": 1}
    training.train(recipe, tmp_path / "run", opponents=[kind()])
    with pytest.raises(InputError, match="give `train` that again"):
        training.train(recipe, tmp_path / "run", resume=True)
    assert training.train(recipe, tmp_path / "run", resume=True, opponents=[kind()])["finished"]
    assert evaluation.evaluate(kind(), "random", games=4)["games"] == 4
    assert evaluation.tournament([kind(), "random"], num_players=2, games=2, slow_games=2, positions=1)
    assert len(evaluation.collect(kind(), tmp_path / "games", 2)) > 0
    batch = BatchEnv("ankh_morpork", 1)
    first_legal = batch.reset().action_mask.argmax()
    assert agents.advise(kind(), batch.view(0))["action"] == first_legal


def test_names_take_settings():
    assert agents.load(f"{__name__}:Planner(last=True)").last is True
    assert agents.load("champion(temperature=1)").temperature == 1
    with pytest.raises(InputError, match="unexpected keyword argument 'lats'"):
        agents.load(f"{__name__}:Planner(lats=True)")
    with pytest.raises(InputError, match="temperature must be"):
        agents.load("champion(temperature=-1)")


def test_snapshots_are_kept_at_their_interval_and_can_be_played_or_started_from(tmp_path):
    training.train(TINY | {"snapshot_every": 2048, "checkpoint_seconds": 3600}, tmp_path / "run")
    snapshots = sorted((tmp_path / "run" / "snapshots").iterdir())
    assert [int(path.stem) for path in snapshots] == [0, 2048, 4096]
    assert snapshots[-1].read_bytes() == (tmp_path / "run" / "weights.safetensors").read_bytes()
    training.train(TINY | {"learning_rate": 1e-30, "decisions": 1}, tmp_path / "next", init=snapshots[1])
    old, new = (agents.load(path).network.layers[0].weight for path in (snapshots[1], tmp_path / "next"))
    assert old.equal(new)


@pytest.mark.parametrize("deleted", [slice(None), slice(1, None)], ids=["all", "the later"])
def test_a_run_resumes_after_snapshots_were_deleted(deleted, tmp_path):
    recipe = TINY | {"rollout": 128, "decisions": 256, "snapshot_every": 128, "opponents": "past_selves"}
    training.train(recipe, tmp_path, network=Gru)
    for path in sorted((tmp_path / "snapshots").iterdir())[deleted]:
        path.unlink()
    assert training.train(recipe, tmp_path, resume=True, settings={"decisions": 512})["iteration"] == 4


def test_a_run_goes_on_while_its_snapshots_are_deleted(tmp_path):
    def tidying(batch, step):
        shutil.rmtree(tmp_path / "snapshots", ignore_errors=True)
        return np.zeros_like(step.rewards)

    recipe = TINY | {"rollout": 128, "decisions": 768, "snapshot_every": 256, "opponents": "past_selves"}
    assert training.train(recipe, tmp_path, network=Gru, reward=tidying)["finished"]


def test_several_rulesets_are_played_and_kept_whole(tmp_path):
    file = tmp_path / "rich.toml"
    file.write_text("starting_money = 20")
    rollout = collector_of(rules=["standard", file]).collect()
    money = rollout.observation[:8, layout("ankh_morpork")["players.0.money"].start] * 32
    assert money.tolist() == [10, 10, 20, 20] * 2
    training.train(TINY | {"decisions": 1}, tmp_path / "run", settings={"rules": file})
    assert (
        json.loads((tmp_path / "run" / "run.json").read_text())["recipe"]["rules"][0]["starting_money"] == 20
    )
    file.write_text("starting_money = 21")
    with pytest.raises(InputError, match="has rules ="):
        training.train(TINY, tmp_path / "run", resume=True)


def test_a_killed_run_with_a_network_a_reward_and_past_selves_resumes_to_the_same_weights(tmp_path):
    recipe = TINY | {"rollout": 256, "decisions": 256 * 24, "snapshot_every": 1024, "past_selves": 2}
    recipe |= {"network": {"dropout": 0.1}}
    parts = {"network": Gru, "reward": Rising, "opponents": ["past_selves", "eager"]}
    training.train(recipe, tmp_path / "whole", **parts, settings={"checkpoint_seconds": 3600})
    folder = tmp_path / "killed"
    train_until_killed(recipe, folder, 10, **parts)
    assert weights(folder) != weights(tmp_path / "whole")
    training.train(recipe, folder, resume=True)  # the run remembers its parts by name
    assert weights(folder) == weights(tmp_path / "whole")
