"""The options of a step on an imagined board. The lists are the engine's own."""

import numpy as np

from morpork.agents._scripted.heuristic.position import Board, Mind
from morpork.envs.internal.board_engine import DEFINITIONS, offer
from morpork.envs.internal.board_game import SKIP, YES, Kind
from morpork.envs.internal.compiled import rule

# The whole of the engine's switch would need the whole state, hands and deck included.
_placements = DEFINITIONS[Kind.MINION].offers
_sites = DEFINITIONS[Kind.BUILD].offers
_victims = DEFINITIONS[Kind.ASSASSINATE].offers
_troubled_areas = DEFINITIONS[Kind.CALM].offers
_other_players = DEFINITIONS[Kind.ROB_ONE].offers
_players_to_pay = DEFINITIONS[Kind.PAID_RELOCATE].offers
_payees = DEFINITIONS[Kind.PICK_PAYEE].offers
_own_cards = DEFINITIONS[Kind.DISCARD].offers
_own_buildings = DEFINITIONS[Kind.GIVE_UP_BUILDING].offers
_their_buildings = DEFINITIONS[Kind.BURN].offers
_own_minions = DEFINITIONS[Kind.RELOCATE].offers
_rival_minions = DEFINITIONS[Kind.PUSH_MINION].offers
_fugitives = DEFINITIONS[Kind.FLEE_TROUBLE].offers
_students = DEFINITIONS[Kind.EXPEL].offers
_swappable = DEFINITIONS[Kind.SWAP_MINIONS].offers
_minions_elsewhere = DEFINITIONS[Kind.SWAP_WITH].offers
_destinations = DEFINITIONS[Kind.MOVE_TO].offers
_calm_areas = DEFINITIONS[Kind.TROUBLE_ANYWHERE].offers
_beside_trouble = DEFINITIONS[Kind.TROUBLE_SPREADS].offers
_near_the_shades = DEFINITIONS[Kind.STIR_TROUBLE].offers


def _offering_as(*kinds: Kind) -> np.ndarray:
    lists = [DEFINITIONS[kind].offers for kind in kinds]
    return np.array([DEFINITIONS[kind].offers in lists for kind in Kind])


PLACES = _offering_as(Kind.MINION)
BUILDS = _offering_as(Kind.BUILD)
_NAMES_A_PLAYER = _offering_as(Kind.ROB_ONE, Kind.SELL_CARD)
_PAYS_A_PLAYER = _offering_as(Kind.PAID_RELOCATE)
_TAKES_A_CARD = _offering_as(Kind.DISCARD, Kind.CASH_CARDS, Kind.RENEW_HAND)


@rule
def list_options(board: Board, mind: Mind) -> None:
    """Of the top step, into `board.options`."""
    step = board.pending[board.depth - 1]
    kind = step.kind
    board.num_options = 0
    if PLACES[kind]:
        _placements(board, step)
    elif BUILDS[kind]:
        _sites(board, mind.setup[0], step)
    elif _NAMES_A_PLAYER[kind]:
        _other_players(board, step)
    elif _PAYS_A_PLAYER[kind]:
        _players_to_pay(board, step)
    elif _TAKES_A_CARD[kind]:
        _own_cards(board, step)
        if kind == Kind.CASH_CARDS or kind == Kind.RENEW_HAND:
            offer(board, SKIP)
    elif kind == Kind.ASSASSINATE:
        _victims(board, step)
    elif kind == Kind.CALM or kind == Kind.EARN_BRAWL:
        _troubled_areas(board, step)
    elif kind == Kind.PICK_PAYEE:
        _payees(board, step)
    elif kind == Kind.GIVE_UP_BUILDING:
        _own_buildings(board, step)
    elif kind == Kind.BURN:
        _their_buildings(board, step)
    elif kind == Kind.RELOCATE:
        _own_minions(board, step)
    elif kind == Kind.PUSH_MINION:
        _rival_minions(board, step)
    elif kind == Kind.FLEE_TROUBLE:
        _fugitives(board, step)
    elif kind == Kind.EXPEL:
        _students(board, step)
    elif kind == Kind.SWAP_MINIONS:
        _swappable(board, step)
    elif kind == Kind.SWAP_WITH:
        _minions_elsewhere(board, step)
    elif kind == Kind.MOVE_TO:
        _destinations(board, step)
    elif kind == Kind.TROUBLE_ANYWHERE:
        _calm_areas(board, step)
    elif kind == Kind.TROUBLE_SPREADS:
        _beside_trouble(board, step)
    elif kind == Kind.STIR_TROUBLE:
        _near_the_shades(board, step)
    else:
        offer(board, YES)
