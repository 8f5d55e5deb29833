"""Moving minions."""

from morpork.envs._ankh_morpork.engine.actions import AREA, YES, chosen_player, piece_area, piece_owner
from morpork.envs._ankh_morpork.engine.board import add_minion, clear_marks, inhabited, take_minion
from morpork.envs._ankh_morpork.engine.data import ALL_AREAS, BIT_COUNT, NEIGHBOURS
from morpork.envs._ankh_morpork.engine.effects.money import pay_then
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import (
    ANYONE,
    offer,
    offer_areas,
    offer_pieces,
    own_minions,
    players_to_pay,
)
from morpork.envs._ankh_morpork.engine.replies import push_for_piece
from morpork.envs._ankh_morpork.engine.state import Step, push, push_again, seat_after
from morpork.envs._ankh_morpork.engine.steps import defines
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule


@rule
def choose_destination(state: State, seat: int, piece: int, destinations: int) -> None:
    move = push(state, Kind.MOVE_TO, seat)
    move.owner = piece_owner(state, seat, piece)
    move.area = piece_area(piece)
    move.areas = destinations


@rule
def _rival_minions(state: State, step: Step) -> None:
    offer_pieces(state, step.seat, ALL_AREAS, ANYONE & ~(1 << step.seat))


@rule
def _own_minions_in_trouble(state: State, step: Step) -> None:
    offer_pieces(state, step.seat, state.trouble, 1 << step.seat)


@defines(Kind.PUSH_MINION, _rival_minions, "move {}")
@defines(Kind.FLEE_TROUBLE, _own_minions_in_trouble, "move {}")
def move_next_door(state: State, step: Step, action: int) -> None:
    choose_destination(state, step.seat, action, NEIGHBOURS[piece_area(action)])


@defines(Kind.RELOCATE, own_minions, "move {}")
def relocate(state: State, step: Step, action: int) -> None:
    choose_destination(state, step.seat, action, ALL_AREAS & ~(1 << piece_area(action)))


@defines(Kind.PAID_RELOCATE, players_to_pay, "pay ${number} to {}, then move a minion")
def paid_relocate(state: State, setup: Setup, step: Step, action: int) -> None:
    pay_then(state, setup, step, chosen_player(state, step.seat, action), Kind.RELOCATE, step.seat)


@rule
def _destinations(state: State, step: Step) -> None:
    offer_areas(state, step.areas)


@defines(Kind.MOVE_TO, _destinations, "move {piece} to {}")
def move_to(state: State, step: Step, action: int) -> None:
    if step.owner == step.seat:  # nobody can stop that
        _move(state, step.owner, step.area, action - AREA)
        return
    move = push_again(state, step)
    move.kind = Kind.CARRY_OUT_MOVE
    move.other_area = action - AREA
    state.marked[step.area, step.owner] = 1
    push_for_piece(state, Kind.STOP_MOVE, step.area, step.owner)


@rule
def _move(state: State, owner: int, origin: int, destination: int) -> None:
    if state.minions[origin, owner]:
        take_minion(state, origin, owner)
        add_minion(state, destination, owner)


@rule
def _if_not_stopped(state: State, step: Step) -> None:
    if state.marked[step.area, step.owner] and state.minions[step.area, step.owner]:
        offer(state, YES)


@defines(Kind.CARRY_OUT_MOVE, _if_not_stopped)
def carry_out_move(state: State, step: Step, action: int) -> None:
    clear_marks(state)
    _move(state, step.owner, step.area, step.other_area)


@rule
def _swappable(state: State, step: Step) -> None:
    if BIT_COUNT[inhabited(state)] > 1:
        offer_pieces(state, step.seat, ALL_AREAS, ANYONE)


@defines(Kind.SWAP_MINIONS, _swappable, "exchange {}")
def swap_minions(state: State, step: Step, action: int) -> None:
    first = push(state, Kind.SWAP_WITH, step.seat)
    first.owner = piece_owner(state, step.seat, action)
    first.area = piece_area(action)


@rule
def _minions_elsewhere(state: State, step: Step) -> None:
    offer_pieces(state, step.seat, ALL_AREAS & ~(1 << step.area), ANYONE)


@defines(Kind.SWAP_WITH, _minions_elsewhere, "exchange {piece} with {}")
def swap_with(state: State, step: Step, action: int) -> None:
    swap = push_again(state, step)
    swap.kind = Kind.CARRY_OUT_SWAP
    swap.other_owner = piece_owner(state, step.seat, action)
    swap.other_area = piece_area(action)
    state.marked[swap.area, swap.owner] = state.marked[swap.other_area, swap.other_owner] = 1
    for places in range(state.num_players - 1, 0, -1):
        seat = seat_after(state, step.seat, places)
        if seat == swap.owner:
            push_for_piece(state, Kind.STOP_MOVE, swap.area, seat)
        elif seat == swap.other_owner:
            push_for_piece(state, Kind.STOP_MOVE, swap.other_area, seat)


@rule
def _if_neither_is_stopped(state: State, step: Step) -> None:
    if step.area != step.other_area and state.minions[step.other_area, step.other_owner]:
        _if_not_stopped(state, step)


@defines(Kind.CARRY_OUT_SWAP, _if_neither_is_stopped)
def carry_out_swap(state: State, step: Step, action: int) -> None:
    clear_marks(state)
    take_minion(state, step.area, step.owner)
    take_minion(state, step.other_area, step.other_owner)
    add_minion(state, step.other_area, step.owner)
    add_minion(state, step.area, step.other_owner)
