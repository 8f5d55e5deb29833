"""The loop that runs the stack of steps."""

from pathlib import Path

import numpy as np

# Importing these defines their steps.
from morpork.envs._ankh_morpork.engine import events  # noqa: F401
from morpork.envs._ankh_morpork.engine.actions import POWER, SKIP
from morpork.envs._ankh_morpork.engine.board import judge_control
from morpork.envs._ankh_morpork.engine.data import NUM_AREAS, NUM_CARDS, NUM_OWNERS, Ending
from morpork.envs._ankh_morpork.engine.effects import exchanges, gambles, personalities, removals  # noqa: F401
from morpork.envs._ankh_morpork.engine.goals import end_game
from morpork.envs._ankh_morpork.engine.hands import tally
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.offers import offer
from morpork.envs._ankh_morpork.engine.powers import offer_powers, use_power
from morpork.envs._ankh_morpork.engine.state import NONE, copy_step
from morpork.envs._ankh_morpork.engine.steps import DEFINITIONS, dispatcher
from morpork.envs._ankh_morpork.engine.turn import open_turn
from morpork.envs._core import contract
from morpork.envs._core.contract import CHANCE, MAX_SEATS, OVER, Setup, State
from morpork.envs._core.jit import inlined, kernel, rule, shared

TITLE = "the Ankh-Morpork rules"
_SOURCES = (Path(__file__).parent, Path(contract.__file__))

_offers = dispatcher("offers", "step")
_resolve = dispatcher("resolve", "step, option")
_STREAM = np.array([NONE if (stream := DEFINITIONS[kind].stream) is None else stream for kind in Kind])


@inlined
def list_options(state: State, setup: Setup) -> None:
    """Of the top step."""
    step = state.pending[state.depth - 1]
    state.num_options = 0
    if step.named & state.immune:
        return
    _offers(state, setup, step)
    if step.opens_symbol:
        if step.kind != Kind.EVENT:
            offer(state, SKIP)
        offer_powers(state, step.seat)
    state.stream = max(_STREAM[step.kind], 0)
    state.to_move = step.seat + 0 if _STREAM[step.kind] == NONE else CHANCE


@inlined
def take(state: State, setup: Setup, option: int) -> None:
    """One option, and none of the forced steps after it."""
    is_action = state.to_move != CHANCE
    if is_action and option >= POWER:  # the step waits beneath the power's own
        use_power(state, state.to_move, option - POWER)
        return
    state.depth -= 1
    if not (is_action and option == SKIP):
        copy_step(state.pending[state.depth], state.current[0])
        _resolve(state, setup, state.current[0], option)


@inlined
def is_forced(state: State) -> bool:
    """The game's first card is asked for in any case, so that no game ends before its first decision."""
    if state.num_options != 1:
        return False
    has_just_begun = state.turns_begun == 1 and state.current[0].kind == Kind.BEGIN_TURN
    return not (has_just_begun and state.pending[state.depth - 1].kind == Kind.PLAY)


@inlined
def is_turn_played(state: State) -> bool:
    """Where `apply_within_turn` stops: nothing is drawn yet, and the only option goes on from there."""
    return state.to_move != OVER and state.pending[state.depth - 1].kind == Kind.END_TURN


@shared(TITLE, *_SOURCES)
def run_steps(state: State, setup: Setup, option: int, within_turn: bool) -> None:
    while True:
        take(state, setup, option)
        if state.to_move == OVER:
            return
        while True:
            list_options(state, setup)
            if state.num_options:
                break
            state.depth -= 1
        if setup.stepwise or not is_forced(state) or (within_turn and is_turn_played(state)):
            return
        option = state.options[0] + 0


@inlined
def apply(state: State, setup: Setup, option: int) -> None:
    run_steps(state, setup, option, False)


@inlined
def apply_within_turn(state: State, setup: Setup, option: int) -> None:
    """`apply`, which also stops at the end of a turn, before its player draws up."""
    run_steps(state, setup, option, True)


@rule
def probability(state: State, setup: Setup, outcome: int) -> float:
    return 1.0 / state.num_options


@rule
def forfeit(state: State, setup: Setup, seat: int) -> None:
    end_game(state, (1 << state.num_players) - 1 & ~(1 << seat), Ending.FORFEIT)


@rule
def _recount(state: State) -> None:
    for owner in range(NUM_OWNERS):
        state.presence[owner] = state.on_board[owner] = 0
        for area in range(NUM_AREAS):
            state.on_board[owner] += state.minions[area, owner]
            if state.minions[area, owner]:
                state.presence[owner] |= 1 << area
    state.deck = 0
    for seat in range(MAX_SEATS):
        state.estates[seat] = state.hand_size[seat] = state.loans[seat] = state.penalties[seat] = 0
        state.hand[seat, 0] = state.hand[seat, 1] = 0
    for area in range(NUM_AREAS):
        judge_control(state, area)
        if state.building[area] != NONE:
            state.estates[state.building[area]] |= 1 << area
    for card in range(NUM_CARDS):
        tally(state, card, 1)


@rule
def complete_state(state: State, setup: Setup) -> None:
    """Finishes a state that was filled in: its derived fields and its options. It never moves the game on.

    With no steps pending, the state stands at the start of `state.turn`'s turn.
    """
    _recount(state)
    if state.depth == 0:
        open_turn(state, setup, state.turn)
    list_options(state, setup)


@kernel(TITLE, *_SOURCES, holds_gil=True)
def complete(states: np.ndarray, setups: np.ndarray) -> None:
    complete_state(states[0], setups[0])
