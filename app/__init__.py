"""Reinforcement-learning environments and AI players for two Discworld games.

Importing the package registers the environment ids. It loads no PyTorch and compiles nothing.
"""

import gymnasium
import pettingzoo

for _game, _title in (("ankh_morpork", "AnkhMorpork"), ("narrative", "Narrative")):
    gymnasium.register(f"morpork/{_title}-v0", "morpork._gymnasium:NamedOpponentsEnv", kwargs={"game": _game})
    pettingzoo.register("aec", f"morpork/{_game}-v0", f"morpork.envs.{_game}_v0:env")
    pettingzoo.register("parallel", f"morpork/{_game}-v0", f"morpork.envs.{_game}_v0:parallel_env")
