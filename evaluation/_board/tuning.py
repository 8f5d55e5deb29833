"""Training for a measurement, by the algorithm that fits the weights to start from."""

import os
import sys
from pathlib import Path
from typing import Any, Literal

from morpork import agents, training
from morpork.agents.internal import FROZEN_CHAMPIONS, was_the_champion, was_weakened
from morpork.agents.internal.champion import Champion, Search
from morpork.agents.internal.networks import NetworkAgent
from morpork.common import InputError, user_path
from morpork.training.internal import MANIFEST_FILE, holds_run, load_recipe

Purpose = Literal["tuning", "exploiter"]  # each is a shipped recipe of td

# Trained weights need gentler steps than fresh ones, or they lose more than they learn.
_TD_FROM_WEIGHTS = {"learning_rate": 0.001, "final_learning_rate": 0.0002}
_PPO = {"version": 1, "algorithm": "critic_ppo", "learning_rate": 0.001}
_PPO_FOR: dict[Purpose, dict[str, Any]] = {
    "tuning": {"num_envs": 512, "rollout": 16_384, "minibatches": 6, "entropy": 0.02, "final_entropy": 0.012},
    "exploiter": {
        "decisions": 10**12,
        "num_envs": 2048,
        "rollout": 32_768,
        "minibatches": 12,
        "entropy": 0.025,
        "final_entropy": 0.01,
        "temperature": 0,  # frozen opponents cannot punish a predictable learner
    },
}


def can_be_tuned(agent: agents.Agent) -> bool:
    """Not a search, since its run would play without searching."""
    return isinstance(agent, Champion | NetworkAgent) and not isinstance(agent, Search)


def train_for(
    purpose: Purpose,
    folder: Path,
    init: str | os.PathLike[str] | None,
    settings: dict[str, Any],
    resume: bool,
    workers: int,
) -> dict[str, Any]:
    """By td on the workers, or by PPO on one from weights of PPO. A stored run goes on as it began."""
    recipe: Any = purpose
    if resume:
        recipe = folder / MANIFEST_FILE
    elif init is not None:
        source = agents.load(init)
        if isinstance(source, Champion):
            settings = _TD_FROM_WEIGHTS | settings
        elif isinstance(source, NetworkAgent):
            recipe = _PPO | _PPO_FOR[purpose] | _network_settings(source)
        else:
            raise InputError(f"init must be a champion or a run, and {init} is neither")
    workers = workers if load_recipe(recipe).algorithm == "td" else 1  # PPO's batch would grow with them
    return training.train(recipe, folder, resume=resume, init=init, settings=settings, workers=workers)


def _network_settings(source: NetworkAgent) -> dict[str, Any]:
    table = source.header.network
    has_critic = table["critic"] if table["class"] == "perceptron" else hasattr(source.network, "seat_values")
    # Without a critic a decision is judged only at the seat's next one, which needs a longer view.
    return {"network": table} | ({} if has_critic else {"critic": False, "gae_lambda": 0.9})


def meant_in_run(folder: Path, key: Literal["opponents", "init"], name: Any) -> Any:
    """The frozen champion that a stored run has there, if `name` meant that one when the run began."""
    if not (isinstance(name, str) and (was_the_champion(name) or (key == "init" and was_weakened(name)))):
        return name
    if not holds_run(user_path(folder)):
        return name
    recipe = load_recipe(folder / MANIFEST_FILE)
    stored = recipe.init if key == "init" else next(iter(recipe.opponents), None)
    if recipe.algorithm == "td" or not (stored and FROZEN_CHAMPIONS.knows(stored.partition("(")[0])):
        return name
    print(f"morpork: the run in {folder} began with {stored}, and goes on with it.", file=sys.stderr)
    return stored
