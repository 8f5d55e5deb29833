"""What must hold in every state of the board game. The numbers are the printed game's, not the engine's."""

from enum import IntEnum, auto

import numpy as np

from morpork.envs._ankh_morpork.engine.actions import AREA, CARD
from morpork.envs._ankh_morpork.engine.data import CARD_NAMES, DEMON, EVENT_NAMES, TROLL
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.state import (
    DECK,
    HAND,
    IN_PLAY,
    LEFT_OUT,
    LOAN,
    MAX_PENDING_IN_VIEW,
    NONE,
    PENALTY,
)
from morpork.envs._core.contract import OVER
from morpork.envs._core.jit import rule

GREEN, BROWN = 48, 53  # as printed
CARDS = GREEN + BROWN


class Invariant(IntEnum):
    PIECES_CONSERVED = 1
    BUILDINGS_CONSERVED = auto()
    TROUBLE_CONSERVED = auto()
    ONE_CARD_RETIRED_AT_MOST = auto()
    BOARD_RECOUNTS = auto()
    CONTROL_RECOUNTS = auto()
    CARDS_CONSERVED = auto()
    CARDS_RECOUNT = auto()
    GREEN_BEFORE_BROWN = auto()
    MONEY_NOT_NEGATIVE = auto()
    PERSONALITIES_DIFFER = auto()
    NO_MARKS_BETWEEN_SYMBOLS = auto()
    EMPTY_DECK_ENDS_THE_GAME = auto()
    PAID_AT_THE_END_SUMMING_TO_ZERO = auto()
    STACK_FITS_A_VIEW = auto()  # last, because a forged view may start at the limit and outgrow it


_NOT_FOR_TWO = np.isin(CARD_NAMES, ["Hubert", "Cosmo Lavish"])


@rule
def _broken_pieces(state):
    for owner in range(6):
        total = areas = 0
        for area in range(12):
            count = int(state.minions[area, owner])
            if count < 0:
                return Invariant.PIECES_CONSERVED.value
            total += count
            areas |= int(count > 0) << area
        supply = 3 if owner == TROLL else 4 if owner == DEMON else 12 if owner < state.num_players else 0
        if total > supply:
            return Invariant.PIECES_CONSERVED.value
        if total != state.on_board[owner] or areas != state.presence[owner]:
            return Invariant.BOARD_RECOUNTS.value
    if not 0 <= state.trouble < 1 << 12:
        return Invariant.TROUBLE_CONSERVED.value
    return Invariant.ONE_CARD_RETIRED_AT_MOST.value if state.retired & (state.retired - 1) else 0


@rule
def _broken_estates(state):
    for area in range(12):
        if not NONE <= state.building[area] < state.num_players:
            return Invariant.BUILDINGS_CONSERVED.value
    for seat in range(state.num_players):
        built = estates = control = 0
        leads_agree = True
        for area in range(12):
            is_built = int(state.building[area] == seat)
            built += is_built
            estates |= is_built << area
            strongest = int(state.minions[area, TROLL])
            for rival in range(4):
                pieces = int(state.minions[area, rival]) + int(state.building[area] == rival)
                strongest = max(strongest, pieces * int(rival != seat))
            lead = int(state.minions[area, seat]) + is_built - strongest
            leads_agree &= lead == state.lead[area, seat]
            control |= (int(lead > 0) & int(state.minions[area, DEMON] == 0)) << area
        if built > 6:
            return Invariant.BUILDINGS_CONSERVED.value
        if estates != state.estates[seat]:
            return Invariant.BOARD_RECOUNTS.value
        if control != state.control[seat] or not leads_agree:
            return Invariant.CONTROL_RECOUNTS.value
    return 0


@rule
def _cards_in(where, place, first, last):
    """As bits, and how many."""
    bits = count = 0
    for card in range(first, last):
        is_there = int(where[card] == place)
        bits |= is_there << (card - first)
        count += is_there
    return bits, count


@rule
def _broken_cards(state, setup):
    where, players = state.where, int(state.num_players)
    loans = penalties = 0  # eight bits a seat
    greens_out = browns_out = 0
    for card in range(CARDS):
        place = int(where[card])
        if place >= PENALTY:
            fits = setup.effect[card] == Kind.EXTORT_HAND and place < PENALTY + players
            penalties += 1 << 8 * (place - PENALTY)
        elif place >= LOAN:
            fits = setup.effect[card] == Kind.LOAN and place < LOAN + players
            loans += 1 << 8 * (place - LOAN)
        else:
            fits = (place >= 0) & (place < HAND + players) & ((place == IN_PLAY) == (card == state.card))
        if not fits or (place != LEFT_OUT and _NOT_FOR_TWO[card] and players == 2):
            return Invariant.CARDS_CONSERVED.value
        greens_out += int(place == LEFT_OUT and card < GREEN)
        browns_out += int(place == LEFT_OUT and card >= GREEN)
    left_out = CARDS - setup.cards_in_box  # by the house rules, which may name the two as well
    if not left_out <= greens_out + browns_out <= left_out + 2 * (players == 2):
        return Invariant.CARDS_CONSERVED.value
    if browns_out != BROWN - setup.brown_cards:
        return Invariant.CARDS_CONSERVED.value
    for seat in range(players):
        green, greens = _cards_in(where, HAND + seat, 0, GREEN)
        brown, browns = _cards_in(where, HAND + seat, GREEN, CARDS)
        if green != state.hand[seat, 0] or brown != state.hand[seat, 1]:
            return Invariant.CARDS_RECOUNT.value
        if greens + browns != state.hand_size[seat] or (loans >> 8 * seat) & 255 != state.loans[seat]:
            return Invariant.CARDS_RECOUNT.value
        if (penalties >> 8 * seat) & 255 != state.penalties[seat]:
            return Invariant.CARDS_RECOUNT.value
    greens, browns = _cards_in(where, DECK, 0, GREEN)[1], _cards_in(where, DECK, GREEN, CARDS)[1]
    if greens + browns != state.deck:
        return Invariant.CARDS_RECOUNT.value
    return Invariant.GREEN_BEFORE_BROWN.value if greens and browns != BROWN - browns_out else 0


@rule
def _has_marks(state):
    marks = state.marked_buildings | state.immune | state.flooded
    for area in range(12):
        for owner in range(6):
            marks |= state.marked[area, owner]
    return marks != 0 or state.event != NONE or state.shield != NONE


@rule
def _broken_flow(state):
    total = largest = 0.0
    for seat in range(state.num_players):
        if state.money[seat] < 0:
            return Invariant.MONEY_NOT_NEGATIVE.value
        for other in range(seat):
            if state.personality[seat] == state.personality[other] and state.personality[seat] != NONE:
                return Invariant.PERSONALITIES_DIFFER.value
        total += state.returns[seat]
        largest = max(largest, abs(state.returns[seat]))
    is_over = state.to_move == OVER
    if abs(total) > 1e-9 or largest > (1.0 if is_over else 0.0) or is_over != (state.winners != 0):
        return Invariant.PAID_AT_THE_END_SUMMING_TO_ZERO.value
    if state.deck == 0 and not is_over:
        return Invariant.EMPTY_DECK_ENDS_THE_GAME.value
    is_between_symbols = state.card == NONE or (state.depth > 3 and state.pending[3].opens_symbol != 0)
    if is_between_symbols and _has_marks(state):
        return Invariant.NO_MARKS_BETWEEN_SYMBOLS.value
    return Invariant.STACK_FITS_A_VIEW.value if state.depth > MAX_PENDING_IN_VIEW else 0


@rule
def broken_invariant(state, setup):
    """The first `Invariant` that does not hold, or 0."""
    return (
        _broken_pieces(state) or _broken_estates(state) or _broken_cards(state, setup) or _broken_flow(state)
    )


MUST_OCCUR = (*CARD_NAMES, *EVENT_NAMES)
_PLAYS_A_CARD = np.isin(
    np.arange(len(Kind)), [Kind.PLAY, Kind.STOP_SCROLL, Kind.STOP_REMOVAL, Kind.STOP_MOVE, Kind.REVIVE]
)


@rule
def count_occurrences(state, option, counts):
    """Counts, in the order of `MUST_OCCUR`, the card or the event that the option is about to set off."""
    kind = state.pending[state.depth - 1].kind
    if kind == Kind.DRAW_EVENT:
        counts[CARDS + option] += 1
    elif _PLAYS_A_CARD[kind] and CARD <= option < AREA:
        counts[option - CARD] += 1
