"""The record that holds a whole game."""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

from morpork.envs._ankh_morpork.engine.data import NUM_AREAS, NUM_CARDS, NUM_OWNERS
from morpork.envs._core.contract import MAX_SEATS, State, header
from morpork.envs._core.jit import inlined, record, rule

Step: TypeAlias = Any

NONE = -1

# Where a card is. The last three are followed by a seat: HAND + 2 is seat 2's hand.
DECK = 0
DISCARDS = 1
IN_PLAY = 2
LEFT_OUT = 3
HAND = 4
LOAN = HAND + MAX_SEATS
PENALTY = LOAN + MAX_SEATS

# Play needs 10 pending steps at most, and no step ever grows into more than 10.
MAX_PENDING_IN_VIEW = 12
MAX_PENDING = 24


class Measure(IntEnum):
    """What is tracked of each player's turns: public, and the main clue to their personality."""

    OCCUPIED = 0
    CONTROLLED = 1
    WORTH = 2
    TROUBLE = 3
    DECK = 4
    MINIONS = 5
    BUILDINGS = 6
    RIVAL_MINIONS = 7


NUM_MEASURES = len(Measure)

# A field that a kind of step does not use stays 0.
STEP = record(
    kind=np.int16,
    seat=np.int16,  # who decides, or for whom chance does
    target=np.int16,  # another seat
    owner=np.int16,  # with `area`, a piece
    area=np.int16,
    other_owner=np.int16,
    other_area=np.int16,
    areas=np.int16,
    card=np.int16,
    other_card=np.int16,
    number=np.int16,
    quietly=np.int16,  # a lifted minion is placed without trouble
    named=np.int16,  # the seats whose Wallace Sonky cancels the step
    opens_symbol=np.int16,  # nothing of the symbol is done yet, so it can be skipped or a power used first
)

_BY_SEAT = (np.int16, MAX_SEATS)
_BY_AREA_AND_OWNER = (np.int16, (NUM_AREAS, NUM_OWNERS))

STATE = record(
    **header(max_options=NUM_CARDS + NUM_AREAS + 3),
    # The board.
    minions=_BY_AREA_AND_OWNER,
    building=(np.int16, NUM_AREAS),  # its owner, or NONE
    trouble=np.int16,
    retired=np.int16,
    past_events=np.int16,
    winners=np.int16,
    money=_BY_SEAT,
    # Derived from the board and from `where`, and kept up to date for speed.
    presence=(np.int16, NUM_OWNERS),  # the areas in which each owner has a minion
    on_board=(np.int16, NUM_OWNERS),
    estates=_BY_SEAT,  # the areas in which each seat has a building
    control=_BY_SEAT,  # the areas that each seat controls
    lead=(np.int16, (NUM_AREAS, MAX_SEATS)),  # its pieces there, less those of its strongest rival
    hand=(np.int64, (MAX_SEATS, 2)),  # each seat's green cards and brown cards, as bits
    hand_size=_BY_SEAT,
    loans=_BY_SEAT,
    penalties=_BY_SEAT,
    deck=np.int16,
    # The turn.
    turn=np.int16,
    turns_begun=np.int16,
    plays_owed=np.int16,
    plays_allowed=np.int16,
    spent_powers=np.int16,  # used or gained in this turn
    card=np.int16,  # in play, or NONE
    symbols_begun=np.int16,
    last_card=np.int16,  # the one that Doctor Mossy Lawn could take back, or NONE
    # The symbol under way.
    immune=np.int16,  # who has played Wallace Sonky against it
    event=np.int16,
    shield=np.int16,  # the seat whose Small Gods works against this event, or NONE
    flooded=np.int16,
    marked_buildings=np.int16,  # about to fall, unless shielded
    marked=_BY_AREA_AND_OWNER,  # about to be removed, to move or to arrive, unless a reply stops it
    depth=np.int16,
    current=(STEP, (1,)),  # a copy of the step being resolved, whose place on the stack may be reused
    pending=(STEP, (MAX_PENDING,)),
    # The cards.
    where=(np.int16, NUM_CARDS),
    known_to=(np.int16, NUM_CARDS),  # the seats, but for its holder, that know which hand it is in
    discarded_at=(np.int16, NUM_CARDS),  # orders the discard pile
    discard_clock=np.int16,
    # Clues to personalities. Each seat's are wiped when it plays Zorgo.
    ruled_out=_BY_SEAT,  # it began a turn meeting their condition
    seen_unused=(np.int16, (MAX_SEATS, MAX_SEATS)),  # [viewer, seat]: what the viewer saw among the unused
    turns_taken=_BY_SEAT,
    turn_start=(np.int16, NUM_MEASURES),
    last_turn=(np.int16, (MAX_SEATS, NUM_MEASURES)),  # the change over each seat's latest turn
    all_turns=(np.int16, (MAX_SEATS, NUM_MEASURES)),
)


@rule
def has(members: int, member: int) -> bool:
    return (members >> member) & 1 != 0


@rule
def seat_after(state: State, seat: int, places: int) -> int:
    later = seat + places
    return later - state.num_players if later >= state.num_players else later


@rule
def push(state: State, kind: int, seat: int) -> Step:
    """Makes a blank step the next to happen, and returns it to be filled in."""
    step = state.pending[state.depth]
    state.depth += 1
    step.kind = kind
    step.seat = seat
    step.target = step.owner = step.area = step.other_owner = step.other_area = 0
    step.areas = step.card = step.other_card = step.number = step.quietly = step.named = step.opens_symbol = 0
    return step


@inlined
def copy_step(source: Step, copy: Step) -> None:
    """Field by field, since Numba would assign a whole record byte by byte. The copy opens no symbol."""
    copy.kind, copy.seat, copy.target = source.kind, source.seat, source.target
    copy.owner, copy.area, copy.areas = source.owner, source.area, source.areas
    copy.other_owner, copy.other_area = source.other_owner, source.other_area
    copy.card, copy.other_card, copy.number = source.card, source.other_card, source.number
    copy.quietly, copy.named, copy.opens_symbol = source.quietly, source.named, 0


@rule
def push_again(state: State, step: Step) -> Step:
    copy = state.pending[state.depth]
    state.depth += 1
    copy_step(step, copy)
    return copy


@rule
def count_down(state: State, step: Step) -> None:
    """Repeats the step until it has happened `step.number` times."""
    if step.number > 1:
        push_again(state, step).number = step.number - 1


@rule
def pay_bank(state: State, seat: int, amount: int) -> int:
    """Who has too little pays what they have. Returns what was paid."""
    paid = min(amount, state.money[seat])
    state.money[seat] -= paid
    return paid


@rule
def pay_player(state: State, payer: int, payee: int, amount: int) -> None:
    paid = pay_bank(state, payer, amount)
    state.money[payee] += paid
