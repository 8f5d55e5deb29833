"""The narrative game's PettingZoo environments, for either version of the observation."""

from dataclasses import dataclass
from typing import Any

from pettingzoo import ParallelEnv

from morpork.envs._core.aec import GameEnv
from morpork.envs._core.parallel import ParallelGameEnv


@dataclass(frozen=True)
class Factory:
    environment: str

    def raw_env(
        self,
        scenario: Any = "default",
        num_players: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> GameEnv:
        """The AEC environment, where an illegal action is an InputError. Options: `illegal`, `max_cycles`."""
        return GameEnv(self.environment, render_mode, scenario=scenario, num_players=num_players, **options)

    def env(
        self,
        scenario: Any = "default",
        num_players: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> GameEnv:
        """`raw_env`, but an illegal action forfeits the game. The first to do so is warned of."""
        return self.raw_env(scenario, num_players, render_mode, **{"illegal": "forfeit", **options})

    def parallel_env(
        self,
        scenario: Any = "default",
        num_players: int | None = None,
        render_mode: str | None = None,
        *,
        idle_action: bool = True,
        **options: Any,
    ) -> ParallelEnv:
        """`env` behind the parallel API. Only the action of the agent that must decide counts.

        Each waiting agent has action 0 as its one legal action, which is ignored, since libraries such as
        TorchRL cannot sample from an empty mask. With `idle_action=False`, its mask is empty.
        """
        return ParallelGameEnv(self.env(scenario, num_players, render_mode, **options), idle_action)
