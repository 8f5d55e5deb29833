"""The board as the deciding seat knows it, in a record that the engine's own board functions can work on.

The deciding seat is seat 0. Whatever is read is clamped, so no observation leads out of bounds.
"""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

from morpork.agents._scripted.heuristic.weights import NUM_GOALS, WEIGHTS, Goal
from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.board_engine import NONE, SETUP, STATE, STEP, judge_control, push
from morpork.envs.internal.board_game import (
    MAX_MINIONS,
    NUM_AREAS,
    NUM_CARDS,
    NUM_DECISION_KINDS,
    NUM_EVENTS,
    NUM_GREEN,
    NUM_OWNERS,
    NUM_PERSONALITIES,
    PER_DECK_CARD,
    PER_DOLLAR,
    PER_PIECE,
    Kind,
    Symbol,
)
from morpork.envs.internal.compiled import record, rule

Board: TypeAlias = Any
Mind: TypeAlias = Any
Observation: TypeAlias = Any

ME = 0
_MOST = 500  # above any count that an observation can show, and too small to overflow
_MAX_PENDING = 4  # a `build` still to come, a second placement, and a lifted minion leave one to spare
_GOAL_OF = np.array([Goal.OCCUPY, *[Goal.CONTROL] * 3, Goal.TROUBLE, Goal.WEALTH, Goal.DECK])

_ENGINE_FIELDS = (
    "num_players", "turn", "deck", "past_events",
    "minions", "building", "trouble", "retired", "presence", "on_board", "estates", "control", "lead",
    "money", "loans", "penalties", "hand", "hand_size",
    "spent_powers", "depth", "num_options", "options",
)  # fmt: skip

BOARD = record(
    **{name: STATE[name] for name in _ENGINE_FIELDS},
    current=(STEP, (1,)),
    pending=(STEP, (_MAX_PENDING,)),
    credit=np.float64,  # what the pieces do not show: the cards parted with, and the odds of a gamble
)


class Slot(IntEnum):
    """A board for each level of looking ahead, since compiled rules cannot allocate."""

    NOW = 0
    PLAN = 1
    OTHER_PLAN = 2
    SYMBOL = 3
    BEFORE_OPTION = 4
    AFTER_OPTION = 5
    GAMBLE = 6


# All that one decision works with. There is one for each number of players.
MIND = record(
    weights=(WEIGHTS.dtype, (1,)),
    setup=(SETUP, (1,)),
    # Worked out from the setup.
    ready_money=np.int64,  # enough for any building
    plays_on=(np.int8, NUM_CARDS),  # another card may be played after this one
    above_average=(np.float64, (NUM_CARDS, WEIGHTS["keep"].shape[1])),  # in each of `card_values.Trait`
    goal=np.int64,
    progress=np.float64,  # towards the goal, where 1 is met
    card=np.int64,  # the one in play or just played, or NONE
    belief=(np.float64, (MAX_SEATS, NUM_GOALS)),  # the chance that each seat has each goal
    no_vimes=np.float64,  # the chance that points decide when the deck runs out
    alarm=np.float64,  # how near the rivals are to a win
    boards=(BOARD, (len(Slot),)),
)


@rule
def fork(mind: Mind, slot: int, board: Board) -> Board:
    mind.boards[slot] = board
    return mind.boards[slot]


@rule
def _read_count(value: Any, unit: Any, most: int) -> int:
    count = value / unit
    return int(min(count, most)) if count > 0 else 0


@rule
def _first_flag(flags: np.ndarray, size: int, default: int) -> int:
    for index in range(size):
        if flags[index] > 0:
            return index
    return default


@rule
def _read_areas(seen: Observation, board: Board) -> None:
    board.trouble = board.retired = 0
    for owner in range(NUM_OWNERS):
        board.presence[owner] = board.on_board[owner] = 0
    for seat in range(MAX_SEATS):
        board.estates[seat] = board.control[seat] = 0
    for area in range(NUM_AREAS):
        board.trouble |= (seen.areas.trouble[area] > 0) << area
        board.retired |= (seen.areas.retired[area] > 0) << area
        for owner in range(NUM_OWNERS):
            count = _read_count(seen.areas.minions[owner, area], PER_PIECE, MAX_MINIONS)
            board.minions[area, owner] = count
            board.on_board[owner] += count
            board.presence[owner] |= (count > 0) << area
        builder = _first_flag(seen.areas.building[:, area], MAX_SEATS, NONE)
        board.building[area] = builder
        if builder != NONE:
            board.estates[builder] |= 1 << area
        judge_control(board, area)


@rule
def players_seated(seen: Observation) -> int:
    return 2 + (seen.players[2].seated > 0) + (seen.players[3].seated > 0)


@rule
def _read_players(seen: Observation, board: Board) -> None:
    board.num_players = players_seated(seen)
    board.turn = ME
    for seat in range(MAX_SEATS):
        player = seen.players[seat]
        if player.active > 0 and seat < board.num_players:
            board.turn = seat
        board.money[seat] = _read_count(player.money, PER_DOLLAR, _MOST)
        board.hand_size[seat] = _read_count(player.hand_size, PER_PIECE, _MOST)
        board.loans[seat] = _read_count(player.loans, np.float32(1), _MOST)
        board.penalties[seat] = _read_count(player.penalties, np.float32(1), _MOST)


@rule
def flip_card(board: Board, card: int) -> None:
    """Puts a card among those known to be in my hand, or takes it out."""
    colour = int(card >= NUM_GREEN)
    board.hand[ME, colour] ^= 1 << (card - colour * NUM_GREEN)


@rule
def _read_cards(seen: Observation, board: Board, mind: Mind) -> None:
    board.deck = _read_count(seen.deck, PER_DECK_CARD, NUM_CARDS)
    board.hand[ME, 0] = board.hand[ME, 1] = 0
    mind.card = NONE
    for card in range(NUM_CARDS):
        if seen.hand[card] > 0:
            flip_card(board, card)
        elif seen.hand[card] < 0:
            mind.card = card
    board.past_events = 0
    for event in range(NUM_EVENTS):
        board.past_events |= (seen.past_events[event] > 0) << event


@rule
def _read_step(seen: Observation, board: Board) -> None:
    board.depth = 0
    kind = _first_flag(seen.step, NUM_DECISION_KINDS, Kind.PLAY.value)
    if board.turn == ME and seen.symbols_left[Symbol.BUILD.value] > 0:
        # What comes before a `build` can make or spoil its site, so the two are weighed together.
        push(board, Kind.BUILD, ME).opens_symbol = 1
    step = push(board, kind, ME)
    step.number = _read_count(seen.step_number, PER_PIECE, _MOST)
    step.quietly = seen.quietly > 0
    step.target = _first_flag(seen.step_target, MAX_SEATS, ME)
    step.owner = _first_flag(seen.step_owner, NUM_OWNERS, ME)
    for area in range(NUM_AREAS):
        if seen.areas.in_question[area] > 0:
            step.area = area


@rule
def read_position(seen: Observation, mind: Mind) -> Board:
    board = mind.boards[Slot.NOW.value]
    board.credit = 0.0
    mind.goal = _GOAL_OF[_first_flag(seen.personality, NUM_PERSONALITIES, 0)]
    mind.progress = seen.progress
    _read_areas(seen, board)
    _read_players(seen, board)
    _read_cards(seen, board, mind)
    _read_step(seen, board)
    return board
