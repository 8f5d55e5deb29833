"""Finding positions in seeded play."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from morpork.agents import Agent
from morpork.common import InputError
from morpork.envs import Game
from morpork.envs.internal import Rules, states_of
from morpork.evaluation._board.self_play import turn_starts
from morpork.evaluation._board.tactics.proof import solving_cards

_DEALS_PER_BLOCK = 32
_MAX_BARREN_GAMES = 3000


class Position(NamedTuple):
    deal: int
    game: Game  # at the start of a turn
    cards: list[int]  # each of them does the task


def find_positions(
    task: str, source: Agent, rules: Rules, seed: int, personality: str | None = None
) -> Iterator[Position]:
    """The first position of each game that has one, deal by deal. `personality` is the mover's."""
    latest = 0
    for start in count(0, _DEALS_PER_BLOCK):
        if start - latest > _MAX_BARREN_GAMES:
            raise InputError(f"{_MAX_BARREN_GAMES:,} games of the source gave no position to {task}")
        starts = turn_starts(source, rules, seed, range(start, start + _DEALS_PER_BLOCK))
        for deal in sorted(starts):
            for game in starts[deal]:
                held = rules.personalities[states_of(game)["personality"][0, game.to_move]]
                if personality in (None, held) and (cards := solving_cards(task, game)):
                    latest = deal
                    yield Position(deal, game, cards)
                    break
