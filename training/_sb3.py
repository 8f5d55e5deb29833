"""MaskablePPO from sb3-contrib, in the same kind of run as our own PPO."""

import io
import math
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from morpork.agents.internal import SB3_MODEL_FILE, SB3_PREFIX, as_opponents
from morpork.agents.internal.sb3 import Sb3Agent, Trunk, load_model
from morpork.common import InputError, user_path, validated
from morpork.envs.internal.sb3 import SingleSeatVecEnv
from morpork.training._checkpoints import Progress
from morpork.training._loop import TrainingLoop, annealed
from morpork.training._ranks import Ranks
from morpork.training._recipe import Sb3Recipe
from morpork.training._runs import save_file

_PASSED_ON = {
    *("n_steps", "batch_size", "n_epochs", "gamma", "gae_lambda"),
    *("clip_range", "ent_coef", "vf_coef", "max_grad_norm"),
}


class _ScaledRewards(VecEnvWrapper):
    """The value and the policy share a trunk, so scores in the tens would drown the policy's gradient."""

    def __init__(self, env: VecEnv, scale: float) -> None:
        super().__init__(env)
        self._scale = scale

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, rewards * self._scale, dones, infos


def _new_model(recipe: Sb3Recipe, device: torch.device, iteration: int) -> MaskablePPO:
    (rules,) = recipe.tables()
    if rules.num_players > 1 and not recipe.opponents:
        raise InputError("maskable_ppo plays one seat, so the recipe must name `opponents` for the others")
    opponents = [recipe.given(name) for name in recipe.opponents]
    env = SingleSeatVecEnv(
        recipe.game,
        recipe.num_envs,
        as_opponents(opponents or "random", recipe.game),  # a party of one never asks them
        personality=recipe.personality,
        threads=recipe.threads,
        **rules.options(),
    )
    model = MaskablePPO(
        "MultiInputPolicy",
        _ScaledRewards(env, recipe.reward_scale),
        policy_kwargs={
            "features_extractor_class": Trunk,
            "features_extractor_kwargs": recipe.network.model_dump(),
            "net_arch": [],
        },
        # With the iteration in it, a resumed run does not play its first deals again.
        seed=int(np.random.SeedSequence([recipe.seed, iteration]).generate_state(1)[0]),
        device=device,
        **recipe.model_dump(include=_PASSED_ON),
    )
    model.set_logger(Logger(None, []))  # it only collects; the run's monitor writes
    return model


def _copy_policy(source: MaskablePPO, model: MaskablePPO, name: object) -> None:
    try:
        model.policy.load_state_dict(source.policy.state_dict())
    except RuntimeError:
        raise InputError(f"the recipe's network must be that of {name}: {source.policy_kwargs}") from None


def _refuse_unless_finite(_layer: Any, _inputs: Any, logits: torch.Tensor) -> None:
    """PyTorch's distributions would refuse them too, but with an error like any other."""
    if not logits.isfinite().all():
        raise FloatingPointError


class Sb3Trainer(TrainingLoop):
    """The model's file is the checkpoint."""

    _recipe: Sb3Recipe

    def __init__(self, recipe: Sb3Recipe, folder: Path, device: torch.device, ranks: Ranks) -> None:
        if ranks.size > 1:
            raise InputError("maskable_ppo runs in one process; under torchrun, use a ppo recipe")
        super().__init__(recipe, folder, ranks)
        path = folder / SB3_MODEL_FILE
        saved = load_model(path, recipe.game) if path.exists() else None
        if saved:
            self.progress = validated(Progress, getattr(saved, "morpork", None), str(path))
        self.model = _new_model(recipe, device, self.progress.iteration)
        self.model.num_timesteps = self.progress.decisions
        if saved:
            _copy_policy(saved, self.model, path)
            self.model.policy.optimizer.load_state_dict(saved.policy.optimizer.state_dict())
        elif recipe.init is not None:
            if not recipe.init.startswith(SB3_PREFIX):
                raise InputError(
                    f"maskable_ppo starts only from a model named as '{SB3_PREFIX}PATH' (loading it runs "
                    f"pickle), not from {recipe.init!r}"
                )
            source = load_model(user_path(recipe.init.removeprefix(SB3_PREFIX)), recipe.game)
            _copy_policy(source, self.model, recipe.init)

    def iterate(self) -> dict[str, float]:
        started, recipe = time.perf_counter(), self._recipe
        rate = annealed(recipe.learning_rate, recipe.final_learning_rate, self._fraction_done())
        self.model.lr_schedule = ConstantSchedule(rate)
        decisions = recipe.num_envs * recipe.n_steps
        is_sound = self._learn(decisions)
        metrics = {tag: float(value) for tag, value in self.model.logger.name_to_value.items()}
        is_sound = is_sound and math.isfinite(metrics["train/loss"])
        is_sound = is_sound and all(weights.isfinite().all() for weights in self.model.policy.parameters())
        seconds = time.perf_counter() - started
        self._count_iteration(decisions, seconds, is_sound)
        return metrics | {"speed/decisions_per_second": decisions / seconds}

    def _learn(self, decisions: int) -> bool:
        """False if the logits stopped being finite."""
        try:
            with self.model.policy.action_net.register_forward_hook(_refuse_unless_finite):
                self.model.learn(decisions, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        except FloatingPointError:
            return False
        return True

    def _agent(self) -> Sb3Agent:
        return Sb3Agent(self.model, self._recipe.game, seed=0)

    def _save(self) -> None:
        vars(self.model)["morpork"] = self.progress.model_dump(
            exclude={"checksum"}
        )  # SB3 saves every attribute
        content = io.BytesIO()
        self.model.save(content, exclude=["_last_obs", "_last_episode_starts"])
        save_file(self._folder / SB3_MODEL_FILE, content.getvalue())
