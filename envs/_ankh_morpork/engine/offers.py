"""Listing options, and the lists that several kinds of step share."""

from morpork.envs._ankh_morpork.engine.actions import AREA, CARD, PLAYER, SKIP, YES, piece_action
from morpork.envs._ankh_morpork.engine.data import ALL_AREAS, NUM_AREAS, NUM_CARDS, NUM_OWNERS
from morpork.envs._ankh_morpork.engine.state import HAND, Step, has
from morpork.envs._core.contract import State
from morpork.envs._core.jit import rule

ANYONE = (1 << NUM_OWNERS) - 1
ROLL_AREA = "roll {}: {rolled_area}"  # the prompt of a roll that names an area


@rule
def offer(state: State, option: int) -> None:
    state.options[state.num_options] = option
    state.num_options += 1


@rule
def offer_each(state: State, first_option: int, members: int) -> None:
    """Offers `first_option + n` for each member n of a set of at most 12."""
    count = state.num_options
    for member in range(NUM_AREAS):
        # Written always and kept sometimes, which is quicker than a branch that cannot be predicted.
        state.options[count] = first_option + member
        count += (members >> member) & 1
    state.num_options = count


@rule
def offer_areas(state: State, areas: int) -> None:
    offer_each(state, AREA, areas)


@rule
def offer_cards(state: State, first_option: int, place: int) -> None:
    for card in range(NUM_CARDS):
        if state.where[card] == place:
            offer(state, first_option + card)


@rule
def offer_pieces(state: State, seat: int, areas: int, owners: int) -> None:
    for owner in range(NUM_OWNERS):
        found = areas & state.presence[owner]
        if found and has(owners, owner):
            for area in range(NUM_AREAS):
                if has(found, area):
                    offer(state, piece_action(state, seat, area, owner))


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
    offer_cards(state, CARD, HAND + step.seat)


@rule
def own_minions(state: State, step: Step) -> None:
    offer_pieces(state, step.seat, ALL_AREAS, 1 << step.seat)


@rule
def troubled_areas(state: State, step: Step) -> None:
    offer_areas(state, state.trouble)
