"""An agent plays the same whatever its caller has done to arrays, to PyTorch or to the process."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

from morpork import InputError, agents
from morpork.envs import BatchEnv
from morpork.sb3 import make_vec_env

BATCHED = [("ankh_morpork", name) for name in ("random", "eager", "heuristic", "champion-1")]
BATCHED += [("narrative", name) for name in ("random", "threshold", "champion")]


@pytest.mark.parametrize(("game", "name"), BATCHED)
def test_any_layout_of_a_batch_plays_alike_and_a_wrong_shape_is_named(game, name):
    step = BatchEnv(game, 8, seed=0).reset()
    seen, mask = step.observation, step.action_mask

    def play(*arrays):
        return agents.load(name, game, seed=0).act_batch(*arrays).tolist()

    wanted = play(seen, mask)
    assert play(seen[::-1].copy()[::-1], np.asfortranarray(mask)) == wanted
    assert play(seen.astype(float), mask.astype(bool)) == wanted
    assert play(seen.tolist(), mask.tolist()) == wanted
    assert play(seen[:0], mask[:0]) == []
    assert all(0 <= action < mask.shape[1] for action in play(seen, mask * 0))
    for wrong in [
        (seen[0], mask[0]),
        (seen, "mask"),
        *[(seen[:3], mask), (seen, mask[:, 1:])] * (name != "random"),
    ]:
        with pytest.raises(InputError):
            play(*wrong)


@pytest.mark.parametrize(("game", "name"), [("ankh_morpork", "champion-1"), ("narrative", "champion")])
def test_autocast_and_the_default_dtype_change_nothing(game, name):
    step = BatchEnv(game, 16, seed=0).reset()

    def chances():
        return agents.load(name, game).probabilities(step.observation, step.action_mask)

    wanted = chances()
    with torch.autocast("cpu", torch.bfloat16):
        assert (chances() == wanted).all()
    torch.set_default_dtype(torch.float64)
    try:
        assert (chances() == wanted).all()
    finally:
        torch.set_default_dtype(torch.float32)


FORKING = """
import multiprocessing, sys, torch
from morpork import evaluation, training

def play(seed):
    return evaluation.evaluate("champion", game="narrative", games=6, seed=seed)["mean_score"]

def train(folder):
    return training.train("drill", folder, settings={"decisions": 1, "threads": 2})["finished"]

torch.set_num_threads(2)
torch.ones(2000, 2000).sum()  # starts the threads that a child lacks
wanted = play(1)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert abs(pool.apply_async(play, [1]).get(120) - wanted) < 0.1
    assert pool.apply_async(train, [sys.argv[1]]).get(120)
"""


def test_a_forked_worker_plays_and_trains_after_its_parent_has_used_threads(tmp_path):
    subprocess.run([sys.executable, "-c", FORKING, tmp_path], check=True)


def test_a_model_trained_under_vec_normalize_is_played_with_its_statistics(tmp_path):
    env = VecNormalize(make_vec_env(num_envs=16, opponents="random", seed=0), norm_obs_keys=["observation"])
    model = MaskablePPO("MultiInputPolicy", env, n_steps=8, batch_size=128, n_epochs=1, seed=0, device="cpu")
    model.learn(128).policy.action_net.weight.data *= 1e6  # so that sampling takes the best action
    model.save(tmp_path / "model.zip")
    with pytest.raises(InputError, match="VecNormalize"):
        agents.load(f"sb3:{tmp_path}")
    env.save(tmp_path / "vecnormalize.pkl")
    step = BatchEnv("ankh_morpork", 200, seed=1).reset()
    seen = env.normalize_obs({"observation": step.observation, "action_mask": step.action_mask})
    wanted = model.predict(seen, action_masks=step.action_mask, deterministic=True)[0]
    played = agents.load(f"sb3:{tmp_path}").act_batch(step.observation, step.action_mask)
    assert (played == wanted).mean() > 0.97
