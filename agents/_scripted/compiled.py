"""What the board game's players need in order to hand a batch, and its rules, to compiled code."""

import copy
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

from morpork.agents._arrays import checked_arrays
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

    def set_rules(self, ruleset: Any) -> None:
        """It is called before every batch, and reading a ruleset takes longer than deciding one."""
        earlier = tuple(self._told)  # a copy, since another thread may add to them
        read = next((known for told, known in earlier if told == ruleset), None)
        if read is None:
            read = load_ruleset(ruleset)
            self._told.appendleft((copy.deepcopy(ruleset), read))
        self._ruleset = read


def check_board_games(games: Game | GameBatch) -> None:
    if states_of(games).dtype != engine.STATE:
        raise InputError("this agent plays ankh_morpork, and these games are of another kind")


def checked_batch(observation: Any, action_mask: Any) -> tuple[np.ndarray, np.ndarray]:
    """The observations as records and the masks as int8, a row for each game."""
    seen, mask = checked_arrays(
        observation, action_mask, engine.OBSERVATION_SIZE, engine.NUM_ACTIONS, "the board game"
    )
    return np.frombuffer(seen, OBSERVATION), mask
