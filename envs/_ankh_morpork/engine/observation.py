"""What a network sees. The floats are laid out as the records below, with players counted from the observer.

Counts are divided by powers of two, so a scripted player can read them back exactly.
"""

from typing import Any

import numpy as np

from morpork.envs._ankh_morpork.engine.actions import relative
from morpork.envs._ankh_morpork.engine.board import inhabited
from morpork.envs._ankh_morpork.engine.data import (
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
    SELACHII,
    TROLL,
    VETINARI,
    VIMES,
)
from morpork.envs._ankh_morpork.engine.goals import (
    areas_controlled,
    areas_occupied,
    points,
    progress,
    worth,
)
from morpork.envs._ankh_morpork.engine.hands import first_card
from morpork.envs._ankh_morpork.engine.kinds import NUM_DECISION_KINDS, Kind
from morpork.envs._ankh_morpork.engine.powers import ready_powers
from morpork.envs._ankh_morpork.engine.setup import SYMBOL_BITS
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
from morpork.envs._core.contract import FEATURE_LIMIT, MAX_SEATS, Setup, State
from morpork.envs._core.jit import inlined, record, rule
from morpork.envs._core.vectors import column_writer, count_writer, flag_writer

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
_write_minions = column_writer(NUM_AREAS, 1 / 4)
_write_pieces = count_writer([1 / 4] * NUM_AREAS)
_write_measures = count_writer([1 / 4, 1 / 4, 1 / 16, 1 / 4, 1 / 16, 1 / 4, 1 / 2, 1 / 4])
_SYMBOL_MASK = (1 << SYMBOL_BITS) - 1
_MOST_SYMBOLS = int(FEATURE_LIMIT / PER_PIECE)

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
# The fields from `seated` to `turns_taken`.
_write_standing = count_writer(
    [1, 1, PER_DOLLAR, PER_PIECE, 1, 1, PER_TOTAL, PER_PIECE, PER_POINT, PER_TOTAL, PER_TOTAL, PER_DOLLAR]
    + [1] * 6
    + [1, PER_PIECE, 1, 1, 1, PER_TURN]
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

_FIELDS: Any = OBSERVATION.fields
_PLAYERS, _GONE_CARDS = (_FIELDS[name][1] // 4 for name in ("players", "gone"))
_PLAYER_SIZE = PLAYER_FEATURES.itemsize // 4
_SPARSE_ROWS = _PLAYERS - 2 * NUM_AREAS  # `threatened` and `in_question`
# [players, viewer, seat]: where the seat comes, counted from the viewer. Empty seats stay last.
_PLACE = np.array(
    [
        [
            [(seat - viewer) % count if seat < count else seat for seat in range(MAX_SEATS)]
            for viewer in range(MAX_SEATS)
        ]
        for count in range(MAX_SEATS + 1)
    ],
    np.uint8,
)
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


@inlined
def _index(seat: int) -> int:
    """The same seat. This shows the compiler that it is not negative, which saves a test at each use."""
    return seat & MAX_SEATS - 1


@inlined
def _observe_areas(state: State, seat: int, seen: Any) -> None:
    areas, place = seen.areas, _PLACE[state.num_players, seat]
    _write_minions(
        areas.minions, state.minions, (place[0] + 0, place[1] + 0, place[2] + 0, place[3] + 0, TROLL, DEMON)
    )
    for other in range(MAX_SEATS):
        _write_twelve_flags(areas.building[place[other]], state.estates[other])
        _write_twelve_flags(areas.control[place[other]], state.control[other])
    _write_pieces(areas.lead, state.lead[:, seat])
    _write_twelve_flags(areas.trouble, state.trouble)
    _write_twelve_flags(areas.present, state.presence[seat])
    _write_twelve_flags(areas.empty, ~inhabited(state))
    _write_twelve_flags(areas.retired, state.retired)
    _write_twelve_flags(areas.power_ready, ready_powers(state, state.turn))


@inlined
def _observe_players(state: State, setup: Setup, viewer: int, seen: Any, out: np.ndarray) -> None:
    players = state.num_players
    to_occupy, to_control, to_own = setup.areas_to_occupy, setup.areas_to_control, setup.worth_to_win
    possible = setup.personalities + 0
    for places in range(players):
        seat = _index(seat_after(state, viewer, places))
        occupied, controlled, wealth = (
            areas_occupied(state, seat),
            areas_controlled(state, seat),
            worth(state, setup, seat),
        )
        may_be = possible & ~state.ruled_out[seat] & ~state.seen_unused[viewer, seat]
        standing = (
            1,
            seat == state.turn,
            state.money[seat],
            state.hand_size[seat],
            state.loans[seat],
            state.penalties[seat],
            state.on_board[seat],
            BIT_COUNT[state.estates[seat]],
            points(state, setup, seat),
            occupied,
            controlled,
            wealth,
            occupied >= to_occupy,
            controlled >= to_control,
            wealth >= to_own,
            occupied >= to_occupy - 1,
            controlled >= to_control - 1,
            wealth >= to_own - _NEAR_WORTH,
            has(may_be, VETINARI),
            BIT_COUNT[may_be & LORDS],
            has(may_be, DRAGON_KING),
            has(may_be, CHRYSOPRASE),
            has(may_be, VIMES),
            state.turns_taken[seat],
        )
        _write_standing(out[_PLAYERS + places * _PLAYER_SIZE :], standing)
        _write_measures(seen.players[places].last_turn, state.last_turn[seat])
        _write_measures(seen.players[places].all_turns, state.all_turns[seat])
        # The observer's own row is what the table cannot rule out. The others cannot have its personality.
        possible &= ~(1 << state.personality[viewer] + 1 >> 1)  # NONE shifts out


@inlined
def _observe_cards(state: State, setup: Setup, seat: int, seen: Any) -> None:
    # No branches, and nothing read again after a write, so this becomes vector code.
    viewer, own_hand, players = np.int16(1 << seat), np.int16(HAND + seat), state.num_players
    for card in range(NUM_CARDS):
        where = state.where[card]
        is_known = np.int16(state.known_to[card] & viewer) != np.int16(0)
        places = np.int16(where - own_hand)
        places = np.int16(places + players) if places < 0 else places
        seen.gone[card] = np.int32(_GONE >> (np.int64(where) & 15) & 1)
        seen.known_holder[card] = _FLOAT(places) * PER_PIECE if is_known else _FLOAT(0)
    symbols = 0
    for colour in range(2):
        cards = state.hand[seat, colour]
        while cards:
            card = first_card(cards, colour)
            cards &= cards - 1
            seen.hand[card] = 1
            symbols += setup.packed_symbols[card]
    for symbol in range(NUM_SYMBOLS):
        seen.hand_symbols[symbol] = _FLOAT(min(symbols & _SYMBOL_MASK, _MOST_SYMBOLS)) * PER_PIECE
        symbols >>= SYMBOL_BITS
    if state.last_card != NONE:
        seen.hand[state.last_card] = -1
    if state.card != NONE:
        seen.hand[state.card] = -1
        for place in range(state.symbols_begun, setup.symbol_count[state.card]):
            seen.symbols_left[setup.symbols[state.card, place]] += 1


@inlined
def _observe_step(state: State, seat: int, seen: Any) -> None:
    """For the seat that must decide, and for no other: the question itself can tell what is in a hand."""
    step = state.pending[state.depth - 1]
    seen.step[step.kind] = 1
    seen.step_number = step.number * PER_PIECE
    seen.opens_symbol = step.opens_symbol
    seen.quietly = step.quietly
    seen.step_target[relative(state, seat, step.target)] = USES_TARGET[step.kind]
    seen.step_owner[relative(state, seat, step.owner)] = USES_PIECE[step.kind]
    seen.areas.in_question[step.area] = USES_AREA[step.kind]
    if state.event != NONE:
        for area in range(NUM_AREAS):
            at_risk = state.marked[area, seat] + has(state.marked_buildings & state.estates[seat], area)
            seen.areas.threatened[area] = at_risk * PER_PIECE


@rule
def observe(state: State, setup: Setup, seat: int, out: np.ndarray) -> None:
    seen, seat = out.view(OBSERVATION)[0], _index(seat)
    # The rest is written whole.
    for index in range(_SPARSE_ROWS, _PLAYERS):
        out[index] = 0
    for index in range(_PLAYERS + state.num_players * _PLAYER_SIZE, _GONE_CARDS):
        out[np.uint64(index)] = 0
    _observe_areas(state, seat, seen)
    _observe_players(state, setup, seat, seen, out)
    _observe_cards(state, setup, seat, seen)
    if state.personality[seat] != NONE:
        seen.personality[state.personality[seat]] = 1
        seen.progress = max(-FEATURE_LIMIT, min(progress(state, setup, seat), FEATURE_LIMIT))
    seen.deck = state.deck * PER_DECK_CARD
    for index in range(len(_LOW_DECKS)):
        seen.deck_low[index] = state.deck <= _LOW_DECKS[index]
    trouble = BIT_COUNT[state.trouble]
    seen.trouble = trouble * PER_TOTAL
    seen.trouble_met = trouble >= setup.trouble_to_win
    seen.trouble_near = trouble >= setup.trouble_to_win - 1
    _write_twelve_flags(seen.past_events, state.past_events | ~setup.events)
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
