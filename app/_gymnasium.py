"""The entry points of the Gymnasium ids, which turn names into agents."""

from typing import Any

from morpork.agents.internal import as_opponents
from morpork.envs.internal.gymnasium import SingleSeatEnv


class NamedOpponentsEnv(SingleSeatEnv):
    """`opponents` is an agent or anything that `agents.load` takes, or a list of these."""

    def __init__(self, game: str, opponents: Any = "heuristic", **options: Any) -> None:
        super().__init__(game, as_opponents(opponents, game), **options)
