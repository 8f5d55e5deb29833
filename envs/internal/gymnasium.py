"""The Gymnasium adapter."""

from morpork.envs._core.single_seat import SingleSeatEnv
