"""Starting or resuming a run, whatever its algorithm."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch

from morpork import agents
from morpork.agents.internal.networks import plain_torch
from morpork.common import MorporkError, user_path
from morpork.envs.internal.compiled import start_threads
from morpork.training._loop import TrainingLoop
from morpork.training._ppo.trainer import Trainer
from morpork.training._ranks import Ranks, choose_device, joined_ranks
from morpork.training._recipe import BaseRecipe, Recipe
from morpork.training._runs import (
    TrainingError,
    check_same_run,
    check_unused,
    claimed,
    read_manifest,
    write_manifest,
)
from morpork.training._setup import RecipeSource, as_settings, by_name, load_recipe


def train(
    recipe: RecipeSource,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    init: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    network: type[torch.nn.Module] | str | None = None,
    reward: Any = None,
    opponents: Any = None,
) -> dict[str, Any]:
    """Trains into the run folder `out`, and returns a summary.

    `recipe` is a shipped name, a path, a mapping, or the run.json of a stored run. `settings` replaces its
    values, by dotted keys. `init` names weights to start from. `network` is a class, and `reward` a function
    of the batch and its step. `opponents` is a list of agents, names and (agent, weight) pairs.

    Ctrl-C saves the run and returns, with `finished` false in the summary.
    """
    folder = user_path(out)
    manifest = read_manifest(folder) if resume else None
    settings = {**(manifest.settings if manifest else {}), **(settings or {})}
    settings = as_settings(settings, init=init, network=network, reward=reward, opponents=opponents)
    chosen = load_recipe(recipe, settings)
    if manifest:
        check_same_run(folder, manifest, chosen)
    else:
        check_unused(folder)
    for name in chosen.monitor.against:  # a wrong name should fail now, not at the first match
        agents.load(name, chosen.game)

    device = choose_device(chosen.device)
    threads = chosen.threads or torch.get_num_threads()
    with ExitStack() as stack:
        ranks = stack.enter_context(joined_ranks(device))
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        start_threads()  # now, since that resets PyTorch's count to all cores
        for context in (plain_torch(threads), torch.inference_mode(False), _explaining_failures(chosen)):
            stack.enter_context(context)
        if ranks.is_first and resume:
            stack.enter_context(claimed(folder))  # before the checkpoint is read, so that it stays the last
        trainer = new_trainer(chosen, folder, device, ranks)
        if ranks.is_first:
            if not resume:
                stack.enter_context(claimed(folder))
                check_unused(folder)  # another process may have started here since the first check
            write_manifest(folder, chosen, by_name(settings, {}))
        return trainer.run()


def new_trainer(recipe: Any, folder: Path, device: torch.device, ranks: Ranks) -> TrainingLoop:
    if isinstance(recipe, Recipe):
        return Trainer(recipe, folder, device, ranks)
    from morpork.training._sb3 import Sb3Trainer  # Stable-Baselines3 is slow to import

    return Sb3Trainer(recipe, folder, device, ranks)


@contextmanager
def _explaining_failures(recipe: BaseRecipe) -> Iterator[None]:
    """Running out of memory is no bug, and needs no traceback."""
    advice = "Lower `rollout` or `num_envs`, raise `minibatches`, or use a smaller network"
    try:
        yield
    except (MemoryError, torch.OutOfMemoryError) as error:
        raise TrainingError(f"out of memory ({error}). {advice}") from error
    except RuntimeError as error:
        # On a CPU, PyTorch says so with a plain RuntimeError. A user's own code keeps its traceback.
        if isinstance(error, MorporkError) or recipe.runs_users_code():
            raise
        raise TrainingError(f"training failed: {' '.join(str(error).split())}") from error
