"""Saved MaskablePPO models. Importing this loads Stable-Baselines3."""

from morpork.agents._sb3 import Sb3Agent, Trunk, load_model
