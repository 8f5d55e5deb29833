"""Listing options, and the lists that several kinds of step share."""

import numpy as np

from morpork.envs._ankh_morpork.engine.actions import AREA, CARD, PLAYER, SKIP, YES, piece_action
from morpork.envs._ankh_morpork.engine.data import ALL_AREAS, NUM_AREAS, NUM_OWNERS
from morpork.envs._ankh_morpork.engine.hands import first_card
from morpork.envs._ankh_morpork.engine.state import Step, has
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import inlined, rule

ANYONE = (1 << NUM_OWNERS) - 1
ROLL_AREA = "roll {}: {rolled_area}"  # the prompt of a roll that names an area


@rule
def offer(state: State, option: int) -> None:
    state.options[state.num_options] = option
    state.num_options += 1


@rule
def _offer_spaced(state: State, first_option: int, spacing: int, members: int) -> None:
    count = state.num_options + 0
    for member in range(NUM_AREAS):
        # Written always and kept sometimes, which is quicker than a branch that cannot be predicted.
        state.options[np.uint64(count)] = first_option + member * spacing
        count += (members >> member) & 1
    state.num_options = count


@rule
def offer_each(state: State, first_option: int, members: int) -> None:
    """Offers `first_option + n` for each member n of a set of at most 12."""
    _offer_spaced(state, first_option, 1, members)


@rule
def offer_areas(state: State, areas: int) -> None:
    offer_each(state, AREA, areas)


@inlined
def offer_held(state: State, seat: int, green: int, brown: int) -> None:
    """Offers the seat's cards among these, which are sets as in `state.hand`."""
    for colour in range(2):
        cards = state.hand[seat, colour] & (brown if colour else green)
        while cards:
            offer(state, CARD + first_card(cards, colour))
            cards &= cards - 1


@rule
def offer_hand(state: State, seat: int) -> None:
    offer_held(state, seat, -1, -1)


@rule
def offer_interrupts(state: State, setup: Setup, seat: int, interrupt: int) -> None:
    offer_held(state, seat, setup.interrupts[interrupt, 0], setup.interrupts[interrupt, 1])


@rule
def offer_pile(state: State, place: int, first: int, last: int) -> None:
    """Offers those of a range of cards that are in the deck, or in the discards, as chance outcomes."""
    count = 0
    for card in range(first, last):
        state.options[np.uint64(count)] = card  # an unsigned index needs no test of its sign
        count += state.where[np.uint64(card)] == place
    state.num_options = count


@rule
def offer_pieces(state: State, seat: int, areas: int, owners: int) -> None:
    for owner in range(NUM_OWNERS):
        found = areas & state.presence[owner]
        if found and has(owners, owner):
            _offer_spaced(state, piece_action(state, seat, 0, owner), NUM_OWNERS, found)


@rule
def make_optional(state: State, step: Step) -> None:
    """Lets the player decline what is on offer. The first step of a symbol can be skipped in any case."""
    if state.num_options and not step.opens_symbol:
        offer(state, SKIP)


@rule
def just_yes(state: State, step: Step) -> None:
    offer(state, YES)


@rule
def die_faces(state: State, step: Step) -> None:
    offer_each(state, 0, ALL_AREAS)


@rule
def other_players(state: State, step: Step) -> None:
    offer_each(state, PLAYER, (1 << (state.num_players - 1)) - 1)


@rule
def players_to_pay(state: State, step: Step) -> None:
    if state.money[step.seat] >= step.number:
        other_players(state, step)


@rule
def own_cards(state: State, step: Step) -> None:
    offer_hand(state, step.seat)


@rule
def own_minions(state: State, step: Step) -> None:
    offer_pieces(state, step.seat, ALL_AREAS, 1 << step.seat)


@rule
def troubled_areas(state: State, step: Step) -> None:
    offer_areas(state, state.trouble)
