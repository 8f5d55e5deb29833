"""The narrative challenge as a PettingZoo environment."""

from morpork.envs._narrative.factory import Factory

__all__ = ["env", "parallel_env", "raw_env"]

_FACTORY = Factory("narrative")
env, parallel_env, raw_env = _FACTORY.env, _FACTORY.parallel_env, _FACTORY.raw_env
