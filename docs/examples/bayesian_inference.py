"""Infers seat 1's personality by Bayes' rule, from how likely each one makes its moves.

The likelihoods use the hand that it really holds, as a commentator who sees the cards could.
"""

import numpy as np

from morpork import agents
from morpork.envs import BatchEnv

GAMES, OBSERVER, RIVAL = 200, 0, 1
player = agents.load("champion-1", seed=0)
# Without this card, nobody's personality changes during a game.
batch = BatchEnv("ankh_morpork", GAMES, 3, seed=0, rules={"leave_out": ["Zorgo the Retro-phrenologist"]})
batch.reset()
games, truth = batch.games(), batch.dealt_personalities[:, RIVAL]
likelihood = np.ones((GAMES, len(batch.personality_names)))


def not_ruled_out():
    return agents.beliefs(games, "counting", seat=OBSERVER)[:, RIVAL]


for _ in range(60):
    actions = player.act_batch(games.observe(), games.action_mask)
    is_open = (not_ruled_out() > 0) & (games.to_move == RIVAL)[:, None]
    for personality, name in enumerate(batch.personality_names):
        rows = np.flatnonzero(is_open[:, personality])
        supposed = games[rows]
        supposed.resample(personalities={RIVAL: name})
        likelihood[rows, personality] *= agents.policy(player, supposed)[np.arange(len(rows)), actions[rows]]
    games.step(actions)

prior = not_ruled_out()
posterior = prior * likelihood / (prior * likelihood).sum(1, keepdims=True)
print("chance of the truth, by counting:", prior[np.arange(GAMES), truth].mean())
print("chance of the truth, by Bayes' rule:", posterior[np.arange(GAMES), truth].mean())
