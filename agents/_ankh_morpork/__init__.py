"""The board game's scripted players."""

from collections.abc import Callable

from morpork.agents._ankh_morpork.bluffer import BlufferAgent
from morpork.agents._ankh_morpork.eager import EagerAgent
from morpork.agents._ankh_morpork.heuristic import HeuristicAgent
from morpork.envs.internal import Agent

AGENTS: dict[str, Callable[..., Agent]] = {
    "eager": EagerAgent,
    "heuristic": HeuristicAgent,
    "bluffer": BlufferAgent,
}
