"""Drawing and discarding."""

from morpork.envs._ankh_morpork.engine.actions import CARD, YES
from morpork.envs._ankh_morpork.engine.data import BIT_COUNT, NUM_CARDS, NUM_GREEN
from morpork.envs._ankh_morpork.engine.goals import end_if_deck_is_empty
from morpork.envs._ankh_morpork.engine.hands import discard, move_card, take_from_discards
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import (
    just_yes,
    make_optional,
    offer,
    offer_pile,
    own_cards,
)
from morpork.envs._ankh_morpork.engine.state import DECK, DISCARDS, HAND, Step, count_down, push, push_again
from morpork.envs._ankh_morpork.engine.steps import Stream, defines
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule


@rule
def draw_cards(state: State, seat: int, count: int) -> None:
    if count > 0:
        push(state, Kind.DRAW_CARD, seat).number = count


@rule
def cards_short(state: State, setup: Setup, seat: int) -> int:
    return max(0, setup.hand_size - state.hand_size[seat] - state.penalties[seat])


@rule
def top_cards(state: State, setup: Setup, step: Step) -> None:
    if state.deck > setup.brown_cards:
        offer_pile(state, DECK, 0, NUM_GREEN)
    else:
        offer_pile(state, DECK, NUM_GREEN, NUM_CARDS)


@defines(Kind.DRAW_CARD, top_cards, "{seat} draws {}", Stream.DECK)
def draw_card(state: State, setup: Setup, step: Step, card: int) -> None:
    move_card(state, card, HAND + step.seat)
    count_down(state, step)
    end_if_deck_is_empty(state, setup)


@defines(Kind.DRAW, just_yes, "draw {number} cards")
def draw(state: State, step: Step, action: int) -> None:
    draw_cards(state, step.seat, step.number)


@defines(Kind.DRAW_PER_BUILDING, just_yes, "draw a card for each building")
def draw_per_building(state: State, step: Step, action: int) -> None:
    draw_cards(state, step.seat, BIT_COUNT[state.estates[step.seat]])


@defines(Kind.DRAW_DISCARDS, just_yes, "draw {number} cards from the discards")
def draw_discards(state: State, step: Step, action: int) -> None:
    push(state, Kind.DRAW_DISCARD, step.seat).number = step.number


@rule
def _discards(state: State, step: Step) -> None:
    offer_pile(state, DISCARDS, 0, NUM_CARDS)


@defines(Kind.DRAW_DISCARD, _discards, "{seat} draws {} from the discards", Stream.PICKS)
def draw_discard(state: State, step: Step, card: int) -> None:
    take_from_discards(state, card, step.seat)
    count_down(state, step)


@defines(Kind.DISCARD, own_cards, "discard {}")
def discard_one(state: State, step: Step, action: int) -> None:
    discard(state, action - CARD)


@rule
def _own_cards_or_stop(state: State, step: Step) -> None:
    own_cards(state, step)
    make_optional(state, step)


@defines(Kind.CASH_CARDS, _own_cards_or_stop, "discard {} for ${number}")
def cash_cards(state: State, step: Step, action: int) -> None:
    discard(state, action - CARD)
    state.money[step.seat] += step.number
    push_again(state, step)


@rule
def _own_cards_or_draw(state: State, step: Step) -> None:
    if step.number > 0:
        own_cards(state, step)
    offer(state, YES)


@defines(Kind.RENEW_HAND, _own_cards_or_draw, "discard {}")
def renew_hand(state: State, setup: Setup, step: Step, action: int) -> None:
    if action == YES:
        draw_cards(state, step.seat, cards_short(state, setup, step.seat))
    else:
        discard(state, action - CARD)
        push_again(state, step).number = step.number - 1
