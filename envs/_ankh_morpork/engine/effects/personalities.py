"""Dealing personalities, looking at the unused ones, and changing one's own."""

from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import just_yes, offer_each
from morpork.envs._ankh_morpork.engine.state import NONE, NUM_MEASURES, Step, push
from morpork.envs._ankh_morpork.engine.steps import Stream, defines
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import rule


@rule
def unused_personalities(state: State, setup: Setup) -> int:
    unused = setup.personalities + 0
    for seat in range(state.num_players):
        if state.personality[seat] != NONE:
            unused &= ~(1 << state.personality[seat])
    return unused


@rule
def _unused(state: State, setup: Setup, step: Step) -> None:
    offer_each(state, 0, unused_personalities(state, setup))


@rule
def _see_unused(state: State, viewer: int, personalities: int) -> None:
    for seat in range(state.num_players):
        if seat != viewer:
            state.seen_unused[viewer, seat] |= personalities


@rule
def give_personality(state: State, setup: Setup, seat: int, personality: int) -> None:
    """One that lies face up rules out all the others, so whatever reads the clues reads it too."""
    state.personality[seat] = personality
    state.ruled_out[seat] = setup.personalities & ~(1 << personality) if setup.open_personalities else 0


@defines(Kind.DEAL_PERSONALITY, _unused, "{seat} is {}", Stream.PERSONALITIES)
def deal_personality(state: State, setup: Setup, step: Step, personality: int) -> None:
    give_personality(state, setup, step.seat, personality)


@defines(Kind.PEEK_PERSONALITIES, just_yes, "see all but one of the unused personalities")
def peek_personalities(state: State, step: Step, action: int) -> None:
    push(state, Kind.HIDE_PERSONALITY, step.seat)


@defines(Kind.HIDE_PERSONALITY, _unused, "{seat} sees all but {}", Stream.PERSONALITIES)
def hide_personality(state: State, setup: Setup, step: Step, hidden: int) -> None:
    _see_unused(state, step.seat, unused_personalities(state, setup) & ~(1 << hidden))


@defines(Kind.SWAP_PERSONALITY, just_yes, "exchange your personality for an unused one")
def swap_personality(state: State, step: Step, action: int) -> None:
    push(state, Kind.NEW_PERSONALITY, step.seat)


@defines(Kind.NEW_PERSONALITY, _unused, "{seat} becomes {}", Stream.PERSONALITIES)
def new_personality(state: State, setup: Setup, step: Step, personality: int) -> None:
    seat = step.seat
    _see_unused(state, seat, 1 << state.personality[seat])
    give_personality(state, setup, seat, personality)
    # Nothing that anyone had learnt about this player's personality holds any longer.
    state.turns_taken[seat] = 0
    for viewer in range(state.num_players):
        state.seen_unused[viewer, seat] = 0
    for which in range(NUM_MEASURES):
        state.last_turn[seat, which] = state.all_turns[seat, which] = 0
