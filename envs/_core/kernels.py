"""The compiled entry points, written once. `rules.load_kernels` runs this module anew for each engine.

Python passes a single record as an array of one. Callers check every index before it gets here.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numba import config, int64, prange, typeof

from morpork.envs._core import contract, dealing
from morpork.envs._core.contract import CHANCE, MAX_STREAMS, OVER, Setup, State
from morpork.envs._core.dealing import next_deal, uniform
from morpork.envs._core.jit import fetch_and_add, inlined, kernel, prefetch_row, rule

engine: Any = globals()["engine"]  # put here by the loader
SOURCES = (Path(engine.__file__).parent, Path(__file__), Path(contract.__file__), Path(dealing.__file__))
entry = kernel(engine.TITLE, *SOURCES)

RESTART = -1  # in place of an action: begin the slot's next deal
REFUSED = -3  # in place of who is to move
_PLAYOUT_STREAM = MAX_STREAMS - 1
_GAMES_PER_CLAIM = 16


@inlined
def _is_option(state: State, option: int) -> bool:
    found = False
    for index in range(state.num_options):
        found |= state.options[index] == option
    return found


@inlined
def sample_outcome(state: State, setup: Setup, slot: Any) -> int:
    remaining = uniform(slot, state.stream)
    for index in range(state.num_options - 1):
        remaining -= engine.probability(state, setup, state.options[index])
        if remaining < 0.0:
            return state.options[index]
    return state.options[state.num_options - 1]


@rule
def _resolve_chance(state: State, setup: Setup, slot: Any) -> None:
    while state.to_move == CHANCE:
        engine.apply(state, setup, sample_outcome(state, setup, slot))


@inlined
def _act(state: State, setup: Setup, slot: Any, action: int) -> None:
    """Takes the action and the chance after it. An illegal one forfeits."""
    if _is_option(state, action):
        engine.apply(state, setup, action)
        _resolve_chance(state, setup, slot)
    else:
        engine.forfeit(state, setup, state.to_move)


@inlined
def _write_mask(state: State, seat: int, mask: np.ndarray) -> None:
    for index in range(len(mask)):
        mask[index] = 0
    if state.to_move == seat:
        for index in range(state.num_options):
            mask[state.options[index]] = 1


@entry
def apply(states: np.ndarray, setups: np.ndarray, option: int) -> bool:
    """Takes an action or a chance outcome. False, and nothing changes, if it is not on offer."""
    if not _is_option(states[0], option):
        return False
    engine.apply(states[0], setups[0], option)
    return True


@entry
def advance(
    states: np.ndarray, setups: np.ndarray, slots: np.ndarray, action: int, refuse_illegal: bool
) -> tuple[int, bool]:
    """One game's step, on the slot's deal. Returns who is to move, and whether the returns have changed."""
    state, setup, slot = states[0], setups[0], slots[0]
    if action == RESTART:
        next_deal(slot)
        _resolve_chance(state, setup, slot)
        return state.to_move + 0, False
    if refuse_illegal and not _is_option(state, action):
        return REFUSED, False
    _act(state, setup, slot, action)
    is_paid = False
    for seat in range(state.num_players):
        is_paid |= state.returns[seat] != slot.paid[seat]
        slot.paid[seat] = state.returns[seat]
    return state.to_move + 0, is_paid


@entry
def probabilities(states: np.ndarray, setups: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(out)):
        out[index] = engine.probability(states[0], setups[0], states[0].options[index])


@entry
def observe(states: np.ndarray, setups: np.ndarray, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
    engine.observe(states[0], setups[0], seat, out)
    _write_mask(states[0], seat, mask)


@entry
def reveal(states: np.ndarray, setups: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(states)):
        engine.reveal(states[index], setups[0], out[index])


@entry
def play_out(states: np.ndarray, setups: np.ndarray, slots: np.ndarray) -> None:
    """Plays to the end with uniformly random actions, on the slot's next deal."""
    state, setup, slot = states[0], setups[0], slots[0]
    next_deal(slot)
    while state.to_move != OVER:
        if state.to_move == CHANCE:
            option = sample_outcome(state, setup, slot)
        else:
            option = state.options[int(uniform(slot, _PLAYOUT_STREAM) * state.num_options)]
        engine.apply(state, setup, option)


@rule
def _first_illegal(rows: np.ndarray, actions: np.ndarray, states: np.ndarray, start: int, stop: int) -> int:
    for index in range(start, stop):
        if not _is_option(states[rows[index]], actions[index]):
            return index
    return len(rows)


@rule
def _clear_outcomes(results: Any) -> None:
    """In every slot, including those that wait."""
    _, _, _, rewards, done, ending, personalities, _ = results
    rewards.fill(0)
    done.fill(False)
    ending.fill(-1)
    personalities.fill(-1)


@inlined
def _step_slot(row: int, action: int, games: Any, results: Any) -> None:
    states, setups, slots, openings = games
    observation, mask, to_move, rewards, done, ending, personalities, final_observation = results
    state, setup, slot = states[row], setups[0], slots[row]
    # A large batch does not fit the nearer caches, so memory is fetched while the rules run.
    prefetch_row(mask, row)
    prefetch_row(observation, row)
    if action != RESTART:
        _act(state, setup, slot, action)
        for seat in range(state.num_players):
            rewards[row, seat] = state.returns[seat] - slot.paid[seat]
            slot.paid[seat] = state.returns[seat]
        if state.to_move == OVER:
            done[row] = True
            ending[row] = state.ending
            for seat in range(state.num_players):
                personalities[row, seat] = state.personality[seat]
                if len(final_observation):
                    engine.observe(state, setup, seat, final_observation[row, seat])
    if action == RESTART or state.to_move == OVER:
        states[row] = openings[slot.opening]
        next_deal(slot)
        _resolve_chance(state, setup, slot)
    prefetch_row(states, min(row + 1, len(states) - 1))
    to_move[row] = state.to_move
    engine.observe(state, setup, state.to_move, observation[row])
    _write_mask(state, state.to_move, mask[row])


@rule
def _step_slots(
    rows: np.ndarray, actions: np.ndarray, games: Any, results: Any, start: int, stop: int
) -> None:
    for index in range(start, stop):
        _step_slot(rows[index], actions[index], games, results)


@entry
def step(rows: np.ndarray, actions: np.ndarray, games: Any, results: Any, refuse_illegal: bool) -> int:
    """Returns the place of the first action that it refuses, having changed nothing, or else `len(rows)`."""
    refused = _first_illegal(rows, actions, games[0], 0, len(rows)) if refuse_illegal else len(rows)
    if refused == len(rows):
        _clear_outcomes(results)
        _step_slots(rows, actions, games, results, 0, len(rows))
    return refused


@rule
def _share_start(share: int, shares: int, count: int) -> int:
    return count * share // shares


@rule
def _work(
    thread: int, claimed: np.ndarray, rows: np.ndarray, actions: np.ndarray, games: Any, results: Any
) -> None:
    """Steps the thread's own share of the games, then helps with the others': cores differ in speed."""
    threads = len(claimed)
    for later in range(threads):
        share = (thread + later) % threads
        stop = _share_start(share + 1, threads, len(rows))
        while True:
            start = _share_start(share, threads, len(rows)) + fetch_and_add(claimed[share], _GAMES_PER_CLAIM)
            if start >= stop:
                break
            _step_slots(rows, actions, games, results, start, min(start + _GAMES_PER_CLAIM, stop))


@kernel(engine.TITLE, *SOURCES, parallel=True)
def step_in_parallel(
    rows: np.ndarray, actions: np.ndarray, games: Any, results: Any, refuse_illegal: bool, claimed: np.ndarray
) -> int:
    """`step` on several threads. `claimed` is from `new_claims`."""
    threads, refused = len(claimed), len(rows)
    for thread in prange(threads if refuse_illegal else 0):
        start = _share_start(int64(thread), threads, len(rows))
        stop = _share_start(int64(thread) + 1, threads, len(rows))
        refused = min(refused, _first_illegal(rows, actions, games[0], start, stop))
    if refused == len(rows):
        _clear_outcomes(results)
        for thread in prange(threads):
            _work(int64(thread), claimed, rows, actions, games, results)
    return refused


def new_claims(threads: int) -> np.ndarray:
    """How much of each thread's share is taken. Each count is on a cache line of its own."""
    return np.zeros((threads, 16), np.int64)


def new_results(games: int, seats: int, final_observations: bool) -> tuple[np.ndarray, ...]:
    """The arrays that `step` writes, in the order of `_step_slot`."""
    return (
        np.zeros((games, engine.OBSERVATION_SIZE), np.float32),
        np.zeros((games, engine.NUM_ACTIONS), np.int8),
        np.zeros(games, np.int64),
        np.zeros((games, seats), np.float32),
        np.zeros(games, np.bool_),
        np.zeros(games, np.int8),
        np.zeros((games, seats), np.int8),
        np.zeros((games if final_observations else 0, seats, engine.OBSERVATION_SIZE), np.float32),
    )


def _signatures() -> dict[Any, tuple[Any, ...]]:
    states, setups, slots = (np.zeros(1, kind) for kind in (engine.STATE, engine.SETUP, dealing.SLOT))
    results = new_results(1, 1, False)
    floats, masks, rows = results[:3]
    batch = (rows, rows, (states, setups, slots, states), results, False)
    examples: dict[Any, tuple[Any, ...]] = {
        apply: (states, setups, 0),
        advance: (states, setups, slots, 0, False),
        probabilities: (states, setups, np.zeros(1)),
        observe: (states, setups, 0, floats[0], masks[0]),
        reveal: (states, setups, floats),
        play_out: (states, setups, slots),
        step: batch,
        step_in_parallel: (*batch, new_claims(1)),
    }
    return {function: tuple(map(typeof, arguments)) for function, arguments in examples.items()}


SIGNATURES = _signatures()  # also keeps the code alive whose names `prepare` takes over


def prepare() -> None:
    """Compiles all at the first use: an entry point left for later would compile all the rules again."""
    if config.DISABLE_JIT:
        return
    for function, signature in SIGNATURES.items():
        function.compile(signature)
        if not function.stats.cache_misses:
            break
    # These are called at every decision, and looking up the arguments' types would take longer than they do.
    for function, signature in SIGNATURES.items():
        if function.__name__ in ("apply", "advance", "observe"):
            globals()[function.__name__] = function.compile(signature)
