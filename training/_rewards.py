"""A user's reward, which training adds to the game's."""

from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np

from morpork.agents.internal import imported
from morpork.common import InputError, quoted
from morpork.envs import BatchEnv, BatchStep
from morpork.training._recipe import NetworkRecipe


class TrainingStep(BatchStep):
    """What a reward is given: a step, and the decisions that led to it."""

    seats: np.ndarray
    actions: np.ndarray


class ExtraReward:
    def __init__(self, recipe: NetworkRecipe, name: str) -> None:
        self._name = name
        given = recipe.given(name)
        found = imported(given, "reward") if isinstance(given, str) else given
        self._function = found() if isinstance(found, type) else found
        if not callable(self._function):
            raise InputError(f"the reward {name} must be a function of (batch, step)")

    def __call__(
        self, batch: BatchEnv, step: BatchStep, seats: np.ndarray, actions: np.ndarray
    ) -> np.ndarray:
        told = TrainingStep(*step)
        vars(told).update(vars(step), seats=seats, actions=actions)
        vars(batch).update(step=self._refuse, reset=self._refuse)  # the trainer would lose track of its games
        try:
            answer = self._function(batch, told)
        finally:
            del vars(batch)["step"], vars(batch)["reset"]
        extra = np.asarray(answer)
        if extra.shape != step.rewards.shape or extra.dtype.kind not in "biuf":
            raise InputError(
                f"the reward {self._name} must give numbers of shape {step.rewards.shape}, one for each game "
                f"and seat, not {f'{extra.dtype} of shape {extra.shape}' if extra.ndim else quoted(answer)}"
            )
        if not np.isfinite(extra).all():
            raise InputError(f"the reward {self._name} gave a number that is NaN or infinite")
        return extra.astype(np.float32)

    def _refuse(self, *_arguments: Any, **_keywords: Any) -> NoReturn:
        raise InputError(f"the reward {self._name} must not step or reset the batch; use `batch.games()`")

    def state_dict(self) -> dict[str, np.ndarray]:
        state: Any = getattr(self._function, "state_dict", dict)()
        return {name: np.array(values) for name, values in state.items()}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        if state:
            self._function.load_state_dict(dict(state))
