"""Games that agents play through, one on each deal. Every measurement plays its games so."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from morpork.envs import BatchEnv, GameBatch
from morpork.envs.internal import Agent, BadAnswers, Rules, ask_each, keep_pasts, reset_to


class Sitting:
    """A game is known by its slot. It is played by `take(ask(agents))`, for as long as any is `playing`.

    It keeps the logs and the history that its `readers` read. `options` are those of a `BatchEnv`.
    """

    def __init__(
        self, rules: Rules, seed: int, deals: np.ndarray, readers: Sequence[Any] = (), **options: Any
    ) -> None:
        # The agents are the slow part, and their threads would contend with the batch's.
        self.batch = BatchEnv(rules.env_id(), len(deals), threads=1, copy=False, **rules.options(), **options)
        keep_pasts(self.batch, readers)
        self.step = reset_to(self.batch, seed, deals)
        self.deals, self.playing = deals, np.arange(len(deals))
        self.endings = np.zeros(len(deals), np.int64)
        # These three have a column for each seat.
        self.returns = np.zeros(self.step.rewards.shape)
        self.dealt_personalities = self.batch.dealt_personalities
        self.final_personalities = np.zeros(self.returns.shape, np.int64)

    @property
    def to_move(self) -> np.ndarray:
        """In the games that are `playing`, as are the arguments and the results of the methods."""
        return self.step.to_move[self.playing]

    def ask(
        self, agents: Sequence[Agent], whose: np.ndarray | None = None, bad: BadAnswers | None = None
    ) -> np.ndarray:
        """Each game's action, from the agent at the place `whose`, or by default from the first."""
        whose = np.zeros_like(self.playing) if whose is None else whose
        return ask_each(agents, whose, self.batch, self.step, self.playing, bad)

    def preview(self, actions: np.ndarray) -> GameBatch:
        """Copies, after the actions. Only so can a game's end be seen: a batch restarts it at once."""
        copies = self.batch.games()[self.playing]
        copies.step(actions)
        return copies

    def take(self, actions: np.ndarray) -> None:
        step = self.step = self.batch.step(actions, self.playing)
        self.returns += step.rewards
        if step.done.any():
            self.endings[step.done] = step.ending[step.done]
            self.final_personalities[step.done] = step.personalities[step.done]
            self.playing = self.playing[~step.done[self.playing]]


Watcher = Callable[[Sitting, np.ndarray], None]  # is given the actions that are about to be taken
