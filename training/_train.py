"""Starting or resuming a run, whatever its algorithm."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch

from morpork import agents
from morpork.agents.internal.networks import plain_torch
from morpork.common import (
    MAX_WORKERS,
    InputError,
    MorporkError,
    check_claimable,
    claimed,
    cores_at_hand,
    has_several_ranks,
    user_path,
    whole_number,
)
from morpork.training._local_ranks import on_local_ranks
from morpork.training._loop import TrainingLoop
from morpork.training._narrative import settled
from morpork.training._ppo.trainer import Trainer
from morpork.training._ranks import Ranks, choose_device, joined_ranks
from morpork.training._recipe import BaseRecipe, Recipe, Sb3Recipe, TdRecipe
from morpork.training._runs import (
    MANIFEST_FILE,
    Manifest,
    TrainingError,
    check_same_run,
    read_manifest,
    write_manifest,
)
from morpork.training._setup import RecipeSource, as_settings, by_name, load_recipe, typed_game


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
    workers: int | None = 1,
) -> dict[str, Any]:
    """Trains into the run folder `out`, and returns a summary.

    `recipe` is a shipped name, a path, a mapping, or the run.json of a stored run. `settings` replaces its
    values, by dotted keys. `init` names weights to start from. `network` is a class, and `reward` a function
    of the batch and its step. `opponents` is a list of agents, names and (agent, weight) pairs.

    `workers` is how many cores to train on, and None takes those at hand. For PPO each is a process with a
    rollout of its own. That changes the batch, so there None means one.

    Ctrl-C saves the run and returns, with `finished` false in the summary.
    """
    folder = user_path(out)
    manifest = read_manifest(folder) if resume else None
    given = as_settings(settings, init=init, network=network, reward=reward, opponents=opponents)
    settings = {**(manifest.settings if manifest else {}), **given}
    # A run's own manifest has its settings in it, and a file that one of them names may have changed since.
    applied = given if _is_manifest_of(folder, recipe) else settings
    try:
        chosen = settled(load_recipe(recipe, applied), typed_game(recipe, applied), manifest)
    except InputError:
        if manifest:
            _check_recipe_still_fits(recipe, folder, manifest)
        raise
    if manifest:
        check_same_run(folder, manifest, chosen)
    else:
        check_claimable(folder, resumed_from=MANIFEST_FILE)
    workers = _checked_workers(chosen, workers)
    for name in chosen.monitor.against:  # a wrong name should fail now, not at the first match
        agents.load(name, chosen.game)

    job = partial(_train_as_rank, chosen, folder, resume, by_name(settings, {}))
    if isinstance(chosen, Recipe) and workers > 1:
        return on_local_ranks(partial(job, 1), workers)
    return job(workers)


def _is_manifest_of(folder: Path, recipe: RecipeSource) -> bool:
    is_path = isinstance(recipe, str | os.PathLike)
    return is_path and os.path.realpath(user_path(str(recipe))) == os.path.realpath(folder / MANIFEST_FILE)


def _check_recipe_still_fits(recipe: RecipeSource, folder: Path, manifest: Manifest) -> None:
    """Tells a recipe that is gone, or no longer takes the run's settings, from a mistake in new settings."""
    if isinstance(recipe, str | os.PathLike) and Path(recipe).name == MANIFEST_FILE:
        return
    try:
        load_recipe(recipe, manifest.settings)
    except InputError as error:
        raise InputError(
            f"{error}. To resume the run in {folder} as it began, give its {MANIFEST_FILE} as the recipe"
        ) from None


def _checked_workers(recipe: BaseRecipe, workers: int | None) -> int:
    if workers is None:
        return 1 if isinstance(recipe, Recipe | Sb3Recipe) else cores_at_hand()
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    if workers > 1 and isinstance(recipe, Sb3Recipe):
        raise InputError(f"maskable_ppo trains in one process, so workers must be 1, not {workers}")
    if workers > 1 and isinstance(recipe, Recipe) and has_several_ranks():
        raise InputError(
            f"under torchrun each rank is one of PPO's workers, so workers must be 1, not {workers}"
        )
    return workers


def _train_as_rank(
    chosen: BaseRecipe,
    folder: Path,
    resume: bool,
    settings: Mapping[str, Any],
    workers: int,
    store: Path | None = None,
) -> dict[str, Any]:
    device = choose_device(chosen.device)
    threads = chosen.threads or torch.get_num_threads()
    with ExitStack() as stack:
        ranks = stack.enter_context(joined_ranks(device, store))
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        for context in (plain_torch(threads), torch.inference_mode(False), _explaining_failures(chosen)):
            stack.enter_context(context)
        claim = claimed(folder, resumed_from=MANIFEST_FILE, resume=resume)
        if ranks.is_first and resume:
            stack.enter_context(claim)  # before the checkpoint is read, so that it stays the last
        trainer = new_trainer(chosen, folder, device, ranks, workers)
        if ranks.is_first:
            if not resume:
                stack.enter_context(claim)  # only now, so that a wrong recipe leaves no folder
            write_manifest(folder, chosen, settings)
        return trainer.run()


def new_trainer(
    recipe: Any, folder: Path, device: torch.device, ranks: Ranks, workers: int = 1
) -> TrainingLoop:
    """`workers` is this rank's count of threads that play, for an algorithm that has them."""
    if isinstance(recipe, Recipe):
        return Trainer(recipe, folder, device, ranks)
    if isinstance(recipe, TdRecipe):
        from morpork.training._td.trainer import TdTrainer  # loads the board game

        return TdTrainer(recipe, folder, device, ranks, workers)
    from morpork.training._sb3 import Sb3Trainer  # Stable-Baselines3 is slow to import

    return Sb3Trainer(recipe, folder, device, ranks)


@contextmanager
def _explaining_failures(recipe: BaseRecipe) -> Iterator[None]:
    """Running out of memory is no bug, and needs no traceback."""
    advice = "Lower `rollout` or `num_envs`, raise `minibatches`, or use a smaller network"
    if isinstance(recipe, TdRecipe):
        advice = "Lower `games`, `reuse` or `replay_games`"
    try:
        yield
    except (MemoryError, torch.OutOfMemoryError) as error:
        raise TrainingError(f"out of memory ({error}). {advice}") from error
    except RuntimeError as error:
        # On a CPU, PyTorch says so with a plain RuntimeError. A user's own code keeps its traceback.
        if isinstance(error, MorporkError) or recipe.runs_users_code():
            raise
        raise TrainingError(f"training failed: {' '.join(str(error).split())}") from error
