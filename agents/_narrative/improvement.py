"""Improving on a quick player, the guide, by having it play each option out to the end of the game.

A playout's score is noisy, and most options are worse than the guide's own. So each rival is played out
beside the guide's choice with the same luck, is dropped once it has no hope, and must win by a clear margin.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from morpork.agents._narrative.playouts import played_out
from morpork.envs import GameBatch
from morpork.envs.internal import rules_of, seen_by, tell_rules

FIRST_ROUND = 16  # playouts of each option; every later round doubles the number so far
_MARGIN = 1.5  # standard errors by which a rival must beat the guide's choice
_HOPE = 1.0  # standard errors that a rival may yet be found to gain
_UNLIKELY = 0.02  # a guide with probabilities rules out what it finds less likely than this
_MOST_ROWS = 16_384  # games in play at once


class Guide(NamedTuple):
    agent: Any  # it has `act_batch`, and no dice of its own
    probabilities: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None  # of what else it might do


def improved_actions(games: GameBatch, guide: Guide, playouts: int, rng: np.random.Generator) -> np.ndarray:
    tell_rules(guide.agent, rules_of(games.game(0)))
    observation, mask = seen_by(guide.agent, games).observe(), games.action_mask
    usual, rivals = guide.agent.act_batch(observation, mask), mask > 0
    if guide.probabilities:
        rivals &= guide.probabilities(observation, mask) > _UNLIKELY
    rivals[np.arange(len(games)), usual] = False
    total, squares = np.zeros((2, *mask.shape))
    played = 0
    while played < playouts and rivals.any():
        count = min(max(played, FIRST_ROUND), playouts - played)
        gains = _gains(games, guide.agent, usual, rivals, count, rng)
        total[rivals] += gains.sum(axis=1)
        squares[rivals] += np.square(gains).sum(axis=1)
        played += count
        mean = total / played
        spread = np.sqrt(np.maximum(squares / played - mean**2, 0))
        hope = _HOPE * spread * np.sqrt(1 / played - 1 / playouts)
        rivals &= mean + hope > _MARGIN * spread / np.sqrt(playouts) + 1e-9
    return np.where(rivals.any(axis=1), np.where(rivals, total, -np.inf).argmax(axis=1), usual)


def _gains(
    games: GameBatch, agent: Any, usual: np.ndarray, rivals: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """A row for each rival: what it pays its seat more than the usual action does, in `count` worlds."""
    open_rows, gains = np.flatnonzero(rivals.any(axis=1)), []
    parts = -(-(rivals.sum() + len(open_rows)) * count // _MOST_ROWS)
    for rows in np.array_split(open_rows, min(parts, len(open_rows))):
        worlds = games[rows.repeat(count)]
        worlds.resample(seed=int(rng.integers(2**63)))
        owners, actions = np.nonzero(rivals[rows])
        tried = np.r_[np.arange(len(rows)), owners]
        tries = worlds[(tried[:, None] * count + np.arange(count)).ravel()]
        seats = tries.to_move.copy()
        returns = played_out(tries, agent, np.r_[usual[rows], actions].repeat(count))
        scores = returns[np.arange(len(tries)), seats].reshape(-1, count)
        gains.append(scores[len(rows) :] - scores[owners])
    return np.concatenate(gains)
