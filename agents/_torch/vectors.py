"""Test vectors for an exported policy, by which a port can check its observations and its inference."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from morpork.agents._base import RandomAgent
from morpork.agents._torch.neural import NetworkAgent
from morpork.agents._torch.onnx import Policy
from morpork.envs import BatchEnv
from morpork.envs.internal import View, rules_class

VECTORS_VERSION = 1
_GAMES, _DECISIONS_EACH = 6, 200
_EVERY = 150  # decisions, so that the common kinds are also seen late in a game


def _positions(environment: str) -> Iterator[tuple[View, np.ndarray, np.ndarray]]:
    """From random games: the first decision of each kind that comes up, and some more from all stages."""
    is_board_game = rules_class(environment).competitive
    batch = BatchEnv(environment, _GAMES, [2, 3, 4] if is_board_game else None, seed=0, threads=1)
    step, player, kinds = batch.reset(), RandomAgent(0), set()
    for number in range(_DECISIONS_EACH):
        for slot in range(_GAMES):
            view = batch.view(slot)
            kind = view["prompt"]["kind"] if is_board_game else view["phase"]
            if kind not in kinds or number % _EVERY == 0:
                kinds.add(kind)
                yield view, step.observation[slot].copy(), step.action_mask[slot].copy()
        step = batch.step(player.act_batch(step.observation, step.action_mask))


@torch.no_grad()
def vectors_of(agent: NetworkAgent, policy: Policy) -> dict[str, Any]:
    """PyTorch's own outputs. A recurrent policy is given the memory that the vector before left it."""
    vectors, memory = [], [torch.zeros(1, agent.memory_size)] * agent.remembers
    for view, observation, mask in _positions(agent.environment):
        inputs = [torch.from_numpy(observation[None]), torch.from_numpy(mask[None]), *memory]
        outputs = policy(*inputs)
        memory = list(outputs[2:])
        tensors = zip([*policy.inputs, *policy.outputs], [*inputs, *outputs], strict=True)
        vectors.append({"view": view} | {name: tensor[0].tolist() for name, tensor in tensors})
    return {"version": VECTORS_VERSION, "environment": agent.environment, "vectors": vectors}
