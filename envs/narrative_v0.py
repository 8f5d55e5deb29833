"""The narrative challenge as a PettingZoo environment."""

from typing import Any

from pettingzoo import ParallelEnv

from morpork.envs._core.aec import GameEnv
from morpork.envs._core.parallel import ParallelGameEnv

__all__ = ["env", "parallel_env", "raw_env"]


def raw_env(
    scenario: Any = "default", num_players: int | None = None, render_mode: str | None = None, **options: Any
) -> GameEnv:
    """The AEC environment, in which an illegal action is an InputError. Options: `illegal`, `max_cycles`."""
    return GameEnv("narrative", render_mode, scenario=scenario, num_players=num_players, **options)


def env(
    scenario: Any = "default", num_players: int | None = None, render_mode: str | None = None, **options: Any
) -> GameEnv:
    """`raw_env`, but an illegal action forfeits the game. The first to do so is warned of."""
    return raw_env(scenario, num_players, render_mode, **{"illegal": "forfeit", **options})


def parallel_env(
    scenario: Any = "default",
    num_players: int | None = None,
    render_mode: str | None = None,
    *,
    idle_action: bool = True,
    **options: Any,
) -> ParallelEnv:
    """`env` behind the parallel API. Only the action of the agent that must decide counts.

    Each waiting agent has action 0 as its one legal action, which is ignored, since libraries such as TorchRL
    cannot sample from an empty mask. With `idle_action=False`, its mask is empty.
    """
    return ParallelGameEnv(env(scenario, num_players, render_mode, **options), idle_action)
