"""Stable-Baselines3 in ten lines. This trains for seconds; beating `eager` takes about a million steps."""

from sb3_contrib import MaskablePPO

from morpork.evaluation import evaluate
from morpork.sb3 import make_vec_env

env = make_vec_env("ankh_morpork", num_envs=256, opponents="eager", num_players=4)
model = MaskablePPO("MultiInputPolicy", env, 1e-3, n_steps=32, batch_size=1024, n_epochs=1, gamma=1.0, seed=0)
model.learn(total_timesteps=16_384)
model.save("model.zip")
print("win rate:", evaluate("sb3:model.zip", "eager", num_players=4, games=100)["win_rate"])
