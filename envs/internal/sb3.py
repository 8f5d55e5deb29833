"""The Stable-Baselines3 adapter. Importing this loads PyTorch."""

from morpork.envs._core.vec_env import SingleSeatVecEnv
