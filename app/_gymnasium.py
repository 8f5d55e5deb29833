"""The entry points of the Gymnasium ids, which turn names into agents."""

from typing import Any

from morpork.agents._loading import as_opponents
from morpork.envs._core.single_seat import SingleSeatEnv


class NamedOpponentsEnv(SingleSeatEnv):
    """`opponents` is an agent or anything that `agents.load` takes, or a list of these."""

    def __init__(self, game: str, opponents: Any = "heuristic", **options: Any) -> None:
        super().__init__(game, as_opponents(opponents, game), **options)
