"""The Ankh-Morpork board game as a PettingZoo environment."""

from typing import Any

from pettingzoo import ParallelEnv

from morpork.envs._core.aec import GameEnv
from morpork.envs._core.parallel import ParallelGameEnv

__all__ = ["env", "parallel_env", "raw_env"]


def raw_env(num_players: int = 4, render_mode: str | None = None, **options: Any) -> GameEnv:
    """The AEC environment. An illegal action is an InputError.

    The options are `rules`, `illegal`, `max_cycles` and `history`. An observation is a dict of `observation`,
    `action_mask` and, if you ask for some turns of it, `history`. A seat that is not acting has an empty
    mask. `infos` are empty until the game ends, and then hold `ending`. `max_cycles=n` truncates a game after
    n steps for each agent. The environment can be deep-copied or pickled in mid-game.
    """
    return GameEnv("ankh_morpork", render_mode, num_players=num_players, **options)


def env(num_players: int = 4, render_mode: str | None = None, **options: Any) -> GameEnv:
    """`raw_env`, but an illegal action forfeits the game. The first to do so is warned of."""
    return raw_env(num_players, render_mode, **{"illegal": "forfeit", **options})


def parallel_env(
    num_players: int = 4, render_mode: str | None = None, *, idle_action: bool = True, **options: Any
) -> ParallelEnv:
    """`env` behind the parallel API. Only the action of the agent that must decide counts.

    Each waiting agent has action 0 as its one legal action, which is ignored, since libraries such as TorchRL
    cannot sample from an empty mask. With `idle_action=False`, its mask is empty.
    """
    return ParallelGameEnv(env(num_players, render_mode, **options), idle_action)
