"""Interrupts and Small Gods: what a player may do when something is about to happen to them.

Pieces in danger are first marked. Replies take marks off, and what is still marked is then removed or moved.
A reply's step is pushed whether or not the player holds a card for it, so the stack tells nothing of hands.
"""

from morpork.envs._ankh_morpork.engine.actions import AREA, CARD, PIECE, piece_action, piece_area, piece_owner
from morpork.envs._ankh_morpork.engine.board import clear_marks, take_minion
from morpork.envs._ankh_morpork.engine.data import (
    DEMON,
    NUM_AREAS,
    NUM_OWNERS,
    TROLL,
    Event,
    Interrupt,
    Symbol,
)
from morpork.envs._ankh_morpork.engine.hands import discard
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import (
    just_yes,
    make_optional,
    offer,
    offer_areas,
    offer_interrupts,
)
from morpork.envs._ankh_morpork.engine.state import (
    NONE,
    Step,
    count_down,
    has,
    pay_bank,
    push,
    push_again,
    seat_after,
)
from morpork.envs._ankh_morpork.engine.steps import defines
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule

SHIELD_PRICE = 3


@rule
def current_symbol(state: State, setup: Setup) -> int:
    if state.card == NONE or state.symbols_begun == 0:
        return NONE
    return setup.symbols[state.card, state.symbols_begun - 1] + 0


@rule
def name_player(state: State, step: Step, seat: int) -> None:
    """Lets a player whom a scroll names cancel `step`, just pushed, with Wallace Sonky."""
    step.named |= 1 << seat
    push(state, Kind.STOP_SCROLL, seat)


@rule
def aim(state: State, kind: int, seat: int, target: int, number: int) -> None:
    """Pushes a step between the active player and another, who may first cancel it. Either may act in it."""
    step = push(state, kind, seat)
    step.target = target
    step.number = number
    name_player(state, step, target if seat == state.turn else seat)


@rule
def _sonky(state: State, setup: Setup, step: Step) -> None:
    offer_interrupts(state, setup, step.seat, Interrupt.STOP_SCROLL)
    make_optional(state, step)


@defines(Kind.STOP_SCROLL, _sonky, "stop the scroll with {}")
def stop_scroll(state: State, step: Step, action: int) -> None:
    discard(state, action - CARD)
    state.immune |= 1 << step.seat


@rule
def push_for_piece(state: State, kind: int, area: int, owner: int) -> None:
    """Pushes a reply for a piece's owner. Trolls and demons have nobody to speak for them."""
    if owner < TROLL:
        push(state, kind, owner).area = area


@rule
def push_shield(state: State) -> None:
    if state.shield != NONE:
        push(state, Kind.SHIELD, state.shield)


@rule
def remove_marked(state: State, area: int) -> None:
    """Removes the area's marked minions, after the cards that stop and before those that revive."""
    push(state, Kind.CARRY_OUT_REMOVAL, state.turn).area = area
    for places in range(state.num_players - 1, -1, -1):
        seat = seat_after(state, state.turn, places)
        if state.marked[area, seat]:
            push_for_piece(state, Kind.STOP_REMOVAL, area, seat)


@rule
def remove_minion(state: State, area: int, owner: int) -> None:
    if not has(state.immune, owner):
        state.marked[area, owner] = 1
        remove_marked(state, area)
        push_shield(state)


@rule
def _stoppers(state: State, setup: Setup, step: Step) -> None:
    if state.marked[step.area, step.seat] == 0:
        return
    if step.kind == Kind.STOP_REMOVAL:
        offer_interrupts(state, setup, step.seat, Interrupt.STOP_REMOVAL)
    symbol = current_symbol(state, setup)
    if step.seat != state.turn and symbol != Symbol.EVENT:
        offer_interrupts(state, setup, step.seat, Interrupt.STOP_PLAYER)
        if symbol == Symbol.SCROLL:
            offer_interrupts(state, setup, step.seat, Interrupt.STOP_SCROLL)
    make_optional(state, step)


@defines(Kind.STOP_REMOVAL, _stoppers, "save the minion in {area} with {}")
@defines(Kind.STOP_MOVE, _stoppers, "keep the minion in {area} with {}")
def stop(state: State, setup: Setup, step: Step, action: int) -> None:
    discard(state, action - CARD)
    if setup.first_rulings and setup.interrupt[action - CARD] == Interrupt.STOP_SCROLL:
        state.immune |= 1 << step.seat
    if step.kind == Kind.STOP_MOVE:
        clear_marks(state)  # in a swap, the other minion stays too
    else:
        state.marked[step.area, step.seat] -= 1


@defines(Kind.CARRY_OUT_REMOVAL, just_yes)
def carry_out_removal(state: State, step: Step, action: int) -> None:
    for places in range(NUM_OWNERS - 1, -1, -1):
        if state.num_players <= places < TROLL:
            continue
        owner = places if places >= TROLL else seat_after(state, state.turn, places)
        lost = min(state.marked[step.area, owner], state.minions[step.area, owner])
        state.marked[step.area, owner] = 0
        for _ in range(lost):
            take_minion(state, step.area, owner)
        if lost and owner < TROLL:
            revival = push(state, Kind.REVIVE, owner)
            revival.area = step.area
            revival.number = lost


@rule
def _revivers(state: State, setup: Setup, step: Step) -> None:
    offer_interrupts(state, setup, step.seat, Interrupt.REVIVE)
    make_optional(state, step)


@defines(Kind.REVIVE, _revivers, "bring the minion back with {}")
def revive(state: State, step: Step, action: int) -> None:
    discard(state, action - CARD)
    count_down(state, step)
    push(state, Kind.PLACE_REVIVED, step.seat).area = step.area


@rule
def arriving(state: State) -> int:
    """Who the current event brings onto the board, if anyone."""
    if state.event == Event.DEMONS:
        return DEMON
    return TROLL if state.event == Event.TROLLS else NONE


@rule
def _shieldable(state: State, step: Step) -> None:
    seat = step.seat
    if state.money[seat] < SHIELD_PRICE:
        return
    offer_areas(state, state.marked_buildings & state.estates[seat])
    owner = seat if arriving(state) == NONE else arriving(state)
    for area in range(NUM_AREAS):
        if state.marked[area, owner] and has(state.presence[seat] | state.estates[seat], area):
            offer(state, piece_action(state, seat, area, owner))
    make_optional(state, step)


@defines(Kind.SHIELD, _shieldable, "pay $3 to Small Gods for {}")
def shield(state: State, step: Step, action: int) -> None:
    pay_bank(state, step.seat, SHIELD_PRICE)
    if action < PIECE:
        state.marked_buildings &= ~(1 << (action - AREA))
    else:
        state.marked[piece_area(action), piece_owner(state, step.seat, action)] -= 1
    push_again(state, step)
