"""One agent in every seat of the board game, watched turn by turn."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morpork.envs import BatchEnv, Game
from morpork.envs._ankh_morpork.engine.data import LORDS
from morpork.envs._ankh_morpork.vocabulary import PERSONALITIES
from morpork.envs._core.asking import Agent, ask

GAME = "ankh_morpork"
POOLED_LORDS = "The three Lords"
# By personality. The three Lords share a goal.
GOAL_NAMES = [POOLED_LORDS if LORDS >> number & 1 else name for number, name in enumerate(PERSONALITIES)]

# Is given the deal, its game (valid during the call), and the turns that have just ended, counted from 0.
Watcher = Callable[[int, Game, range], None]


class Tables(NamedTuple):
    """A row for each game."""

    dealt: np.ndarray  # each seat's first personality
    shares: np.ndarray  # each seat's share of the win
    ending: np.ndarray


def self_play(agent: Agent, players: int, seed: int, deals: range, watch: Watcher) -> Tables:
    """Plays each deal once. `watch` sees the first decision after a turn's end, if the game goes on."""
    batch = BatchEnv(GAME, len(deals), players, threads=1)
    step = batch.reset(seed, deals=np.array(deals))
    playing, begun = np.arange(len(deals)), batch._states["turns_begun"]
    dealt = batch._states["personality"][:, :players].copy()
    rewards, ending = np.zeros(dealt.shape), np.zeros(len(deals), np.int64)
    while len(playing):
        before = begun.copy()
        step = batch.step(ask(agent, batch, step, playing), playing)
        rewards[step.done], ending[step.done] = step.rewards[step.done], step.ending[step.done]
        playing = playing[~step.done[playing]]
        for slot in playing[begun[playing] > before[playing]].tolist():
            watch(deals[slot], batch._game(slot), range(before[slot] - 1, begun[slot] - 1))
    is_winner = rewards == rewards.max(axis=1, keepdims=True)
    return Tables(dealt, is_winner / is_winner.sum(axis=1, keepdims=True), ending)
