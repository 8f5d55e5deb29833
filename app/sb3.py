"""Both games for Stable-Baselines3. Importing this module loads PyTorch."""

from typing import Any

from morpork.agents.internal import as_opponents
from morpork.envs.internal.sb3 import SingleSeatVecEnv

__all__ = ["make_vec_env"]


def make_vec_env(
    game: str = "ankh_morpork", num_envs: int = 256, opponents: Any = "heuristic", **options: Any
) -> SingleSeatVecEnv:
    """A `VecEnv` of one seat in each of `num_envs` games, which are stepped together in compiled code.

    `opponents` is an agent or anything that `agents.load` takes, or a list of these. Options: `seat`,
    `personality`, `seed`, `illegal`, `threads`, `history`, and the game's own (`num_players`, `scenario`).

    It plays the same games as the Gymnasium environment, but an illegal action raises by default, and infos
    are filled only where a game ends. It gains most with hundreds of games and opponents that have
    `act_batch`. "MultiInputPolicy" feeds the mask to the network too; for "MlpPolicy", wrap it in
    `VecExtractDictObs(env, "observation")`. For episode statistics, wrap it in `VecMonitor`.
    """
    return SingleSeatVecEnv(game, num_envs, as_opponents(opponents, game), **options)
