"""The narrative challenge as a PettingZoo environment, with an observation that says where the party is."""

from morpork.envs._narrative_factory import Factory

__all__ = ["env", "parallel_env", "raw_env"]

_FACTORY = Factory("narrative_v1")
env = _FACTORY.env
parallel_env = _FACTORY.parallel_env
raw_env = _FACTORY.raw_env
