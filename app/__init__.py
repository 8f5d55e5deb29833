"""Reinforcement-learning environments and AI players for two Discworld games.

Importing the package registers the environment ids. It loads no PyTorch and compiles nothing.
"""

from typing import TYPE_CHECKING

import gymnasium
import pettingzoo

if TYPE_CHECKING:
    from morpork.envs._core.inputs import InputError, MorporkError

__all__ = ["InputError", "MorporkError"]

for _game, _title in (("ankh_morpork", "AnkhMorpork"), ("narrative", "Narrative")):
    gymnasium.register(f"morpork/{_title}-v0", "morpork._gymnasium:NamedOpponentsEnv", kwargs={"game": _game})
    pettingzoo.register("aec", f"morpork/{_game}-v0", f"morpork.envs.{_game}_v0:env")
    pettingzoo.register("parallel", f"morpork/{_game}-v0", f"morpork.envs.{_game}_v0:parallel_env")


def __getattr__(name: str) -> type[Exception]:
    """The errors are fetched on first use, since importing `morpork.envs` loads Numba."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from morpork.envs._core import inputs

    return getattr(inputs, name)
