"""One agent in every seat of the board game, watched turn by turn."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morpork.agents import Agent
from morpork.agents.internal import Sitting
from morpork.envs import Game
from morpork.envs.internal import Rules, states_of
from morpork.envs.internal.board_game import ENDINGS, Kind
from morpork.evaluation._arguments import dealing_seed

TRUNCATED = ENDINGS.index("truncated")  # all seats share such a game, which says nothing of who would win it

# Is given the deal, a copy of its game, and the turns that have just ended, counted from 0.
TurnWatcher = Callable[[int, Game, range], None]


class SelfPlay(NamedTuple):
    """A row for each game."""

    dealt: np.ndarray  # each seat's first personality
    shares: np.ndarray  # each seat's share of the win
    ending: np.ndarray


def self_play(agent: Agent, rules: Rules, seed: int, deals: range, watch: TurnWatcher) -> SelfPlay:
    """Plays each deal once. `watch` sees the first decision after a turn's end, if the game goes on."""
    sitting = Sitting(rules, dealing_seed(seed), np.array(deals), [agent])
    begun = states_of(sitting.batch)["turns_begun"]
    while len(sitting.playing):
        before = begun.copy()
        sitting.take(sitting.ask([agent]))
        games, playing = sitting.batch.games(), sitting.playing
        for slot in playing[begun[playing] > before[playing]].tolist():
            watch(deals[slot], games.game(slot), range(before[slot] - 1, begun[slot] - 1))
    is_winner = sitting.returns == sitting.returns.max(axis=1, keepdims=True)
    shares = is_winner / is_winner.sum(axis=1, keepdims=True)
    return SelfPlay(sitting.dealt_personalities, shares, sitting.endings)


def is_turns_start(game: Game) -> bool:
    """Its player is about to choose a first card."""
    state = states_of(game)[0]
    is_play = state["pending"][state["depth"] - 1]["kind"] == Kind.PLAY
    return bool(is_play and state["plays_owed"] == 1 and state["last_card"] < 0)


def turn_starts(agent: Agent, rules: Rules, seed: int, deals: range) -> dict[int, list[Game]]:
    """By deal, the game at the start of each turn but the first."""
    starts: dict[int, list[Game]] = {}

    def watch(deal: int, game: Game, ended: range) -> None:
        if is_turns_start(game):
            starts.setdefault(deal, []).append(game)

    self_play(agent, rules, seed, deals, watch)
    return starts
