"""The ids by which an agent that remembers tells its games apart."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from morpork.envs._core.contract import MAX_SEATS

_NEW_IDS = itertools.count()  # shared, since one agent may play in several batches at once


class SeatIds:
    """Names each seat of the game in each slot, from its first decision to the game's end."""

    def __init__(self) -> None:
        self._seated: dict[tuple[int, int], tuple[Any, int]] = {}

    def knows(self, agent: Any, slot: int, seat: int) -> bool:
        return self._seated.get((slot, seat), (None,))[0] is agent

    def arguments(self, agent: Any, slots: Iterable[int], seats: Iterable[int]) -> dict[str, np.ndarray]:
        """`ids` and `first` for decisions that the agent is about to make."""
        ids, first = [], []
        for place in zip(slots, seats, strict=True):
            first.append(not self.knows(agent, *place))
            if first[-1]:
                self._seated[place] = agent, next(_NEW_IDS)
            ids.append(self._seated[place][1])
        return {"ids": np.array(ids, np.int64), "first": np.array(first, bool)}

    def end_games(self, slots: Iterable[int] = (0,)) -> None:
        for place in itertools.product(slots, range(MAX_SEATS)):
            agent, seat_id = self._seated.pop(place, (None, 0))
            if hasattr(agent, "forget"):
                agent.forget([seat_id])
