"""The narrative challenge as a PettingZoo environment."""

from typing import Any

from pettingzoo import ParallelEnv
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

from morpork.envs._core.aec import GameEnv

__all__ = ["env", "parallel_env", "raw_env"]


def raw_env(
    scenario: Any = "default", num_players: int | None = None, render_mode: str | None = None, **options: Any
) -> GameEnv:
    """The AEC environment, in which an illegal action is an InputError. Options: `illegal`, `max_cycles`."""
    return GameEnv("narrative", render_mode, scenario=scenario, num_players=num_players, **options)


def env(
    scenario: Any = "default", num_players: int | None = None, render_mode: str | None = None, **options: Any
) -> GameEnv:
    """`raw_env`, but an illegal action forfeits the game."""
    return raw_env(scenario, num_players, render_mode, **{"illegal": "forfeit", **options})


def parallel_env(
    scenario: Any = "default", num_players: int | None = None, render_mode: str | None = None, **options: Any
) -> ParallelEnv:
    """`env` behind the parallel API. Only the action of the agent whose mask is not empty counts."""
    return turn_based_aec_to_parallel(env(scenario, num_players, render_mode, **options))
