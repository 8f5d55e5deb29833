"""The City Area cards. Small Gods is a reply to events, and is in replies.py."""

from morpork.envs._ankh_morpork.engine.actions import CARD, POWER
from morpork.envs._ankh_morpork.engine.board import here_or_next_door, inhabited, working_powers
from morpork.envs._ankh_morpork.engine.data import (
    DIMWELL,
    DOLLY_SISTERS,
    INCOME,
    ISLE_OF_GODS,
    SMALL_GODS,
    THE_SCOURS,
    THE_SHADES,
    UNREAL_ESTATE,
)
from morpork.envs._ankh_morpork.engine.effects.cards import draw_cards
from morpork.envs._ankh_morpork.engine.effects.placing import put_trouble
from morpork.envs._ankh_morpork.engine.hands import discard
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import offer_areas, offer_each, own_cards
from morpork.envs._ankh_morpork.engine.state import Step, pay_bank, push
from morpork.envs._ankh_morpork.engine.steps import defines
from morpork.envs._core.contract import State
from morpork.envs._core.jit import inlined, rule

PLACING_PRICE = 3
CALMING_PRICE = 2
SCOURS_INCOME = 2


@rule
def _shades_targets(state: State) -> int:
    return here_or_next_door(1 << THE_SHADES) & inhabited(state) & ~state.trouble


@rule
def ready_powers(state: State, seat: int) -> int:
    """The powers that the active player could use now."""
    ready = working_powers(state, seat) & ~state.spent_powers & ~(1 << SMALL_GODS)
    if ready == 0:
        return 0
    if state.money[seat] < PLACING_PRICE:
        ready &= ~(1 << DOLLY_SISTERS | 1 << DIMWELL)
    if state.money[seat] < CALMING_PRICE or state.trouble == 0:
        ready &= ~(1 << ISLE_OF_GODS)
    if state.hand_size[seat] == 0:
        ready &= ~(1 << THE_SCOURS)
    if _shades_targets(state) == 0:
        ready &= ~(1 << THE_SHADES)
    return ready


@inlined
def offer_powers(state: State, seat: int) -> None:
    ready = ready_powers(state, seat)
    if ready:
        offer_each(state, POWER, ready)


@rule
def use_power(state: State, seat: int, area: int) -> None:
    state.spent_powers |= 1 << area
    state.money[seat] += INCOME[area]
    if area in (DOLLY_SISTERS, DIMWELL):
        pay_bank(state, seat, PLACING_PRICE)
        push(state, Kind.PLACE_NEARBY, seat).area = area
    elif area == UNREAL_ESTATE:
        push(state, Kind.DISCARD, seat)
        draw_cards(state, seat, 1)
    elif area == THE_SCOURS:
        push(state, Kind.SCOURS_DISCARD, seat)
    elif area == THE_SHADES:
        push(state, Kind.STIR_TROUBLE, seat)
    elif area == ISLE_OF_GODS:
        pay_bank(state, seat, CALMING_PRICE)
        push(state, Kind.CALM, seat)


@defines(Kind.SCOURS_DISCARD, own_cards, "discard {} for $2")
def scours_discard(state: State, step: Step, action: int) -> None:
    discard(state, action - CARD)
    state.money[step.seat] += SCOURS_INCOME


@rule
def _near_the_shades(state: State, step: Step) -> None:
    offer_areas(state, _shades_targets(state))


defines(Kind.STIR_TROUBLE, _near_the_shades, "put trouble in {}")(put_trouble)
