"""The board game's scripted players."""

from collections.abc import Callable

from morpork.agents._scripted.bluffer import BlufferAgent
from morpork.agents._scripted.eager import EagerAgent
from morpork.agents._scripted.heuristic import HeuristicAgent
from morpork.envs.internal import Agent

AGENTS: dict[str, Callable[..., Agent]] = {
    "eager": EagerAgent,
    "heuristic": HeuristicAgent,
    "bluffer": BlufferAgent,
}
