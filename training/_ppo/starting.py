"""The network that a run starts with, and what a user's class must satisfy to be trained."""

import json

import numpy as np
import torch
from torch import nn

from morpork import agents
from morpork.agents.internal.networks import (
    Blueprint,
    Fingerprint,
    NetworkAgent,
    Probe,
    answers,
    are_alike,
    is_function_of_each_row,
    is_users,
    network_class,
)
from morpork.common import InputError
from morpork.training._ppo.collector import Collector
from morpork.training._recipe import Recipe

_PROBE_ROWS = 16
_PROBE_GAMES = {"num_envs": 4, "rollout": 512, "opponents": (), "reward": None, "mixed_precision": False}


def blueprint_of(recipe: Recipe) -> Blueprint:
    name = recipe.network["class"]
    blueprint = Blueprint(network_class(recipe.given(name)), recipe.tables()[0], recipe.network, None)
    return blueprint._replace(probe=_probe(recipe, blueprint.built())) if is_users(name) else blueprint


def _probe(recipe: Recipe, network: nn.Module) -> Probe:
    """From a short rollout at the recipe's first table."""
    table = {"num_players": recipe.num_players[:1], "rules": recipe.rules[:1]}
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        rollout = Collector(recipe.model_copy(update=_PROBE_GAMES | table), network).collect()._asdict()
    rows = np.linspace(0, len(rollout["action"]) - 1, _PROBE_ROWS).astype(int)
    names = [
        name for name in ("observation", "memory", "history", "hidden_state") if rollout[name] is not None
    ]
    rules = recipe.tables()[0] if hasattr(network, "set_rules") else None
    return Probe({name: rollout[name][rows] for name in names}, rules, recipe.critic)


def starting_network(blueprint: Blueprint, seed: int, device: torch.device) -> nn.Module:
    network, name = blueprint.built(seed, device), blueprint.table["class"]
    if not any(each.requires_grad for each in network.parameters()):
        raise InputError(f"the network {name} has no parameters to train")
    if unused := [
        key for key, each in network.state_dict(keep_vars=True).items() if nn.parameter.is_lazy(each)
    ]:
        raise InputError(f"the network {name} has a lazy layer that no pass reaches: {unused[0]}")
    return network


def check_trainable(blueprint: Blueprint, seed: int) -> None:
    """Refuses a class whose policy would not be the same in the rollout, in the update and once loaded."""
    name, probe = blueprint.table["class"], blueprint.probe
    if probe is None:
        return
    network, generator = blueprint.built(seed), torch.Generator().manual_seed(0)
    for weights in network.parameters():
        if weights.requires_grad and not weights.any():  # a layer of zeros would hide all that precedes it
            weights.detach().normal_(0, 0.1, generator=generator)
    if not is_function_of_each_row(network, probe):
        raise InputError(
            f"in eval mode the network {name} gives a row other outputs when it is asked again alone, so "
            "PPO cannot compare the policy with the one that played. Draw random numbers, use the batch's "
            "statistics and update buffers only if `self.training`, and do not change the inputs in place"
        )
    if not are_alike(answers(blueprint.copy_of(network), probe), answers(network, probe), network):
        raise InputError(
            f"the network {name} depends on random values that are not in its `state_dict`, so its run "
            "would not play as it was trained. Keep them with `register_buffer`"
        )


def start_from(init: str, network: nn.Module, blueprint: Blueprint, game: str) -> None:
    """Gives it the weights of `init`, whose class may have another name but must compute the same."""
    source = agents.load(init, game)
    if not isinstance(source, NetworkAgent):
        raise InputError(f"init must name weights, and {init!r} has none")
    refusal = f"the recipe's network must be that of {init}, which is {json.dumps(source.header.network)}"
    try:
        network.load_state_dict(source.network.state_dict())
    except RuntimeError:
        raise InputError(refusal) from None
    fingerprint = source.header.fingerprint
    if fingerprint is None and blueprint.probe:
        fingerprint = Fingerprint.of(source.network, blueprint.probe._replace(has_critic=False))
    if fingerprint and not fingerprint.fits(blueprint.copy_of(network), source.header.environment):
        raise InputError(f"{refusal}. With those weights, {blueprint.table['class']} gives other outputs")
