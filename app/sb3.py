"""Both games for Stable-Baselines3. Importing this module loads PyTorch."""

from typing import Any

from morpork.agents._loading import as_opponents
from morpork.envs._core.vec_env import SingleSeatVecEnv

__all__ = ["make_vec_env"]


def make_vec_env(
    game: str = "ankh_morpork", num_envs: int = 256, opponents: Any = "heuristic", **options: Any
) -> SingleSeatVecEnv:
    """A `VecEnv` of one seat in each of `num_envs` games, which are stepped together in compiled code.

    `opponents` is an agent or anything that `agents.load` takes, or a list of these. Options: `seat`,
    `personality`, `seed`, `illegal`, `threads`, and the game's own (`num_players`, `scenario`).
    """
    return SingleSeatVecEnv(game, num_envs, as_opponents(opponents, game), **options)
