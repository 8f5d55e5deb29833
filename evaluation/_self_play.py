"""One agent in every seat of the board game, watched turn by turn."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from morpork.agents import Agent
from morpork.envs import BatchEnv, Game
from morpork.envs.internal import Rules, ask, keep_pasts, reset_to, states_of
from morpork.envs.internal.board_game import ENDINGS, LORDS, PERSONALITIES
from morpork.evaluation._arguments import dealing_seed
from morpork.evaluation._setting import BOARD_GAME

TRUNCATED = ENDINGS.index("truncated")  # all seats share such a game, which says nothing of who would win it
POOLED_LORDS = "The three Lords"
# By personality. The three Lords share a goal.
GOAL_NAMES = [POOLED_LORDS if LORDS >> number & 1 else name for number, name in enumerate(PERSONALITIES)]

# Is given the deal, a copy of its game, and the turns that have just ended, counted from 0.
Watcher = Callable[[int, Game, range], None]


class SelfPlay(NamedTuple):
    """A row for each game."""

    dealt: np.ndarray  # each seat's first personality
    shares: np.ndarray  # each seat's share of the win
    ending: np.ndarray


def self_play(agent: Agent, rules: Rules, seed: int, deals: range, watch: Watcher) -> SelfPlay:
    """Plays each deal once. `watch` sees the first decision after a turn's end, if the game goes on."""
    batch = BatchEnv(BOARD_GAME, len(deals), threads=1, copy=False, **rules.options())
    keep_pasts(batch, [agent])
    step = reset_to(batch, dealing_seed(seed), np.array(deals))
    playing, begun = np.arange(len(deals)), states_of(batch)["turns_begun"]
    dealt = batch.dealt_personalities
    rewards, ending = np.zeros(dealt.shape), np.zeros(len(deals), np.int64)
    while len(playing):
        before = begun.copy()
        step = batch.step(ask(agent, batch, step, playing), playing)
        rewards[step.done], ending[step.done] = step.rewards[step.done], step.ending[step.done]
        playing = playing[~step.done[playing]]
        games = batch.games()
        for slot in playing[begun[playing] > before[playing]].tolist():
            watch(deals[slot], games.game(slot), range(before[slot] - 1, begun[slot] - 1))
    is_winner = rewards == rewards.max(axis=1, keepdims=True)
    return SelfPlay(dealt, is_winner / is_winner.sum(axis=1, keepdims=True), ending)


def by_personality(dealt: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The name of each that was dealt, and of the three Lords pooled, with where it was."""
    for number in np.unique(dealt).tolist():
        yield PERSONALITIES[number], dealt == number
    if (is_lord := np.array(GOAL_NAMES)[dealt] == POOLED_LORDS).any():
        yield POOLED_LORDS, is_lord


def goal_name(game: Game, seat: int) -> str:
    return GOAL_NAMES[states_of(game)["personality"][0, seat]]
