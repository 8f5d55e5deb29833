"""The Stable-Baselines3 path: our VecEnv beside SB3's own, and our trainer beside MaskablePPO."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from morpork import agents
from morpork.agents._loading import as_opponents
from morpork.envs._core.inputs import read_config, validated
from morpork.envs._core.single_seat import SingleSeatEnv
from morpork.evaluation._bench.timing import Comparison, Work, compare, use_cores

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

    from morpork.envs._core.vec_env import SingleSeatVecEnv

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

    from morpork.training._loop import TrainingLoop
    from morpork.training._ranks import Ranks
    from morpork.training._recipe import BaseRecipe, Recipe
    from morpork.training._sb3 import Sb3Recipe, Sb3Trainer
    from morpork.training._trainer import Trainer

    theirs = validated(Sb3Recipe, *read_config("recipe", "sb3-ankh-morpork"))
    rollout = theirs.num_envs * theirs.n_steps
    shared = theirs.model_dump(include={*BaseRecipe.model_fields, "network", "num_envs"} - {"algorithm"})
    ours = Recipe(**shared, rollout=rollout, minibatches=rollout // theirs.batch_size, epochs=theirs.n_epochs)

    def iterations(trainer: TrainingLoop) -> Work:
        def iterate() -> int:
            before = trainer.progress.decisions
            trainer.iterate()
            return trainer.progress.decisions - before

        return iterate

    with tempfile.TemporaryDirectory() as unused:
        place = (Path(unused), torch.device("cpu"), Ranks())
        work, peer = iterations(Trainer(ours, *place)), iterations(Sb3Trainer(theirs, *place))
    return [compare("Trainer against eager", work, "MaskablePPO", peer, rounds, seconds=1.0)]
