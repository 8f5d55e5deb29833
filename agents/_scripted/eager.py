"""`eager`: random play with three habits."""

from pathlib import Path
from typing import Any

import numpy as np

from morpork.agents._base import RandomAgent
from morpork.agents._scripted.compiled import ENGINE_SOURCES, ScriptedAgent, checked_batch
from morpork.envs.internal import MAX_SEATS
from morpork.envs.internal.board_game import (
    AREA,
    CARD,
    CHRYSOPRASE,
    DRAGON_KING,
    ISLE_OF_GODS,
    NUM_ACTIONS,
    PIECE,
    PLAYER,
    POWER,
    SKIP,
    Kind,
    piece_area,
)
from morpork.envs.internal.compiled import kernel, rule

# It picks evenly among the legal actions of the highest rank.
_CLEARS_TROUBLE, _SKIPS, _LAST, _ORDINARY, _FIRST = range(5)


@rule
def _clears_trouble(seen: Any, action: int) -> bool:
    if AREA <= action < PIECE:
        return seen.step[Kind.CALM.value] > 0
    if PIECE <= action < PLAYER:  # a piece is picked to leave its area, unless it is for Small Gods
        return seen.areas.trouble[piece_area(action)] > 0 and seen.step[Kind.SHIELD.value] == 0
    return action == POWER + ISLE_OF_GODS


@rule
def _rank(seen: Any, effects: np.ndarray, action: int) -> int:
    if action == SKIP:
        return _SKIPS
    if CARD <= action < AREA and seen.step[Kind.PLAY.value] > 0 and effects[action - CARD] == Kind.LOAN:
        return _LAST if seen.personality[CHRYSOPRASE] > 0 else _FIRST
    if seen.personality[DRAGON_KING] > 0 and _clears_trouble(seen, action):
        return _CLEARS_TROUBLE
    return _ORDINARY


@kernel("the eager player", Path(__file__), *ENGINE_SOURCES)
def _favoured(observations: np.ndarray, masks: np.ndarray, effects: np.ndarray) -> np.ndarray:
    favoured = np.full(masks.shape, -1, np.int8)
    for row in range(len(masks)):
        highest = 0
        for action in range(NUM_ACTIONS):
            if masks[row, action]:
                favoured[row, action] = rank = _rank(observations[row], effects, action)
                highest = max(highest, rank)
        for action in range(NUM_ACTIONS):
            favoured[row, action] = favoured[row, action] == highest
    return favoured


class EagerAgent(ScriptedAgent, RandomAgent):
    """Plays at random, but avoids skipping, plays loans first (last as Chrysoprase), and as the Dragon King
    of Arms avoids clearing trouble."""

    def _candidates(self, observation: np.ndarray, action_mask: np.ndarray) -> np.ndarray:
        observations, masks = checked_batch(observation, action_mask)
        effects = self._ruleset.setup(MAX_SEATS).effect.copy()
        return _favoured(observations, masks, effects)
