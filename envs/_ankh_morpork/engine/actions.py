"""The flat action space. Players are counted from the seat that decides."""

from morpork.envs._ankh_morpork.engine.data import NUM_AREAS, NUM_CARDS, NUM_OWNERS, TROLL
from morpork.envs._ankh_morpork.engine.state import seat_after
from morpork.envs._core.contract import MAX_SEATS, State
from morpork.envs._core.jit import rule

SKIP = 0  # always means: drop the step
YES = 1
PAY = 2
REFUSE = 3
CARD = 4
AREA = CARD + NUM_CARDS
PIECE = AREA + NUM_AREAS  # area by area: mine, the next three players', a troll, a demon
PLAYER = PIECE + NUM_AREAS * NUM_OWNERS  # the next three players
POWER = PLAYER + MAX_SEATS - 1
NUM_ACTIONS = POWER + NUM_AREAS


@rule
def relative(state: State, seat: int, owner: int) -> int:
    if owner >= TROLL:
        return owner
    return owner - seat if owner >= seat else owner - seat + state.num_players


@rule
def piece_action(state: State, seat: int, area: int, owner: int) -> int:
    return PIECE + area * NUM_OWNERS + relative(state, seat, owner)


@rule
def piece_area(action: int) -> int:
    return (action - PIECE) // NUM_OWNERS


@rule
def piece_owner(state: State, seat: int, action: int) -> int:
    places = (action - PIECE) % NUM_OWNERS
    return places if places >= TROLL else seat_after(state, seat, places)


@rule
def chosen_player(state: State, seat: int, action: int) -> int:
    return seat_after(state, seat, action - PLAYER + 1)
