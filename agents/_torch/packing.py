"""A file of weights from a network that no trainer of ours has seen."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

from morpork.agents._base import RandomAgent
from morpork.agents._torch.fingerprint import Blueprint, Fingerprint, Probe, answers, are_alike
from morpork.agents._torch.network import (
    checked_outputs,
    forward,
    is_users,
    looked_ahead,
    memory_size,
    network_table,
    observation_prefix,
    table_name,
    turns_read,
)
from morpork.agents._torch.weights import WeightsHeader, pack
from morpork.common import InputError, quoted
from morpork.envs import BatchEnv
from morpork.envs.internal import Rules, resampled, tell_rules

_PROBE_ROWS = 16
_PROBE_STEPS = 4  # between one row's moment in its game and the next's


def packed_network(given: Any, rules: Rules, settings: Mapping[str, Any], temperature: float) -> bytes:
    if not isinstance(settings, Mapping):
        raise InputError(f"settings must map the constructor's arguments to values, not {quoted(settings)}")
    network = copy.deepcopy(_unwrapped(given)).cpu().eval()
    name = type(network).__name__
    if not all(weights.isfinite().all() for weights in network.parameters()):
        raise InputError(f"the network {name} has weights that are not finite")
    table = network_table(settings, table_name(type(network)))
    probe = _probe(network, rules) if is_users(table["class"]) else None
    hint = f"Loading builds it as {name}(observation_size, num_actions, **settings)"
    try:
        rebuilt = Blueprint(type(network), rules, table, probe).copy_of(network)
    except (RuntimeError, TypeError) as error:
        problem = " ".join(str(error).split())
        raise InputError(f"{hint}, and with the settings {quoted(settings)} that fails: {problem}") from error
    if probe and not are_alike(answers(rebuilt, probe), answers(network, probe), network):
        raise InputError(
            f"{hint}, and with its weights that gives other outputs. Give `settings` all that its "
            "constructor was given, and keep any other values with `register_buffer`"
        )
    header = WeightsHeader(
        environment=rules.env_id(),
        network=table,
        temperature=temperature,
        value_is_return=False,  # we cannot know what it was trained to predict
        fingerprint=probe and Fingerprint.of(rebuilt, probe),
    )
    return pack(rebuilt.state_dict(), header)


def _unwrapped(network: Any) -> nn.Module:
    """From `torch.compile`, and from the wrappers that share a network among devices."""
    if not isinstance(network, nn.Module):
        raise InputError(f"network must be an instance of torch.nn.Module, not {quoted(network)}")
    if isinstance(network, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return _unwrapped(network.module)
    return _unwrapped(network._orig_mod) if hasattr(network, "_orig_mod") else network


def _probe(network: nn.Module, rules: Rules) -> Probe:
    """From games of random play. It refuses a network whose outputs have the wrong shapes."""
    turns = turns_read(network)
    batch = BatchEnv(rules.env_id(), _PROBE_ROWS, seed=0, threads=1, history=turns)
    step, player = batch.reset(), RandomAgent(0)
    for moment in range(_PROBE_ROWS * _PROBE_STEPS):
        slots = np.arange(moment // _PROBE_STEPS, _PROBE_ROWS)
        step = batch.step(player.act_batch(step.observation[slots], step.action_mask[slots]), slots)
    tell_rules(network, rules)
    with torch.no_grad():
        if hasattr(network, "look_ahead"):
            inputs = {"observation": looked_ahead(network, resampled(batch.games()))}
        else:
            prefix = observation_prefix(network, batch.observation_size)
            inputs = {"observation": step.observation[:, :prefix].copy()}
        if size := memory_size(network):
            inputs["memory"] = np.random.default_rng(0).uniform(-1, 1, (_PROBE_ROWS, size)).astype(np.float32)
        if turns:
            inputs["history"] = batch.history()
        probe = Probe(inputs, rules if hasattr(network, "set_rules") else None, has_critic=False)
        given = probe.tensors()
        try:
            outputs = forward(network, given["observation"], given)
        except (RuntimeError, TypeError) as error:
            raise InputError(
                f"{type(network).__name__}.forward fails on observations of {rules.env_id()}: {error}"
            ) from error
    checked_outputs(network, outputs, _PROBE_ROWS, batch.num_actions)
    return probe
