"""What an agent is to the environments, and how one is asked for its actions in a batch."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from morpork.envs._core.batch import BatchEnv, BatchStep
from morpork.envs._core.game import Game
from morpork.envs._core.inputs import InputError, quoted
from morpork.envs._core.rules import View


@runtime_checkable
class Agent(Protocol):
    """Anything with `act`. An optional `act_batch(observation, action_mask)` is preferred."""

    def act(self, view: View) -> int:
        """Returns the id of one of `view["legal"]`."""


def ask(agent: Agent, batch: BatchEnv, step: BatchStep, slots: np.ndarray) -> np.ndarray:
    """The agent's actions for the seats to move in these slots. It sees copies, and no other slot."""
    act_batch = getattr(agent, "act_batch", None)
    if act_batch is None:
        answer = [agent.act(batch.view(slot)) for slot in slots]
    else:
        answer = act_batch(step.observation.take(slots, 0), step.action_mask.take(slots, 0))
    return _checked(agent, answer, len(slots))


def ask_each(
    agents: Sequence[Agent], whose: np.ndarray, batch: BatchEnv, step: BatchStep, slots: np.ndarray
) -> np.ndarray:
    """An action for each of the slots, from the agent whose place in `agents` is given by `whose`."""
    if len(agents) == 1 and len(slots) and not whose.any():
        return ask(agents[0], batch, step, slots).astype(np.int64)
    actions = np.zeros(len(slots), np.int64)
    for number, agent in enumerate(agents):
        if (theirs := whose == number).any():
            actions[theirs] = ask(agent, batch, step, slots[theirs])
    return actions


def ask_one(agent: Agent, game: Game) -> int:
    """The agent's action for the seat that must decide."""
    act_batch = getattr(agent, "act_batch", None)
    if act_batch is None:
        answer = [agent.act(game.view(game.to_move))]
    else:
        observation, mask = game._observe(game.to_move)
        answer = act_batch(observation[None], mask[None])
    return _checked(agent, answer, 1).item()


def _checked(agent: Agent, answer: Any, count: int) -> np.ndarray:
    actions = np.asarray(answer)
    if actions.shape != (count,) or actions.dtype.kind not in "iu":
        raise InputError(
            f"{type(agent).__name__} must give one action id for each game, not {quoted(answer)}"
        )
    return actions
