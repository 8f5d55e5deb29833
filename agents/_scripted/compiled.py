"""What the board game's players need in order to hand a batch, and its rules, to compiled code."""

import copy
from abc import abstractmethod
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

from morpork.agents._base import ObservingAgent
from morpork.common import InputError
from morpork.envs import Game, GameBatch
from morpork.envs.internal import MAX_RULESETS, states_of
from morpork.envs.internal.board_game import OBSERVATION, STANDARD, Ruleset, engine, load_ruleset
from morpork.envs.internal.compiled import contract

ENGINE_SOURCES = (Path(engine.__file__).parent, Path(contract.__file__))


class ScriptedAgent(ObservingAgent):
    """Plays by the standard rules until it is told others."""

    _game = "ankh_morpork"

    def __init__(self, seed: int | None = None) -> None:
        super().__init__(seed)
        self._told: deque[tuple[Any, Ruleset]] = deque(maxlen=MAX_RULESETS)
        self._ruleset = STANDARD
        self._learn(STANDARD)

    def set_rules(self, ruleset: Any) -> None:
        """It is called before every batch, and reading a ruleset takes longer than deciding one."""
        read = next((known for told, known in self._told if told == ruleset), None)
        if read is None:
            read = load_ruleset(ruleset)
            self._told.appendleft((copy.deepcopy(ruleset), read))
        if read is not self._ruleset:
            self._learn(read)
            self._ruleset = read

    @abstractmethod
    def _learn(self, ruleset: Ruleset) -> None:
        """Keeps what it needs of the rules."""


def check_board_games(games: Game | GameBatch) -> None:
    if states_of(games).dtype != engine.STATE:
        raise InputError("this agent plays ankh_morpork, and these games are of another kind")


def checked_batch(observation: Any, action_mask: Any) -> tuple[np.ndarray, np.ndarray]:
    """The observations as records and the masks as int8, a row for each game."""
    seen = _table("observation", observation, engine.OBSERVATION_SIZE, np.float32)
    mask = _table("action_mask", action_mask, engine.NUM_ACTIONS, np.int8)
    if len(seen) != len(mask):
        raise InputError(f"observation has {len(seen)} rows, but action_mask has {len(mask)}")
    return np.frombuffer(seen, OBSERVATION), mask


def _table(what: str, values: Any, width: int, dtype: type) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim != 2 or array.shape[1] != width or array.dtype.kind not in "biuf":
        raise InputError(
            f"{what} must be numbers of shape (games, {width}), not {array.dtype} of shape {array.shape}"
        )
    # Numba would compile again for a read-only or strided array.
    return array if array.dtype == dtype and array.flags.carray else np.array(array, dtype, order="C")
