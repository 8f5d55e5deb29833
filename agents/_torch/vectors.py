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


def _positions(environment: str, turns: int) -> Iterator[tuple[View, dict[str, np.ndarray]]]:
    """From random games: the first decision of each kind that comes up, and some more from all stages."""
    is_board_game = rules_class(environment).competitive
    batch = BatchEnv(
        environment, _GAMES, [2, 3, 4] if is_board_game else None, seed=0, threads=1, history=turns
    )
    step, player, kinds = batch.reset(), RandomAgent(0), set()
    for number in range(_DECISIONS_EACH):
        for slot in range(_GAMES):
            view = batch.view(slot)
            kind = view["prompt"]["kind"] if is_board_game else view["phase"]
            if kind not in kinds or number % _EVERY == 0:
                kinds.add(kind)
                seen = {"observation": step.observation, "action_mask": step.action_mask}
                seen |= {"history": batch.history()} if turns else {}
                yield view, {name: rows[[slot]] for name, rows in seen.items()}
        step = batch.step(player.act_batch(step.observation, step.action_mask))


@torch.no_grad()
def vectors_of(agent: NetworkAgent, policy: Policy) -> dict[str, Any]:
    """PyTorch's own outputs. A recurrent policy is given the memory that the vector before left it."""
    vectors, memory = [], {"memory": torch.zeros(1, agent.memory_size)} if agent.remembers else {}
    for view, seen in _positions(agent.environment, agent.history_turns):
        inputs = {name: torch.from_numpy(each) for name, each in seen.items()} | memory
        outputs = dict(zip(policy.outputs, policy(**inputs), strict=True))
        memory = {"memory": outputs["next_memory"]} if memory else {}
        vectors.append({"view": view} | {name: each[0].tolist() for name, each in (inputs | outputs).items()})
    return {"version": VECTORS_VERSION, "environment": agent.environment, "vectors": vectors}
