"""The narrative drill in OpenSpiel, with OpenSpiel's own random bot and its own game loop."""

import numpy as np
import pyspiel
from open_spiel.python.algorithms.evaluate_bots import evaluate_bots
from open_spiel.python.bots.uniform_random import UniformRandomBot

import morpork.envs.openspiel  # noqa: F401 (registers both games)

game = pyspiel.load_game("morpork_narrative(scenario=drill)")  # or "morpork_ankh_morpork(players=2)"
rng = np.random.RandomState(0)
bots = [UniformRandomBot(seat, rng) for seat in range(game.num_players())]
scores = [evaluate_bots(game.new_initial_state(), bots, rng)[0] for _ in range(200)]
print(f"mean score: {np.mean(scores):.2f}")
