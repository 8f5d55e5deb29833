"""The narrativium economy. A shared pool is written on every sheet, so that all else reads it alike."""

from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule
from morpork.envs._narrative.engine import events
from morpork.envs._narrative.engine.events import note
from morpork.envs._narrative.engine.layout import DEAD


@rule
def earn(state: State, setup: Setup, seat: int, amount: int) -> None:
    """A negative amount is spent or lost. What goes over the cap is lost too."""
    held = min(max(int(state.party[seat].narrativium) + amount, 0), setup.cap)
    state.party[seat].narrativium = held
    if setup.shared_pool:
        for other in range(state.num_players):
            state.party[other].narrativium = held


@rule
def expire(state: State, setup: Setup) -> None:
    if not setup.carry_over:
        for seat in range(state.num_players):
            state.party[seat].narrativium = 0


@rule
def refresh(state: State, setup: Setup) -> None:
    if setup.refresh > 0 or not setup.carry_over:
        for seat in range(state.num_players):
            if state.party[seat].status != DEAD:
                earn(state, setup, seat, setup.refresh)
        for seat in range(1 if setup.shared_pool else state.num_players):
            if setup.shared_pool or state.party[seat].status != DEAD:
                note(state, events.REFRESHED, seat, state.party[seat].narrativium, 0)


@rule
def left_over(state: State, setup: Setup, seat: int) -> float:
    """The unspent points of a seat that is not dead. Such seats have equal shares of a pool."""
    owners = 0
    for other in range(state.num_players):
        owners += state.party[other].status != DEAD
    return int(state.party[seat].narrativium) / (owners if setup.shared_pool else 1)
