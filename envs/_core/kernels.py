"""The compiled entry points, written once. `rules.load_kernels` runs this module anew for each engine.

Python passes a single record as an array of one, and many games as `games`: their states, the setups that
they choose from, and their slots. Callers check every index before it gets here.

`history` is a `History`'s arrays, or None. Numba compiles each case apart, so None costs nothing.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numba import config, int64, prange, typeof

from morpork.envs._core import dealing
from morpork.envs._core.contract import CHANCE, MAX_SEATS, OVER, Setup, State
from morpork.envs._core.dealing import next_deal
from morpork.envs._core.jit import inlined, kernel, rule

engine: Any = globals()["engine"]  # both put here by the loader
model: Any = globals()["model"]
SOURCES = (*model.SOURCES, Path(__file__))
entry = kernel(engine.TITLE, *SOURCES)
brief_entry = kernel(engine.TITLE, *SOURCES, holds_gil=True)

RESTART = -1  # in place of an action: begin the slot's next deal
REFUSED = -3  # in place of who is to move


@rule
def _resolve_chance_noting(state: State, setup: Setup, slot: Any, history: np.ndarray) -> None:
    while state.to_move == CHANCE:
        engine.apply_noting(state, setup, model.sample_outcome(state, setup, slot), history)


@inlined
def _act(state: State, setup: Setup, slot: Any, action: int, history: Any, row: int) -> None:
    """An illegal action forfeits."""
    if not model.is_option(state, action):
        engine.forfeit(state, setup, state.to_move)
    elif history is None:
        model.step(state, setup, slot, action)
    else:
        engine.apply_noting(state, setup, action, history[0][row])
        _resolve_chance_noting(state, setup, slot, history[0][row])


@inlined
def _deal(state: State, setup: Setup, slot: Any, history: Any, row: int) -> None:
    next_deal(slot)
    if history is None:
        model.resolve_chance(state, setup, slot)
    else:
        _resolve_chance_noting(state, setup, slot, history[0][row])
    for seat in range(MAX_SEATS):
        slot.dealt[seat] = state.personality[seat]


# One game.


@brief_entry
def apply(states: np.ndarray, setups: np.ndarray, option: int) -> bool:
    """Takes an action or a chance outcome. False, and nothing changes, if it is not on offer."""
    if not model.is_option(states[0], option):
        return False
    engine.apply(states[0], setups[0], option)
    return True


@inlined
def _advance(
    state: State, setup: Setup, slot: Any, action: int, refuse_illegal: bool, history: Any
) -> tuple[int, bool]:
    if action == RESTART:
        _deal(state, setup, slot, history, 0)
        return state.to_move + 0, False
    if refuse_illegal and not model.is_option(state, action):
        return REFUSED, False
    _act(state, setup, slot, action, history, 0)
    is_paid = False
    for seat in range(state.num_players):
        is_paid |= state.returns[seat] != slot.paid[seat]
        slot.paid[seat] = state.returns[seat]
    return state.to_move + 0, is_paid


@brief_entry
def advance(
    states: np.ndarray, setups: np.ndarray, slots: np.ndarray, action: int, refuse_illegal: bool
) -> tuple[int, bool]:
    """One game's step, on the slot's deal. Returns who is to move, and whether the returns have changed."""
    return _advance(states[0], setups[0], slots[0], action, refuse_illegal, None)


@brief_entry
def advance_noting(
    states: np.ndarray, setups: np.ndarray, slots: np.ndarray, action: int, refuse_illegal: bool, history: Any
) -> tuple[int, bool]:
    return _advance(states[0], setups[0], slots[0], action, refuse_illegal, history)


@brief_entry
def replay_noting(states: np.ndarray, setups: np.ndarray, options: np.ndarray, history: Any) -> None:
    """Takes options that are known to be on offer, each in its turn."""
    for option in options:
        engine.apply_noting(states[0], setups[0], option, history[0][0])


@brief_entry
def probabilities(states: np.ndarray, setups: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(out)):
        out[index] = engine.probability(states[0], setups[0], states[0].options[index])


@brief_entry
def observe(states: np.ndarray, setups: np.ndarray, seat: int, out: np.ndarray, mask: np.ndarray) -> None:
    engine.observe(states[0], setups[0], seat, out)
    model.write_mask(states[0], seat, mask)


# Many games.


@entry
def reveal(games: Any, out: np.ndarray) -> None:
    states, setups, slots = games
    for row in range(len(states)):
        engine.reveal(states[row], setups[slots[row].setup], out[row])


@entry
def observe_all(games: Any, seats: np.ndarray, out: np.ndarray) -> None:
    states, setups, slots = games
    for row in range(len(states)):
        if seats[row] < states[row].num_players:
            model.observe(states[row], setups[slots[row].setup], seats[row], out[row])
        else:
            out[row].fill(0)


@entry
def write_histories(histories: np.ndarray, rows: np.ndarray, seats: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(rows)):
        engine.write_history(histories[rows[index]], seats[index], out[index])


@entry
def write_masks(states: np.ndarray, masks: np.ndarray) -> None:
    for row in range(len(states)):
        model.write_mask(states[row], max(states[row].to_move, 0), masks[row])


@entry
def resample(games: Any, seats: np.ndarray, weights: np.ndarray) -> None:
    """Passes over the games whose seat is negative. `weights` has a table for each game, or one for all."""
    states, setups, slots = games
    for row in range(len(states)):
        if seats[row] >= 0:
            slot = slots[row]
            model.resample(states[row], setups[slot.setup], seats[row], slot, weights[row % len(weights)])


@rule
def _first_illegal(rows: np.ndarray, actions: np.ndarray, states: np.ndarray, start: int, stop: int) -> int:
    """Only a seat that must decide can be wrong."""
    for index in range(start, stop):
        state = states[rows[index]]
        if state.to_move >= 0 and not model.is_option(state, actions[index]):
            return index
    return len(rows)


@entry
def play(rows: np.ndarray, actions: np.ndarray, games: Any, to_the_end: bool) -> int:
    """Takes each row's action, or its chance, and restarts nothing. With `to_the_end`, plays at random.

    It is one entry point because each takes long to compile. Returns what `step` does.
    """
    states, setups, slots = games
    refused = len(rows) if to_the_end else _first_illegal(rows, actions, states, 0, len(rows))
    for index in range(len(rows) if refused == len(rows) else 0):
        state, slot = states[rows[index]], slots[rows[index]]
        if state.to_move == CHANCE:
            model.resolve_chance(state, setups[slot.setup], slot)
        elif to_the_end:
            model.playout(state, setups[slot.setup], slot)
        elif state.to_move != OVER:
            model.step(state, setups[slot.setup], slot, actions[index])
    return refused


# An environment's games, which restart.


@rule
def _clear_outcomes(results: Any) -> None:
    """In every slot, including those that wait."""
    _, _, _, rewards, done, ending, personalities, _, dealt = results
    rewards.fill(0)
    done.fill(False)
    ending.fill(-1)
    personalities.fill(-1)
    dealt.fill(-1)


@rule
def _keep_final_history(history: Any, row: int) -> None:
    if history is not None:
        live, finals = history
        for turn in range(live.shape[1] if len(finals) else 0):
            for index in range(live.shape[2]):
                finals[row, turn, index] = live[row, turn, index]


@inlined
def _step_slot(row: int, action: int, games: Any, openings: np.ndarray, results: Any, history: Any) -> None:
    states, setups, slots = games
    observation, mask, to_move, rewards, done, ending, personalities, final_observation, dealt = results
    state, slot = states[row], slots[row]
    setup = setups[slot.setup]
    if action != RESTART:
        _act(state, setup, slot, action, history, row)
        for seat in range(state.num_players):
            rewards[row, seat] = state.returns[seat] - slot.paid[seat]
            slot.paid[seat] = state.returns[seat]
        if state.to_move == OVER:
            done[row] = True
            ending[row] = state.ending
            _keep_final_history(history, row)
            for seat in range(state.num_players):
                personalities[row, seat], dealt[row, seat] = state.personality[seat], slot.dealt[seat]
                if len(final_observation):
                    model.observe(state, setup, seat, final_observation[row, seat])
    if action == RESTART or state.to_move == OVER:
        model.copy(openings[slot.opening], state)
        _deal(state, setup, slot, history, row)
    to_move[row] = state.to_move
    model.observe(state, setup, state.to_move, observation[row])
    model.write_mask(state, state.to_move, mask[row])


@rule
def _step_slots(
    rows: np.ndarray,
    actions: np.ndarray,
    games: Any,
    openings: np.ndarray,
    results: Any,
    history: Any,
    start: int,
    stop: int,
) -> None:
    for index in range(start, stop):
        _step_slot(rows[index], actions[index], games, openings, results, history)


@entry
def step(
    rows: np.ndarray,
    actions: np.ndarray,
    games: Any,
    openings: np.ndarray,
    results: Any,
    history: Any,
    refuse_illegal: bool,
) -> int:
    """Returns the place of the first action that it refuses, having changed nothing, or else `len(rows)`."""
    refused = _first_illegal(rows, actions, games[0], 0, len(rows)) if refuse_illegal else len(rows)
    if refused == len(rows):
        _clear_outcomes(results)
        _step_slots(rows, actions, games, openings, results, history, 0, len(rows))
    return refused


@rule
def _share(thread: int, threads: int, count: int) -> tuple[int, int]:
    return count * thread // threads, count * (thread + 1) // threads


@kernel(engine.TITLE, *SOURCES, parallel=True)
def step_in_parallel(
    rows: np.ndarray,
    actions: np.ndarray,
    games: Any,
    openings: np.ndarray,
    results: Any,
    history: Any,
    refuse_illegal: bool,
    threads: int,
) -> int:
    """`step`, with an equal share of the games for each thread."""
    refused = len(rows)
    for thread in prange(threads if refuse_illegal else 0):
        start, stop = _share(int64(thread), threads, len(rows))
        refused = min(refused, _first_illegal(rows, actions, games[0], start, stop))
    if refused == len(rows):
        _clear_outcomes(results)
        for thread in prange(threads):
            start, stop = _share(int64(thread), threads, len(rows))
            _step_slots(rows, actions, games, openings, results, history, start, stop)
    return refused


def new_results(games: int, seats: int, observation_size: int, final_observations: bool) -> tuple[Any, ...]:
    """The arrays that `step` writes, in the order of `_step_slot`."""
    return (
        np.zeros((games, observation_size), np.float32),
        np.zeros((games, engine.NUM_ACTIONS), np.int8),
        np.zeros(games, np.int64),
        np.zeros((games, seats), np.float32),
        np.zeros(games, np.bool_),
        np.zeros(games, np.int8),
        np.zeros((games, seats), np.int8),
        np.zeros((games if final_observations else 0, seats, observation_size), np.float32),
        np.zeros((games, seats), np.int8),
    )


def _signatures() -> dict[Any, tuple[Any, ...]]:
    states, setups, slots = (np.zeros(1, kind) for kind in (engine.STATE, engine.SETUP, dealing.SLOT))
    results = new_results(1, 1, 1, False)
    floats, masks, rows = results[:3]
    games = (states, setups, slots)
    batch = (rows, rows, games, states, results, None, False)
    examples: dict[Any, tuple[Any, ...]] = {
        apply: (states, setups, 0),
        advance: (states, setups, slots, 0, False),
        probabilities: (states, setups, np.zeros(1)),
        observe: (states, setups, 0, floats[0], masks[0]),
        reveal: (games, floats),
        observe_all: (games, rows, floats),
        write_masks: (states, masks),
        resample: (games, rows, np.zeros((1, 1, 1))),
        play: (rows, rows, games, False),
        step: batch,
        step_in_parallel: (*batch, 1),
    }
    return {function: tuple(map(typeof, arguments)) for function, arguments in examples.items()}


_SIGNATURES = _signatures()
# These are called at every decision, and looking up the arguments' types would take longer than they do.
_HOT = {} if config.DISABLE_JIT else {name: globals().pop(name) for name in ("apply", "advance", "observe")}


def __getattr__(name: str) -> Any:
    """At its first use, a hot entry point becomes the machine code for its one signature."""
    if name not in _HOT:
        raise AttributeError(name)
    return globals().setdefault(name, _HOT[name].compile(_SIGNATURES[_HOT[name]]))


def compile_all() -> None:
    """For a process that must not pause later. It is also quicker than compiling each in another process.

    It leaves out history, which few use.
    """
    for function, signature in () if config.DISABLE_JIT else _SIGNATURES.items():
        function.compile(signature)
