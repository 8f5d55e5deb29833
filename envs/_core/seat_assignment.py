"""Who sits where when one seat learns and agents play the rest. Shared by the Gymnasium and SB3 adapters."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from morpork.common import InputError, quoted, whole_number
from morpork.envs._core.agent_protocol import Agent, is_agent
from morpork.envs._core.rules import Rules

# An agent, or a function that builds one from a seed.
Opponent: TypeAlias = Agent | Callable[[int], Agent]

LEARNER = -1
# Offered when a game ended before the learner's first decision, so that the next step can pay its reward.
PLACEHOLDER_ACTION = 0


class SeatAssignment:
    def __init__(
        self, rules: Rules, opponents: Sequence[Opponent], seat: int | None, personality: str | None
    ) -> None:
        if not opponents:
            raise InputError("opponents must be an agent or a list of at least one")
        if personality is not None and not rules.personalities:
            raise InputError(f"the {rules.name} game has no personalities, so not {quoted(personality)}")
        self._players = rules.num_players
        self._seat = None if seat is None else whole_number("seat", seat, 0, self._players - 1)
        self._personality = personality
        rules.opening(self.personalities(0))  # a wrong name fails now, and not at the first reset
        self._opponents: list[Any] = list(opponents)
        self.agents: list[Agent] = []
        self.reseed(np.random.default_rng())

    def reseed(self, rng: np.random.Generator) -> None:
        """Makes the opponents' play follow from `rng`. An agent object needs a `reseed` method for that."""
        self.agents = []
        seeds = rng.integers(2**32, size=len(self._opponents)).tolist()
        for opponent, seed in zip(self._opponents, seeds, strict=True):
            agent = opponent if is_agent(opponent) else opponent(seed)
            if agent is opponent and hasattr(agent, "reseed"):
                agent.reseed(seed)
            self.agents.append(agent)

    def personalities(self, seat: int) -> list[str | None] | None:
        """What to fix for a game in which the learner has this seat."""
        if self._personality is None:
            return None
        return [self._personality if other == seat else None for other in range(self._players)]

    def draw_seats(self, rng: np.random.Generator, games: int) -> np.ndarray:
        return rng.integers(self._players, size=games) if self._seat is None else np.full(games, self._seat)

    def draw_tables(self, rng: np.random.Generator, seats: np.ndarray) -> np.ndarray:
        """For each game and seat, LEARNER or an index into `agents`. None repeats until all are seated."""
        others = self._players - 1
        order = rng.random((len(seats), len(self.agents))).argsort()
        clockwise = np.full((len(seats), self._players), LEARNER)
        clockwise[:, 1:] = order[:, np.arange(others) % len(self.agents)]
        return np.take_along_axis(clockwise, (np.arange(self._players) - seats[:, None]) % self._players, 1)
