"""Starting or resuming a run, whatever its algorithm."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import numba
import torch

from morpork import agents
from morpork.envs._core.inputs import user_path, validated, with_settings
from morpork.training._ranks import choose_device, joined_ranks
from morpork.training._recipe import CriticRecipe, Recipe, RecipeSource, algorithm_of, read_recipe
from morpork.training._runs import check_same_run, check_unused, claimed, read_manifest, write_manifest
from morpork.training._trainer import Trainer


def _classes(algorithm: str) -> tuple[Any, Any]:
    if algorithm == "ppo":
        return Recipe, Trainer
    if algorithm == "critic_ppo":
        return CriticRecipe, Trainer
    from morpork.training._sb3 import Sb3Recipe, Sb3Trainer  # Stable-Baselines3 is slow to import

    return Sb3Recipe, Sb3Trainer


def train(
    recipe: RecipeSource,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    init: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Trains into the run folder `out`, and returns a summary.

    `recipe` is a shipped name, a path or a mapping. `settings` replaces its values, by dotted keys. `init`
    names weights to start from. Ctrl-C saves the run and returns, with `finished` false in the summary.
    """
    folder = user_path(out)
    manifest = read_manifest(folder) if resume else None
    settings = {**(manifest.settings if manifest else {}), **(settings or {})}
    if init is not None:
        settings["init"] = os.fspath(init)
    data, source = read_recipe(recipe)
    data = with_settings(data, settings)
    recipe_class, trainer_class = _classes(algorithm_of(data))
    chosen = validated(recipe_class, data, source)
    # The scenario itself is kept, so that a change to its file cannot change a run unnoticed.
    chosen = chosen.model_copy(update={"scenario": chosen.tables()[0].options().get("scenario")})
    if manifest:
        check_same_run(folder, manifest, chosen)
    else:
        check_unused(folder)
    for name in chosen.monitor.against:  # a wrong name should fail now, not at the first match
        agents.load(name, chosen.game)

    device = choose_device(chosen.device)
    with ExitStack() as stack:
        ranks = stack.enter_context(joined_ranks(device))
        usual_threads = torch.get_num_threads()
        stack.callback(torch.set_num_threads, usual_threads)
        numba.get_num_threads()  # starts Numba's pool now, since that resets PyTorch's count to all cores
        torch.set_num_threads(chosen.threads or usual_threads)
        trainer = trainer_class(chosen, folder, device, ranks)
        if ranks.is_first:
            stack.enter_context(claimed(folder))
            if not resume:
                check_unused(folder)  # another process may have started here since the first check
            write_manifest(folder, chosen, settings)
        return trainer.run()
