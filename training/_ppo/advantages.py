"""Generalised advantage estimation: along each seat's own decisions, or along a whole table's."""

from typing import Any

import numpy as np

from morpork.common import InputError


def advantages(
    seats: Any,
    values: Any,
    rewards: Any,
    done: Any,
    gamma: float = 1.0,
    gae_lambda: float = 0.95,
    *,
    potential: Any = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The advantage of each decision in some steps of a `BatchEnv`, and whether it could be estimated.

    `seats` (who decided, or -1 to leave a decision out) and `values` are from before each step, and `rewards`
    and `done` from after it. All are (steps, envs), as the results are, but `rewards` has the seats last.

    A transition runs from a seat's decision to that seat's next one, or to the end of the game, and earns
    all that the seat is paid in between. A seat's last decision in an unfinished game has no successor, so it
    only lends its value to the one before. Within a game, a transition also earns the rise in `potential`.
    """
    seats, done = np.asarray(seats), np.asarray(done, bool)
    values, rewards = np.asarray(values, np.float32), np.asarray(rewards, np.float32)
    potential = np.zeros_like(values) if potential is None else np.asarray(potential, np.float32)
    shapes = [seats.shape, values.shape, rewards.shape, done.shape, potential.shape]
    if rewards.ndim != 3 or shapes.count(rewards.shape[:2]) != 4:
        raise InputError(
            "seats, values, done and potential must be (steps, envs), and rewards (steps, envs, seats), "
            f"not {seats.shape}, {values.shape}, {done.shape}, {potential.shape} and {rewards.shape}"
        )
    if seats.dtype.kind not in "iu" or (seats >= rewards.shape[2]).any():
        raise InputError(f"seats must be whole numbers below {rewards.shape[2]}")

    earned, next_value, next_advantage, next_potential = np.zeros((4, *rewards.shape[1:]), np.float32)
    has_successor, goes_on = np.zeros((2, *rewards.shape[1:]), bool)
    estimates, known = np.zeros_like(values), np.zeros_like(done)
    for step in reversed(range(len(seats))):
        ended = done[step]
        earned[ended] = next_value[ended] = next_advantage[ended] = 0
        has_successor[ended], goes_on[ended] = True, False
        earned += rewards[step]
        slots = np.flatnonzero(seats[step] >= 0)
        now, who = (step, slots), (slots, seats[step, slots])
        rise = (next_potential[who] - potential[now]) * goes_on[who]
        td_error = earned[who] + rise + gamma * next_value[who] - values[now]
        estimates[now] = (td_error + gamma * gae_lambda * next_advantage[who]) * has_successor[who]
        known[now] = has_successor[who]
        earned[who], next_value[who], next_advantage[who] = 0, values[now], estimates[now]
        has_successor[who], goes_on[who], next_potential[who] = True, True, potential[now]
    return estimates, known


def table_advantages(
    turns: np.ndarray,
    values: np.ndarray,
    rewards: np.ndarray,
    done: np.ndarray,
    gamma: float,
    gae_lambda: float,
) -> tuple[np.ndarray, np.ndarray]:
    """What each decision did for every seat, given a value for every seat, and whether that is known.

    `values`, `rewards` and the estimates are (steps, envs, seats). `turns` is -1 to leave a decision out.
    A transition runs to the next decision at that table, in whichever seat, or to the game's end. A critic is
    least sure in the middle of a turn, so `gamma` and `gae_lambda` apply only from one turn to the next.
    """
    earned, next_values, next_advantage = np.zeros((3, *rewards.shape[1:]), np.float32)
    next_turn, has_successor = np.zeros(done.shape[1], int), np.zeros(done.shape[1], bool)
    estimates, known = np.zeros_like(values), np.zeros_like(done)
    for step in reversed(range(len(turns))):
        ended = done[step]
        earned[ended] = next_values[ended] = next_advantage[ended] = 0
        has_successor[ended] = True
        earned += rewards[step]
        slots = np.flatnonzero(turns[step] >= 0)
        now = (step, slots)
        is_same_turn = (next_turn[slots] == turns[now])[:, None]
        discount, decay = (
            np.where(is_same_turn, 1, each).astype(np.float32) for each in (gamma, gamma * gae_lambda)
        )
        td_error = earned[slots] + discount * next_values[slots] - values[now]
        estimates[now] = (td_error + decay * next_advantage[slots]) * has_successor[slots, None]
        known[now] = has_successor[slots]
        earned[slots], next_values[slots], next_advantage[slots] = 0, values[now], estimates[now]
        next_turn[slots], has_successor[slots] = turns[now], True
    return estimates, known
