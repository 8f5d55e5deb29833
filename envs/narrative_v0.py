"""The narrative challenge as a PettingZoo environment.

Its three functions take a `scenario` first, and are otherwise as those of `ankh_morpork_v0`.
"""

from morpork.envs._narrative_factory import Factory

__all__ = ["env", "parallel_env", "raw_env"]

_FACTORY = Factory("narrative")
env = _FACTORY.env
parallel_env = _FACTORY.parallel_env
raw_env = _FACTORY.raw_env
