"""Players for both games. `load` turns a name into one."""

from morpork.agents._advice import advise, beliefs
from morpork.agents._export import export
from morpork.agents._loading import load, names
from morpork.agents._policy import policy
from morpork.agents._saving import save
from morpork.envs.internal import Agent, describe

__all__ = ["Agent", "advise", "beliefs", "describe", "export", "load", "names", "policy", "save"]
