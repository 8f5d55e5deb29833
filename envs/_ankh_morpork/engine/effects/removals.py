"""Choosing minions to remove. What their owners may do about it is in replies.py."""

from morpork.envs._ankh_morpork.engine.actions import chosen_player, piece_area, piece_owner
from morpork.envs._ankh_morpork.engine.data import UNREAL_ESTATE
from morpork.envs._ankh_morpork.engine.effects.money import pay_then
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import (
    ANYONE,
    ROLL_AREA,
    die_faces,
    just_yes,
    offer_pieces,
    own_minions,
    players_to_pay,
)
from morpork.envs._ankh_morpork.engine.replies import remove_minion
from morpork.envs._ankh_morpork.engine.state import Step, count_down, push, seat_after
from morpork.envs._ankh_morpork.engine.steps import Stream, defines
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule


@rule
def _rivals_in_trouble(state: State, step: Step) -> None:
    """Never the active player's, even when a hired player picks."""
    offer_pieces(state, step.seat, state.trouble, ANYONE & ~(1 << state.turn))


@rule
def _anyone_in_trouble(state: State, step: Step) -> None:
    offer_pieces(state, step.seat, state.trouble, ANYONE)


@rule
def _anyone_there(state: State, step: Step) -> None:
    offer_pieces(state, step.seat, 1 << step.area, ANYONE)


@rule
def _anyone_at_the_university(state: State, step: Step) -> None:
    offer_pieces(state, step.seat, 1 << UNREAL_ESTATE, ANYONE)


@defines(Kind.ASSASSINATE, _rivals_in_trouble, "assassinate {}")
@defines(Kind.REMOVE_FOR_HIRE, _rivals_in_trouble, "remove {}")
@defines(Kind.REMOVE_IN_TROUBLE, _anyone_in_trouble, "remove {}")
@defines(Kind.REMOVE_THERE, _anyone_there, "remove {}")
@defines(Kind.REMOVE_OWN, own_minions, "remove {}")
@defines(Kind.EXPEL, _anyone_at_the_university, "remove {}")
def remove_chosen(state: State, step: Step, action: int) -> None:
    remove_minion(state, piece_area(action), piece_owner(state, step.seat, action))


@defines(Kind.RAMPAGE, just_yes, "roll for {number} areas, and remove a minion in each")
def rampage(state: State, step: Step, action: int) -> None:
    push(state, Kind.ROLL_VICTIM, step.seat).number = step.number


@defines(Kind.ROLL_VICTIM, die_faces, ROLL_AREA, Stream.DICE)
def roll_victim(state: State, step: Step, area: int) -> None:
    count_down(state, step)
    push(state, Kind.REMOVE_THERE, step.seat).area = area


@defines(Kind.CULL, just_yes, "make each other player remove a minion")
def cull(state: State, step: Step, action: int) -> None:
    for places in range(state.num_players - 1, 0, -1):
        push(state, Kind.REMOVE_OWN, seat_after(state, step.seat, places))


@defines(Kind.PAID_ASSASSINATION, players_to_pay, "pay ${number} to {}, then assassinate")
def paid_assassination(state: State, setup: Setup, step: Step, action: int) -> None:
    pay_then(state, setup, step, chosen_player(state, step.seat, action), Kind.ASSASSINATE, step.seat)


@defines(Kind.HIRE_ASSASSIN, players_to_pay, "pay ${number} to {} to remove a minion")
def hire_assassin(state: State, setup: Setup, step: Step, action: int) -> None:
    hired = chosen_player(state, step.seat, action)
    pay_then(state, setup, step, hired, Kind.REMOVE_FOR_HIRE, hired)
