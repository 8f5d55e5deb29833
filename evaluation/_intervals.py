"""95% intervals. The games of one deal are not independent, so the deal is the unit."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special  # scipy.stats would add half a second to the start of every command


class Sample(NamedTuple):
    """Numbers whose mean is a figure, and the deal that each came from."""

    values: np.ndarray
    deals: np.ndarray
    is_share: bool = True


class Noise(NamedTuple):
    """What one source adds to a mean."""

    variance: float
    freedom: int


def totals_by_deal(values: np.ndarray, deals: np.ndarray, all_deals: np.ndarray) -> np.ndarray:
    return np.bincount(np.searchsorted(all_deals, deals), values, len(all_deals))


def noise_in(*signed_sides: tuple[int, Sequence[Sample]]) -> list[Noise]:
    """In a sum of sides' means: that of the deals, and then that of each side with several runs.

    The first is the cluster-robust estimate, which allows deals of unequal size.
    """
    deals = np.unique(np.concatenate([run.deals for _, runs in signed_sides for run in runs]))
    size = len(signed_sides[0][1][0].values)  # of the first run. Pulls are in units of one of its values
    pulls, counted_twice, of_runs = np.zeros(len(deals)), 0.0, []
    for sign, runs in signed_sides:
        # How far each deal pulls each run's mean. What a deal does to both sides cancels in the sum.
        totals = [totals_by_deal(run.values - run.values.mean(), run.deals, deals) for run in runs]
        by_run = np.array(totals) * [[size / len(run.values)] for run in runs]
        pulls += sign * by_run.mean(axis=0)
        if len(runs) > 1:
            spread = float(np.var([run.values.mean() for run in runs], ddof=1))
            of_runs.append(Noise(spread / len(runs), len(runs) - 1))
            counted_twice += by_run.var(axis=0, ddof=1).sum() / len(runs)  # a run's own luck is in `spread`
    variance = float(max(np.square(pulls).sum() - counted_twice, 0)) / size**2
    return [Noise(variance * len(deals) / max(len(deals) - 1, 1), len(deals) - 1), *of_runs]


def mean_interval(scores: np.ndarray, deals: np.ndarray) -> list[float] | None:
    """Student's interval. One deal gives none."""
    ((variance, freedom),) = noise_in((1, [Sample(scores, deals)]))
    if freedom < 1:
        return None
    margin = special.stdtrit(freedom, 0.975) * variance**0.5
    return [float(scores.mean() - margin), float(scores.mean() + margin)]


def share_interval(shares: np.ndarray, deals: np.ndarray, noise: np.ndarray | None = None) -> list[float]:
    """Wilson's interval, for as many independent games as would be equally precise.

    `noise` is the part of each share that is luck, if some of the differences between them are not.
    """
    ((variance, freedom),) = noise_in((1, [Sample(shares if noise is None else noise, deals)]))
    mean = float(shares.mean())
    # Deals that all went alike say nothing of the variance, and each then counts as one game.
    games = mean * (1 - mean) / variance if variance > 1e-12 else freedom + 1
    quantile = special.stdtrit(freedom, 0.975) if freedom else special.ndtri(0.975)
    pull = quantile**2 / games
    centre = (mean + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    return [float(np.clip(centre - margin, 0, mean)), float(np.clip(centre + margin, mean, 1))]


def bounds(interval: Sequence[float] | None, prefix: str = "") -> dict[str, Any]:
    """As the columns of a table's row."""
    low, high = interval or (None, None)
    return {f"{prefix}ci95_low": low, f"{prefix}ci95_high": high}


def interval_of(row: Mapping[str, Any], prefix: str = "") -> list[float] | None:
    low, high = row[f"{prefix}ci95_low"], row[f"{prefix}ci95_high"]
    return None if low is None else [low, high]
