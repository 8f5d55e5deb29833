"""The Stable-Baselines3 path: our VecEnv beside SB3's own, and our trainer beside MaskablePPO."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from morpork import agents
from morpork.agents.internal import as_opponents
from morpork.envs.internal.gymnasium import SingleSeatEnv
from morpork.evaluation._bench.timing import Comparison, Work, compare, use_cores
from morpork.evaluation._bench.trainer import iterations

_NUM_ENVS = 1024
_OPPONENTS = {"ankh_morpork": "eager", "narrative": "heuristic"}  # as in the shipped recipes


def _random_steps(env: Any, game: str) -> Work:
    """Asks for the masks as MaskablePPO does. Only the learner's decisions count."""
    from sb3_contrib.common.maskable.utils import get_action_masks

    player: Any = agents.load("random", game, seed=0)
    env.seed(0)
    observation = env.reset()

    def step_once() -> int:
        nonlocal observation
        observation = env.step(player.act_batch(observation["observation"], get_action_masks(env)))[0]
        return env.num_envs

    return step_once


def vec_env(rounds: int) -> list[Comparison]:
    """On one core. The peer's environments have none of the wrappers that `gymnasium.make` adds."""
    use_cores(1)
    from stable_baselines3.common.vec_env import DummyVecEnv

    from morpork.envs.internal.sb3 import SingleSeatVecEnv

    comparisons = []
    for game, name in _OPPONENTS.items():
        opponents = as_opponents(name, game)
        ours = _random_steps(SingleSeatVecEnv(game, _NUM_ENVS, opponents, threads=1), game)
        peer = _random_steps(DummyVecEnv([partial(SingleSeatEnv, game, opponents)] * _NUM_ENVS), game)
        comparisons.append(compare(f"VecEnv {game}", ours, "DummyVecEnv", peer, rounds, seconds=1.0))
    return comparisons


def beside_maskable_ppo(rounds: int) -> list[Comparison]:
    """Both learn one seat against `eager`, with equal networks, games, rollouts, minibatches and epochs."""
    import torch

    from morpork.training.internal import BaseRecipe, Ranks, Recipe, load_recipe, new_trainer

    theirs = load_recipe("sb3-ankh-morpork")
    rollout = theirs.num_envs * theirs.n_steps
    shared = theirs.model_dump(include={*BaseRecipe.model_fields, "network", "num_envs"} - {"algorithm"})
    ours = Recipe(**shared, rollout=rollout, minibatches=rollout // theirs.batch_size, epochs=theirs.n_epochs)

    with tempfile.TemporaryDirectory() as unused:
        place = (Path(unused), torch.device("cpu"), Ranks())
        work, peer = (iterations(new_trainer(recipe, *place)) for recipe in (ours, theirs))
    return [compare("Trainer against eager", work, "MaskablePPO", peer, rounds, seconds=1.0)]
