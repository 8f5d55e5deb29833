"""The one entry point, and what Python reads through it. A `state` and a `setup` are those of `fields.py`."""

import threading
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from pydantic_core import from_json

from morpork.envs._ankh_morpork import engine, vocabulary
from morpork.envs._ankh_morpork.vocabulary import Data
from morpork.envs._ankh_morpork.writing.moves import write_action, write_options, write_prompt
from morpork.envs._ankh_morpork.writing.names import put_name
from morpork.envs._ankh_morpork.writing.scores import write_ending
from morpork.envs._ankh_morpork.writing.views import write_view
from morpork.envs._core import contract, json_writer
from morpork.envs._core.contract import Setup, State
from morpork.envs._core.jit import kernel
from morpork.envs._core.json_writer import TEXT, put

SOURCES = (
    Path(__file__).parent,
    Path(engine.__file__).parent,
    *(Path(str(module.__file__)) for module in (vocabulary, contract, json_writer)),
)
_VIEW, _OPTIONS, _NAME, _ACTION, _PROMPT, _ENDING = range(6)
_NO_RULES = np.zeros(0, np.uint8)
_of_thread = threading.local()


@kernel(engine.TITLE, *SOURCES, holds_gil=True)
def _describe(
    texts: np.ndarray, what: int, states: np.ndarray, setups: np.ndarray, which: int, rules: np.ndarray
) -> int:
    """Returns the length of the text. `which` is a seat or an option."""
    out, state, setup = texts[0], states[0], setups[0]
    out.length = 0
    if what == _VIEW:
        write_view(out, state, setup, rules, which)
    elif what == _OPTIONS:
        write_options(out, "", state, setup)
    elif what == _NAME:
        put_name(out, state, setup, state.pending[state.depth - 1], which)
    elif what == _ACTION:
        put(out, "{")
        write_action(out, state, setup, state.pending[state.depth - 1], which)
        put(out, "}")
    elif what == _PROMPT:
        write_prompt(out, "", state, setup)
    else:
        write_ending(out, "", state, setup)
    return out.length + 0


@cache
def compiled_writer() -> Any:
    """As machine code for its one signature, since looking up the arguments' types would take longer."""
    if numba.config.DISABLE_JIT:
        return _describe
    example = np.zeros(0, TEXT), 0, np.zeros(0, engine.STATE), np.zeros(0, engine.SETUP), 0, _NO_RULES
    return _describe.compile(tuple(map(numba.typeof, example)))  # type: ignore[attr-defined]


def _read(what: int, states: np.ndarray, setups: np.ndarray, which: int = 0, rules: Any = _NO_RULES) -> Any:
    if not hasattr(_of_thread, "texts"):
        _of_thread.texts = np.zeros(1, TEXT)
        _of_thread.bytes = _of_thread.texts["bytes"][0].data
    length = compiled_writer()(_of_thread.texts, what, states, setups, which, rules)
    return from_json(_of_thread.bytes[:length].tobytes())


def view(states: np.ndarray, setups: np.ndarray, rules: np.ndarray, seat: int) -> Data:
    return _read(_VIEW, states, setups, seat, rules)


def options(states: np.ndarray, setups: np.ndarray) -> list[Data]:
    return _read(_OPTIONS, states, setups)


def offered_name(states: np.ndarray, setups: np.ndarray, option: int) -> str:
    return _read(_NAME, states, setups, option)


def action_data(state: State, setup: Setup, action: int) -> Data:
    """What an action on offer does."""
    return _read(_ACTION, state.states, setup.setups, action)


def prompt(state: State, setup: Setup) -> Data:
    return _read(_PROMPT, state.states, setup.setups)


def ending(state: State, setup: Setup) -> Data:
    return _read(_ENDING, state.states, setup.setups)
