"""Cutting a rollout into minibatches: of single decisions, or for a recurrent network of runs of them."""

from typing import NamedTuple

import numpy as np

from morpork.training._ppo.collector import Rollout


class Minibatch(NamedTuple):
    """For a recurrent network, `rows` has every sequence's first decision, then every second one, and so on.

    Longer sequences come first, so those still going at any step are the leading `lengths[step]`.
    """

    rows: np.ndarray
    lengths: list[int] | None = None


def sequences(rollout: Rollout, longest: int) -> np.ndarray:
    """(sequences, longest): rows that follow each other in one seat of one game, padded with -1."""
    rows = rollout.usable[np.argsort(rollout.trajectory[rollout.usable], kind="stable")]
    _, firsts, trajectory = np.unique(rollout.trajectory[rows], return_index=True, return_inverse=True)
    place = (np.arange(len(rows)) - firsts[trajectory]) % longest
    sequence = np.cumsum(place == 0) - 1
    table = np.full((sequence[-1] + 1, place.max() + 1), -1)
    table[sequence, place] = rows
    return table


def split(units: np.ndarray, count: int, others: np.ndarray | None = None) -> list[Minibatch]:
    """From rows, or from `sequences`. Ranks must take equally many steps, so too few units are repeated.

    Each minibatch also gets its share of the `others`.
    """
    parts = np.array_split(units[np.arange(max(len(units), count)) % len(units)], count)
    if others is not None:
        parts = [np.concatenate(pair) for pair in zip(parts, np.array_split(others, count), strict=True)]
    return [Minibatch(part) if part.ndim == 1 else _packed(part) for part in parts]


def _packed(table: np.ndarray) -> Minibatch:
    by_step = table[np.argsort(-(table >= 0).sum(1), kind="stable")].T
    lengths = (by_step >= 0).sum(1)
    return Minibatch(by_step[by_step >= 0], lengths[lengths > 0].tolist())
