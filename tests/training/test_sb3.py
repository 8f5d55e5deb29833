"""MaskablePPO runs, and their models as agents."""

import os
import random
import shutil
import signal

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecExtractDictObs, VecNormalize
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from morpork import agents, evaluation, training
from morpork.agents._torch.network import network_table, new_network
from morpork.common import InputError
from morpork.envs._core.rules import make_rules
from morpork.sb3 import make_vec_env
from morpork.training._runs import TrainingError
from morpork.training._sb3 import Sb3Trainer
from support.tables import BOARD_GAME

TINY = {
    "decisions": 256,
    "num_envs": 8,
    "n_steps": 8,
    "batch_size": 32,
    "threads": 1,
    "device": "cpu",
    "network.hidden": [8],
    "monitor.games": 8,
}


def train(out, recipe="sb3-ankh-morpork", resume=False, **changes):
    return training.train(recipe, out, resume=resume, settings=TINY | changes)


def model_of(folder):
    return MaskablePPO.load(folder / "model.zip")


def adam_steps(folder):
    return int(model_of(folder).policy.optimizer.state_dict()["state"][0]["step"])


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sb3") / "run"
    assert train(folder)["finished"]
    return folder


@pytest.fixture
def run(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "run")


def test_a_run_logs_its_losses_and_its_matches(finished_run):
    log = EventAccumulator(str(finished_run / "tensorboard")).Reload()
    assert [event.step for event in log.Scalars("train/value_loss")] == [64, 128, 192, 256]
    rates = [event.value for event in log.Scalars("train/learning_rate")]
    assert rates == pytest.approx([0.001, 0.00075, 0.0005, 0.00025])
    assert [event.step for event in log.Scalars("against_eager/win_rate")] == [256]


def test_the_network_is_as_large_as_our_own(finished_run):
    ours = new_network(
        make_rules("ankh_morpork"), network_table({"hidden": [8], "inputs": 680}, "perceptron")
    )
    sizes = [sum(map(torch.numel, each.parameters())) for each in (ours, model_of(finished_run).policy)]
    assert sizes[0] == sizes[1]


def test_the_saved_model_plays_the_gymnasium_environment(finished_run):
    env = gymnasium.make("morpork/AnkhMorpork-v0", opponents=f"sb3:{finished_run}", illegal="raise", seat=1)
    observation, _ = env.reset(seed=0)
    action, _ = model_of(finished_run).predict(observation, action_masks=env.unwrapped.action_masks())
    assert observation["action_mask"][action]
    env.step(action)


def test_the_narrative_recipe_learns_the_drill(tmp_path):
    changes = {
        "scenario": "drill",
        "opponents": [],
        "monitor.against": [],
        "network.hidden": [32],
        "gae_lambda": 1,
    }
    sizes = {"decisions": 40_960, "num_envs": 256, "batch_size": 256, "learning_rate": 0.005}
    train(tmp_path, "sb3-narrative", **changes, **sizes)
    trained, untrained = (
        evaluation.evaluate(name, game="narrative", scenario="drill", games=10_000)["ci95"]
        for name in (f"sb3:{tmp_path}", "random")
    )
    assert trained[0] > untrained[1]


def test_the_narrative_recipe_runs_as_shipped(tmp_path):
    assert train(tmp_path, "sb3-narrative")["monitor"]["against_heuristic/mean_score"] > 0


def test_ctrl_c_saves_and_resume_goes_on_with_the_optimizer(tmp_path, monkeypatch):
    iterate = Sb3Trainer.iterate

    def interrupted(self):
        os.kill(os.getpid(), signal.SIGINT)
        return iterate(self)

    with monkeypatch.context() as patch:
        patch.setattr(Sb3Trainer, "iterate", interrupted)
        summary = train(tmp_path)
    assert (summary["finished"], summary["decisions"], adam_steps(tmp_path)) == (False, 64, 2)
    summary = train(tmp_path, resume=True)
    assert (summary["finished"], summary["iteration"], adam_steps(tmp_path)) == (True, 4, 8)
    assert model_of(tmp_path).num_timesteps == 256


@pytest.mark.parametrize("how", ["resume", "init"])
def test_resume_and_init_start_from_the_saved_weights(how, run, tmp_path):
    before = model_of(run).policy.parameters_to_vector()
    if how == "resume":
        train(run, resume=True)
    else:
        train(tmp_path / "next", init=f"sb3:{run}", seed=1, learning_rate=1e-12)
    after = model_of(run if how == "resume" else tmp_path / "next").policy.parameters_to_vector()
    assert after == pytest.approx(before, abs=1e-8)


def test_the_same_seed_gives_the_same_weights(finished_run, tmp_path):
    train(tmp_path)
    first, second = (model_of(each).policy.parameters_to_vector() for each in (finished_run, tmp_path))
    assert np.array_equal(first, second)


def test_an_existing_run_is_never_overwritten(run):
    saved = (run / "model.zip").read_bytes()
    with pytest.raises(InputError, match="already holds a run"):
        train(run)
    with pytest.raises(InputError, match="has n_steps = 8, not 16"):
        train(run, resume=True, n_steps=16)
    assert (run / "model.zip").read_bytes() == saved


def test_a_nan_loss_stops_the_run_and_leaves_a_good_model(tmp_path):
    with pytest.raises(TrainingError, match="NaN or infinite"):
        train(tmp_path, learning_rate=1e30)
    assert np.isfinite(model_of(tmp_path).policy.parameters_to_vector()).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"n_step": 4}, "did you mean 'n_steps'"),
        ({"batch_size": 63}, "multiple of batch_size"),
        ({"num_players": [2, 3]}, "one num_players"),
        ({"opponents": []}, "must name `opponents`"),
        ({"opponents": "eagre"}, "did you mean 'eager'"),
        ({"network.inputs": 5000}, "network.inputs is 5000"),
        ({"init": "runs/other"}, "'sb3:PATH'"),
    ],
)
def test_a_wrong_recipe_is_named_and_leaves_no_folder(changes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        train(tmp_path / "run", **changes)
    assert not (tmp_path / "run").exists()


def test_a_bare_path_never_runs_pickle(run, monkeypatch):
    monkeypatch.setattr(MaskablePPO, "load", None)
    for path in (run, str(run / "model.zip")):
        with pytest.raises(InputError, match=f"runs pickle.*'sb3:{path}'"):
            agents.load(path)


def test_a_model_that_is_missing_cut_short_or_for_another_game_is_named(run):
    with pytest.raises(InputError, match="no Stable-Baselines3 model"):
        agents.load(f"sb3:{run}/nothing")
    with pytest.raises(InputError, match="trained on ankh_morpork_v0, and does not fit narrative_v0"):
        agents.load(f"sb3:{run}", "narrative")
    (run / "model.zip").write_bytes((run / "model.zip").read_bytes()[:5000])
    for use in (lambda: agents.load(f"sb3:{run}"), lambda: train(run, resume=True)):
        with pytest.raises(InputError, match="not a whole MaskablePPO model"):
            use()


def test_loading_and_playing_leave_the_global_generators_alone(finished_run):
    step = BOARD_GAME.batch(4).reset()

    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    random.random(), np.random.random(), torch.rand(1)  # away from any freshly seeded state
    before = states()
    agents.load(f"sb3:{finished_run}").act_batch(step.observation, step.action_mask)
    assert states() == before


@pytest.mark.parametrize("policy", ["MlpPolicy", "MultiInputPolicy"])
def test_the_agent_samples_a_users_own_model_as_sb3_would(policy, tmp_path):
    env = make_vec_env("ankh_morpork", 1, "random", seed=0)
    env = VecExtractDictObs(env, "observation") if policy == "MlpPolicy" else env
    model = MaskablePPO(policy, env, n_steps=64, seed=0, policy_kwargs={"net_arch": [8]})
    model.policy.action_net.bias.data.normal_()
    model.save(tmp_path / "mine")
    inputs, masks = env.reset(), env.action_masks()
    distribution = model.policy.get_distribution(model.policy.obs_to_tensor(inputs)[0], masks)
    expected = distribution.distribution.probs[0].detach().numpy()

    observation = inputs if policy == "MlpPolicy" else inputs["observation"]
    agent, draws = agents.load(f"sb3:{tmp_path}/mine", seed=0), 4000
    actions = agent.act_batch(observation.repeat(draws, 0), masks.astype(np.int8).repeat(draws, 0))
    assert masks[0, actions].all()
    assert np.bincount(actions, minlength=len(expected)) / draws == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("game", ["ankh_morpork", "narrative"])
def test_a_model_needs_its_statistics_only_if_its_observations_were_normalised(game, tmp_path):
    for name in ("observations", "rewards"):
        games = make_vec_env(game, num_envs=4, opponents="random", seed=0)
        env = VecNormalize(games, norm_obs=name == "observations", norm_obs_keys=["observation"])
        model = MaskablePPO("MultiInputPolicy", env, n_steps=8, batch_size=32, n_epochs=1, device="cpu")
        model.learn(32).save(tmp_path / name)
    with pytest.raises(ValueError, match=r"trained under VecNormalize.*vecnormalize\.pkl"):
        agents.load(f"sb3:{tmp_path / 'observations'}", game)
    agents.load(f"sb3:{tmp_path / 'rewards'}", game)
