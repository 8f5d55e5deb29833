"""The Ankh-Morpork board game as a PettingZoo environment."""

from typing import Any

from pettingzoo import ParallelEnv
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

from morpork.envs._core.aec import GameEnv

__all__ = ["env", "parallel_env", "raw_env"]


def raw_env(num_players: int = 4, render_mode: str | None = None, **options: Any) -> GameEnv:
    """The AEC environment, in which an illegal action is an InputError. Options: `illegal`, `max_cycles`."""
    return GameEnv("ankh_morpork", render_mode, num_players=num_players, **options)


def env(num_players: int = 4, render_mode: str | None = None, **options: Any) -> GameEnv:
    """`raw_env`, but an illegal action forfeits the game."""
    return raw_env(num_players, render_mode, **{"illegal": "forfeit", **options})


def parallel_env(num_players: int = 4, render_mode: str | None = None, **options: Any) -> ParallelEnv:
    """`env` behind the parallel API. Only the action of the agent whose mask is not empty counts."""
    return turn_based_aec_to_parallel(env(num_players, render_mode, **options))
