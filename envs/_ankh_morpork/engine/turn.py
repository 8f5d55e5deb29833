"""A turn: the test for a win, playing cards symbol by symbol, and drawing up."""

from morpork.envs._ankh_morpork.engine.actions import CARD, SKIP
from morpork.envs._ankh_morpork.engine.board import clear_marks
from morpork.envs._ankh_morpork.engine.data import (
    MAX_MONEY,
    MAX_TURNS,
    Ending,
    Interrupt,
    Symbol,
)
from morpork.envs._ankh_morpork.engine.effects.cards import cards_short, draw_cards
from morpork.envs._ankh_morpork.engine.goals import conditions_met, end_game, measure
from morpork.envs._ankh_morpork.engine.hands import discard, move_card, take_from_discards
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import just_yes, offer, offer_held, offer_interrupts
from morpork.envs._ankh_morpork.engine.powers import offer_powers
from morpork.envs._ankh_morpork.engine.state import (
    IN_PLAY,
    NONE,
    NUM_MEASURES,
    Measure,
    Step,
    has,
    push,
    push_again,
    seat_after,
)
from morpork.envs._ankh_morpork.engine.steps import defines
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule


@rule
def open_turn(state: State, setup: Setup, seat: int) -> None:
    state.turn = seat
    state.turns_begun += 1
    state.plays_owed = 1
    state.plays_allowed = 0
    state.spent_powers = 0
    state.last_card = NONE
    state.ruled_out[seat] |= conditions_met(state, setup, seat)
    for which in range(NUM_MEASURES):
        state.turn_start[which] = measure(state, setup, seat, which)
    push(state, Kind.END_TURN, seat)
    push(state, Kind.PLAY, seat)


@defines(Kind.BEGIN_TURN, just_yes)
def begin_turn(state: State, setup: Setup, step: Step, action: int) -> None:
    if state.turns_begun >= MAX_TURNS:
        end_game(state, (1 << state.num_players) - 1, Ending.TRUNCATED)
    elif has(conditions_met(state, setup, step.seat), state.personality[step.seat]):
        state.turn = step.seat
        end_game(state, 1 << step.seat, Ending.PERSONALITY)
    else:
        open_turn(state, setup, step.seat)


@rule
def _plays(state: State, setup: Setup, step: Step) -> None:
    if state.plays_owed or state.plays_allowed:
        offer_held(state, step.seat, setup.playable[0], setup.playable[1])
    if state.plays_owed == 0 or state.num_options == 0:
        offer(state, SKIP)
    if state.last_card != NONE:
        offer_interrupts(state, setup, step.seat, Interrupt.TAKE_BACK)
    offer_powers(state, step.seat)


@defines(Kind.PLAY, _plays, "play {}")
def play(state: State, setup: Setup, step: Step, action: int) -> None:
    """Comes round again after each card, until the player skips it.

    `again` and `play_two` are always a card's last symbol, so counting the plays that are owed and those that
    are only allowed permits exactly the sequences that nesting them would.
    """
    card, last_card = action - CARD, state.last_card
    state.last_card = NONE
    if setup.interrupt[card] == Interrupt.TAKE_BACK:
        discard(state, card)
        take_from_discards(state, last_card, step.seat)
        return
    if state.plays_owed:
        state.plays_owed -= 1
    else:
        state.plays_allowed -= 1
    move_card(state, card, IN_PLAY)
    state.card = card
    push_again(state, step)
    push(state, Kind.NEXT_SYMBOL, step.seat)


@defines(Kind.NEXT_SYMBOL, just_yes)
def next_symbol(state: State, setup: Setup, step: Step, action: int) -> None:
    clear_marks(state)  # a stack from a user's view may lack the steps that use them up
    state.immune = state.flooded = state.marked_buildings = 0
    state.event = state.shield = NONE
    state.money[step.seat] = min(state.money[step.seat], MAX_MONEY)
    card, place = state.card, state.symbols_begun
    if place < setup.symbol_count[card] and setup.symbols[card, place] != Symbol.AGAIN:
        state.symbols_begun += 1
        push_again(state, step)
        symbol = push(state, setup.symbol_step[card, place], step.seat)
        symbol.number = setup.symbol_number[card, place]
        symbol.opens_symbol = 1
        return
    if place < setup.symbol_count[card]:
        state.plays_allowed += 1
    if state.where[card] == IN_PLAY:  # and not lying in front of someone as a loan or a penalty
        discard(state, card)
        state.last_card = card
    state.card = NONE
    state.symbols_begun = 0


@defines(Kind.PLAY_TWO, just_yes, "play two more cards")
def play_two(state: State, step: Step, action: int) -> None:
    state.plays_owed += 2


@defines(Kind.END_TURN, just_yes)
def end_turn(state: State, setup: Setup, step: Step, action: int) -> None:
    seat = step.seat
    state.plays_owed = state.plays_allowed = 0
    state.last_card = NONE
    state.turns_taken[seat] += 1
    for which in range(NUM_MEASURES):
        change = measure(state, setup, seat, which) - state.turn_start[which]
        if which == Measure.DECK:
            change -= cards_short(state, setup, seat)  # about to be drawn
        state.last_turn[seat, which] = change
        state.all_turns[seat, which] += change
    push(state, Kind.BEGIN_TURN, seat_after(state, seat, 1))
    draw_cards(state, seat, cards_short(state, setup, seat))
