"""Generalised advantage estimation: along each seat's own decisions, or along a whole table's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Tick(NamedTuple):
    """One step of a batch."""

    slots: np.ndarray  # where the learner decided
    seats: np.ndarray  # in which seat, for each of those
    values: np.ndarray  # and what it expected
    standing: np.ndarray  # how near its goal it was, times the weight of shaping
    rewards: np.ndarray  # (envs, seats), for every slot
    done: np.ndarray


def advantages(ticks: Sequence[Tick], gamma: float, gae_lambda: float) -> tuple[np.ndarray, np.ndarray]:
    """The advantage of each of the learner's decisions, in order, and whether it could be estimated.

    A transition runs from a seat's decision to that seat's next one, or to the end of the game, and earns
    all that the seat is paid in between. A seat's last decision in an unfinished game has no successor, so it
    only lends its value to the one before. Within a game, a transition also earns the rise in `standing`.
    """
    shape = ticks[0].rewards.shape
    earned, next_value, next_advantage, next_standing = np.zeros((4, *shape), np.float32)
    has_successor, goes_on = np.zeros((2, *shape), bool)
    estimates, known = [], []
    for tick in reversed(ticks):
        earned[tick.done] = next_value[tick.done] = next_advantage[tick.done] = 0
        has_successor[tick.done], goes_on[tick.done] = True, False
        earned += tick.rewards
        who = (tick.slots, tick.seats)
        rise = (next_standing[who] - tick.standing) * goes_on[who]
        surprise = earned[who] + rise + gamma * next_value[who] - tick.values
        estimate = (surprise + gamma * gae_lambda * next_advantage[who]) * has_successor[who]
        estimates.append(estimate)
        known.append(has_successor[who])
        earned[who], next_value[who], next_advantage[who] = 0, tick.values, estimate
        has_successor[who], goes_on[who], next_standing[who] = True, True, tick.standing
    return np.concatenate(estimates[::-1]), np.concatenate(known[::-1])


class TableTick(NamedTuple):
    """One step of a batch, with a value for every seat."""

    slots: np.ndarray  # where the learner decided
    turns: np.ndarray  # in which turn of the game, for each of those
    seats: np.ndarray  # all the seats in order from the one that decided
    chances: np.ndarray  # and their chances to win
    shares: np.ndarray  # (envs, seats): of the win, in the games that this step ended
    done: np.ndarray


def table_advantages(ticks: Sequence[TableTick], gae_lambda: float) -> tuple[np.ndarray, np.ndarray]:
    """What each of the learner's decisions did for every seat, laid out as `chances`, and if it is known.

    A transition runs to the learner's next decision at that table, in whichever seat, or to the game's end.
    The critic is least sure in the middle of a turn, so `gae_lambda` applies only from one turn to the next.
    """
    shape = ticks[0].shares.shape
    next_chances, next_advantage = np.zeros((2, *shape), np.float32)
    next_turn, has_successor = np.zeros(shape[0], int), np.zeros(shape[0], bool)
    estimates, known = [], []
    for tick in reversed(ticks):
        next_chances[tick.done], next_advantage[tick.done] = tick.shares[tick.done], 0
        has_successor[tick.done] = True
        who = (tick.slots[:, None], tick.seats)
        weight = np.where(next_turn[tick.slots] == tick.turns, 1, gae_lambda).astype(np.float32)
        known.append(has_successor[tick.slots])
        estimate = next_chances[who] - tick.chances + weight[:, None] * next_advantage[who]
        estimates.append(estimate * known[-1][:, None])
        next_chances[who], next_advantage[who] = tick.chances, estimates[-1]
        next_turn[tick.slots], has_successor[tick.slots] = tick.turns, True
    return np.concatenate(estimates[::-1]), np.concatenate(known[::-1])
