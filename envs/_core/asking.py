"""What an agent is to the environments, and how one is asked for its actions in a batch."""

from typing import Protocol, runtime_checkable

import numpy as np

from morpork.envs._core.batch import BatchEnv, BatchStep
from morpork.envs._core.inputs import InputError, quoted
from morpork.envs._core.rules import View


@runtime_checkable
class Agent(Protocol):
    """Anything with `act`. An optional `act_batch(observation, action_mask)` is used instead where it exists."""

    def act(self, view: View) -> int:
        """Returns the id of one of `view["legal"]`."""


def ask(agent: Agent, batch: BatchEnv, step: BatchStep, slots: np.ndarray) -> np.ndarray:
    """The agent's actions for the seats that must decide in these slots. It sees copies, and no other slot."""
    act_batch = getattr(agent, "act_batch", None)
    if act_batch is None:
        answer = [agent.act(batch.view(slot)) for slot in slots]
    else:
        answer = act_batch(step.observation[slots], step.action_mask[slots])
    actions = np.asarray(answer)
    if actions.shape != slots.shape or actions.dtype.kind not in "iu":
        raise InputError(f"{type(agent).__name__} must give one action id for each game, not {quoted(answer)}")
    return actions
