"""What a network sees. The floats are laid out as the records below, with players counted from the observer.

Counts are divided by powers of two, so a scripted player can read them back exactly.
"""

from typing import Any

import numpy as np

from morpork.envs._ankh_morpork.engine.actions import relative
from morpork.envs._ankh_morpork.engine.board import inhabited
from morpork.envs._ankh_morpork.engine.data import (
    AREAS_TO_CONTROL,
    AREAS_TO_OCCUPY,
    BIT_COUNT,
    CHRYSOPRASE,
    DEMON,
    DRAGON_KING,
    LORDS,
    NUM_AREAS,
    NUM_CARDS,
    NUM_EVENTS,
    NUM_OWNERS,
    NUM_PERSONALITIES,
    NUM_SYMBOLS,
    PERSONALITIES_IN_USE,
    SELACHII,
    SYMBOL_COUNT,
    SYMBOLS,
    TROLL,
    TROUBLE_TO_WIN,
    VETINARI,
    VIMES,
    WORTH_TO_WIN,
    Symbol,
)
from morpork.envs._ankh_morpork.engine.goals import (
    areas_controlled,
    areas_occupied,
    points,
    worth,
)
from morpork.envs._ankh_morpork.engine.hands import first_card
from morpork.envs._ankh_morpork.engine.kinds import NUM_DECISION_KINDS, Kind
from morpork.envs._ankh_morpork.engine.powers import ready_powers
from morpork.envs._ankh_morpork.engine.state import (
    DISCARDS,
    HAND,
    LEFT_OUT,
    LOAN,
    NONE,
    NUM_MEASURES,
    PENALTY,
    has,
    seat_after,
)
from morpork.envs._ankh_morpork.engine.vectors import count_writer, flag_writer
from morpork.envs._core.contract import FEATURE_LIMIT, MAX_SEATS, Setup, State
from morpork.envs._core.jit import inlined, record, rule

_FLOAT = np.float32
PER_PIECE = _FLOAT(1 / 4)  # minions in an area, cards in a hand, and other small counts
PER_TOTAL = _FLOAT(1 / 8)  # counts over the whole board
PER_DOLLAR = _FLOAT(1 / 32)
PER_POINT = _FLOAT(1 / 64)
PER_DECK_CARD = _FLOAT(1 / 64)
PER_TURN = _FLOAT(1 / 16)

# One personality for each goal: the three Lords share theirs.
GOALS = (VETINARI, SELACHII, DRAGON_KING, CHRYSOPRASE, VIMES)
_LOW_DECKS = (4, 8, 16)
_write_twelve_flags = flag_writer(NUM_AREAS)
_write_pieces = count_writer([1 / 4] * NUM_AREAS)
_write_measures = count_writer([1 / 4, 1 / 4, 1 / 16, 1 / 4, 1 / 16, 1 / 4, 1 / 2, 1 / 4])
# How many of each symbol a card has, side by side in one integer, so that a hand's add up in one go.
_SYMBOL_BITS = 7
_PACKED_SYMBOLS = np.sum([np.equal(SYMBOLS, each).sum(1) << each * _SYMBOL_BITS for each in Symbol], 0)

# Each is a row of twelve, or several: `seen.areas.minions[owner, area]`.
_ROW = (_FLOAT, NUM_AREAS)
AREA_FEATURES = record(
    minions=(_FLOAT, (NUM_OWNERS, NUM_AREAS)),
    building=(_FLOAT, (MAX_SEATS, NUM_AREAS)),
    control=(_FLOAT, (MAX_SEATS, NUM_AREAS)),
    trouble=_ROW,
    present=_ROW,
    empty=_ROW,
    lead=_ROW,
    retired=_ROW,
    power_ready=_ROW,
    threatened=_ROW,
    in_question=_ROW,
)

PLAYER_FEATURES = record(
    seated=_FLOAT,
    active=_FLOAT,
    money=_FLOAT,
    hand_size=_FLOAT,
    loans=_FLOAT,
    penalties=_FLOAT,
    minions=_FLOAT,
    buildings=_FLOAT,
    points=_FLOAT,
    occupied=_FLOAT,
    controlled=_FLOAT,
    worth=_FLOAT,
    goal_met=(_FLOAT, 3),
    goal_near=(_FLOAT, 3),
    may_be=(_FLOAT, len(GOALS)),
    turns_taken=_FLOAT,
    last_turn=(_FLOAT, NUM_MEASURES),
    all_turns=(_FLOAT, NUM_MEASURES),
)

OBSERVATION = record(
    areas=AREA_FEATURES,
    players=(PLAYER_FEATURES, (MAX_SEATS,)),
    personality=(_FLOAT, NUM_PERSONALITIES),
    progress=_FLOAT,
    deck=_FLOAT,
    deck_low=(_FLOAT, len(_LOW_DECKS)),
    trouble=_FLOAT,
    trouble_met=_FLOAT,
    trouble_near=_FLOAT,
    past_events=(_FLOAT, NUM_EVENTS),
    step=(_FLOAT, NUM_DECISION_KINDS),
    step_number=_FLOAT,
    step_target=(_FLOAT, MAX_SEATS),
    step_owner=(_FLOAT, NUM_OWNERS),
    opens_symbol=_FLOAT,
    quietly=_FLOAT,
    plays_owed=_FLOAT,
    plays_allowed=_FLOAT,
    event=(_FLOAT, NUM_EVENTS),
    symbols_left=(_FLOAT, NUM_SYMBOLS),
    hand_symbols=(_FLOAT, NUM_SYMBOLS),
    hand=(_FLOAT, NUM_CARDS),
    gone=(_FLOAT, NUM_CARDS),
    known_holder=(_FLOAT, NUM_CARDS),
)
OBSERVATION_SIZE = OBSERVATION.itemsize // 4

HIDDEN_STATE = record(
    observation=(_FLOAT, OBSERVATION_SIZE),
    seat=(_FLOAT, MAX_SEATS),
    personalities=(_FLOAT, (MAX_SEATS, NUM_PERSONALITIES)),
    hands=(_FLOAT, (MAX_SEATS, NUM_CARDS)),
)
HIDDEN_STATE_SIZE = HIDDEN_STATE.itemsize // 4

_NEAR_WORTH = 6
_GONE = sum(1 << place for place in (DISCARDS, LEFT_OUT, *range(LOAN, PENALTY + MAX_SEATS)))


def _kinds(*kinds: Kind) -> np.ndarray:
    return np.isin(np.arange(len(Kind)), kinds)


# The decisions for which these fields of a step mean something.
USES_TARGET = _kinds(
    Kind.PICK_PAYEE,
    Kind.GIVE_ALMS,
    Kind.GIVE_CARDS,
    Kind.GIVE_SOLD_CARD,
    Kind.KEEP_CARD,
    Kind.DISCARD_THEIRS,
    Kind.PAY_OR_PENALTY,
    Kind.PAY_OR_BURN,
    Kind.BURN,
)
USES_PIECE = _kinds(Kind.MOVE_TO, Kind.SWAP_WITH)
USES_AREA = USES_PIECE | _kinds(
    Kind.PLACE_NEARBY, Kind.REMOVE_THERE, Kind.STOP_REMOVAL, Kind.STOP_MOVE, Kind.REVIVE, Kind.PLACE_REVIVED
)


_LIMIT = _FLOAT(FEATURE_LIMIT)
_BIT = np.array([0, 1], _FLOAT)


@rule
def _scaled(count: int, unit: Any) -> Any:
    return _FLOAT(count) * unit


@rule
def _capped(count: int, unit: Any) -> Any:
    limit = int(_LIMIT / unit)
    return _scaled(max(-limit, min(limit, count)), unit)


@rule
def _flag(members: int, member: int) -> Any:
    return _BIT[(members >> member) & 1]


@inlined
def _observe_areas(state: State, seat: int, seen: Any) -> None:
    areas = seen.areas
    for places in range(state.num_players):
        other = seat_after(state, seat, places)
        _write_pieces(areas.minions[places], state.minions[:, other])
        _write_twelve_flags(areas.building[places], state.estates[other])
        _write_twelve_flags(areas.control[places], state.control[other])
    for owner in (TROLL, DEMON):
        _write_pieces(areas.minions[owner], state.minions[:, owner])
    _write_pieces(areas.lead, state.lead[:, seat])
    _write_twelve_flags(areas.trouble, state.trouble)
    _write_twelve_flags(areas.present, state.presence[seat])
    _write_twelve_flags(areas.empty, ~inhabited(state))
    _write_twelve_flags(areas.retired, state.retired)
    _write_twelve_flags(areas.power_ready, ready_powers(state, state.turn))


@inlined
def _observe_player(state: State, viewer: int, seat: int, player: Any) -> None:
    player.seated = 1
    player.active = seat == state.turn
    player.money = _capped(state.money[seat], PER_DOLLAR)
    player.hand_size = _capped(state.hand_size[seat], PER_PIECE)
    player.loans = state.loans[seat]
    player.penalties = state.penalties[seat]
    player.minions = _scaled(state.on_board[seat], PER_TOTAL)
    player.buildings = _scaled(BIT_COUNT[state.estates[seat]], PER_PIECE)
    player.points = _capped(points(state, seat), PER_POINT)
    occupied, controlled, wealth = (
        areas_occupied(state, seat),
        areas_controlled(state, seat),
        worth(state, seat),
    )
    player.occupied = _scaled(occupied, PER_TOTAL)
    player.controlled = _scaled(controlled, PER_TOTAL)
    player.worth = _capped(wealth, PER_DOLLAR)
    to_occupy = AREAS_TO_OCCUPY[state.num_players] - occupied
    to_control = AREAS_TO_CONTROL[state.num_players] - controlled
    player.goal_met[0], player.goal_near[0] = to_occupy <= 0, to_occupy <= 1
    player.goal_met[1], player.goal_near[1] = to_control <= 0, to_control <= 1
    player.goal_met[2], player.goal_near[2] = wealth >= WORTH_TO_WIN, wealth >= WORTH_TO_WIN - _NEAR_WORTH

    # For the observer itself: what the table cannot rule out.
    possible = (
        PERSONALITIES_IN_USE[state.num_players] & ~state.ruled_out[seat] & ~state.seen_unused[viewer, seat]
    )
    if seat != viewer and state.personality[viewer] != NONE:
        possible &= ~(1 << state.personality[viewer])
    player.may_be[0] = _flag(possible, VETINARI)
    player.may_be[1] = _scaled(BIT_COUNT[possible & LORDS], PER_PIECE)
    player.may_be[2] = _flag(possible, DRAGON_KING)
    player.may_be[3] = _flag(possible, CHRYSOPRASE)
    player.may_be[4] = _flag(possible, VIMES)
    player.turns_taken = _capped(state.turns_taken[seat], PER_TURN)
    _write_measures(player.last_turn, state.last_turn[seat])
    _write_measures(player.all_turns, state.all_turns[seat])


@inlined
def _progress(state: State, seat: int) -> float:
    """How near the seat's own goal is, where 1 is met."""
    personality = state.personality[seat]
    if personality == VETINARI:
        return areas_occupied(state, seat) / AREAS_TO_OCCUPY[state.num_players]
    if has(LORDS, personality):
        return areas_controlled(state, seat) / AREAS_TO_CONTROL[state.num_players]
    if personality == DRAGON_KING:
        return BIT_COUNT[state.trouble] / TROUBLE_TO_WIN
    if personality == CHRYSOPRASE:
        return min(worth(state, seat) / WORTH_TO_WIN, FEATURE_LIMIT)
    return 1.0 - state.deck / NUM_CARDS


@inlined
def _observe_cards(state: State, seat: int, seen: Any) -> None:
    for card in range(NUM_CARDS):
        seen.gone[card] = np.int32(_GONE >> (np.int64(state.where[card]) & 15) & 1)
    known = np.int16(0)
    for card in range(NUM_CARDS):
        known = np.int16(known | state.known_to[card])
    if known >> seat & 1:
        # No branches, and nothing read again after a write, so this becomes vector code.
        viewer, own_hand, players = np.int16(1 << seat), np.int16(HAND + seat), state.num_players
        for card in range(NUM_CARDS):
            places = np.int16(state.where[card] - own_hand)
            places = np.int16(places + players) if places < 0 else places
            is_known = np.int16(state.known_to[card] & viewer) != np.int16(0)
            seen.known_holder[card] = _FLOAT(places) * PER_PIECE if is_known else _FLOAT(0)
    symbols = 0
    for colour in range(2):
        cards = state.hand[seat, colour]
        while cards:
            card = first_card(cards, colour)
            cards &= cards - 1
            seen.hand[card] = 1
            symbols += _PACKED_SYMBOLS[card]
    for symbol in range(NUM_SYMBOLS):
        seen.hand_symbols[symbol] = _capped(symbols % (1 << _SYMBOL_BITS), PER_PIECE)
        symbols >>= _SYMBOL_BITS
    if state.last_card != NONE:
        seen.hand[state.last_card] = -1
    if state.card != NONE:
        seen.hand[state.card] = -1
        for place in range(state.symbols_begun, SYMBOL_COUNT[state.card]):
            seen.symbols_left[SYMBOLS[state.card, place]] += 1


@inlined
def _observe_step(state: State, seat: int, seen: Any) -> None:
    """For the seat that must decide, and for no other: the question itself can tell what is in a hand."""
    step = state.pending[state.depth - 1]
    seen.step[step.kind] = 1
    seen.step_number = step.number * PER_PIECE
    seen.opens_symbol = step.opens_symbol
    seen.quietly = step.quietly
    if USES_TARGET[step.kind]:
        seen.step_target[relative(state, seat, step.target)] = 1
    if USES_PIECE[step.kind]:
        seen.step_owner[relative(state, seat, step.owner)] = 1
    if USES_AREA[step.kind]:
        seen.areas.in_question[step.area] = 1
    if state.event != NONE:
        for area in range(NUM_AREAS):
            at_risk = state.marked[area, seat] + has(state.marked_buildings & state.estates[seat], area)
            seen.areas.threatened[area] = at_risk * PER_PIECE


@rule
def observe(state: State, setup: Setup, seat: int, out: np.ndarray) -> None:
    seen = out.view(OBSERVATION)[0]
    _observe_areas(state, seat, seen)
    for places in range(state.num_players):
        _observe_player(state, seat, seat_after(state, seat, places), seen.players[places])
    _observe_cards(state, seat, seen)
    if state.personality[seat] != NONE:
        seen.personality[state.personality[seat]] = 1
        seen.progress = _progress(state, seat)
    seen.deck = state.deck * PER_DECK_CARD
    for index in range(len(_LOW_DECKS)):
        seen.deck_low[index] = state.deck <= _LOW_DECKS[index]
    trouble = BIT_COUNT[state.trouble]
    seen.trouble = trouble * PER_TOTAL
    seen.trouble_met = trouble >= TROUBLE_TO_WIN
    seen.trouble_near = trouble >= TROUBLE_TO_WIN - 1
    _write_twelve_flags(seen.past_events, state.past_events)
    if state.event != NONE:
        seen.event[state.event] = 1
    seen.plays_owed = min(state.plays_owed, _LIMIT)
    seen.plays_allowed = min(state.plays_allowed, _LIMIT)
    if state.to_move == seat:
        _observe_step(state, seat, seen)


@rule
def reveal(state: State, setup: Setup, out: np.ndarray) -> None:
    """The deciding seat's observation (or else the active seat's), then all personalities and hands."""
    seat = state.to_move if state.to_move >= 0 else state.turn
    observe(state, setup, seat, out[:OBSERVATION_SIZE])
    hidden = out.view(HIDDEN_STATE)[0]
    hidden.seat[seat] = 1
    for other in range(state.num_players):
        if state.personality[other] != NONE:
            hidden.personalities[relative(state, seat, other), state.personality[other]] = 1
    for card in range(NUM_CARDS):
        if HAND <= state.where[card] < LOAN:
            hidden.hands[relative(state, seat, state.where[card] - HAND), card] = 1
