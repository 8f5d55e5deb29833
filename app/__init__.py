"""Reinforcement-learning environments and AI players for two Discworld games.

Importing the package registers the environment ids. It loads no PyTorch and compiles nothing.
"""

from typing import TYPE_CHECKING

import gymnasium
import pettingzoo

if TYPE_CHECKING:
    from morpork.common import InputError, MorporkError

__all__ = ["InputError", "MorporkError"]

for _game, _title, _version in (
    ("ankh_morpork", "AnkhMorpork", "v0"),
    ("narrative", "Narrative", "v0"),
    ("narrative", "Narrative", "v1"),
):
    _id = f"{_game}_{_version}"
    gymnasium.register(
        f"morpork/{_title}-{_version}",
        "morpork._gymnasium:NamedOpponentsEnv",
        kwargs={"game": _id.removesuffix("_v0")},
    )
    pettingzoo.register("aec", f"morpork/{_game}-{_version}", f"morpork.envs.{_id}:env")
    pettingzoo.register("parallel", f"morpork/{_game}-{_version}", f"morpork.envs.{_id}:parallel_env")


def __getattr__(name: str) -> type[Exception]:
    """The errors are fetched on first use, since their package loads pydantic."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from morpork import common

    return getattr(common, name)
