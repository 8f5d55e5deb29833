"""The difference between two sides that played the same deals, with its 95% interval."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from morpork.evaluation._intervals import mean_interval, share_interval
from morpork.evaluation._reporting.tables import Row

_RISK = 0.05  # of calling noise a difference
_POWER = 0.8  # with which `games_to_settle` would find one
_ROUNDING = 1e-9


class Sample(NamedTuple):
    """Numbers whose mean is a figure, and the deal that each came from."""

    values: np.ndarray
    deals: np.ndarray
    is_share: bool = True


class _Source(NamedTuple):
    """Of noise in a mean."""

    variance: float
    freedom: int


def _mean(runs: Sequence[Sample]) -> float:
    return float(np.mean([run.values.mean() for run in runs]))


def _sources(*signed_sides: tuple[int, Sequence[Sample]]) -> list[_Source]:
    """The noise in a sum of sides' means: that of the deals, and that of each side with several runs."""
    deals = np.unique(np.concatenate([run.deals for _, runs in signed_sides for run in runs]))
    unbiased = len(deals) / max(len(deals) - 1, 1)
    pulls, counted_twice, of_runs = np.zeros(len(deals)), 0.0, []
    for sign, runs in signed_sides:
        # How far each deal pulls each run's mean. What a deal does to both sides cancels in the sum.
        by_run = np.array(
            [
                np.bincount(np.searchsorted(deals, run.deals), run.values - run.values.mean(), len(deals))
                / len(run.values)
                for run in runs
            ]
        )
        pulls += sign * by_run.mean(axis=0)
        if len(runs) > 1:
            spread = float(np.var([run.values.mean() for run in runs], ddof=1))
            of_runs.append(_Source(spread / len(runs), len(runs) - 1))
            counted_twice += by_run.var(axis=0, ddof=1).sum() / len(runs)  # a run's own luck is in `spread`
    return [_Source(max(np.square(pulls).sum() - counted_twice, 0) * unbiased, len(deals) - 1), *of_runs]


def _interval(centre: float, sources: Sequence[_Source], risk: float = _RISK) -> list[float] | None:
    """Student's, with Welch and Satterthwaite's degrees of freedom. One deal gives none."""
    if min(source.freedom for source in sources) < 1:
        return None
    variance = sum(source.variance for source in sources)
    if variance < _ROUNDING**2:
        return [centre, centre]
    freedom = variance**2 / sum(source.variance**2 / source.freedom for source in sources)
    margin = float(special.stdtrit(freedom, 1 - risk / 2) * variance**0.5)
    return [centre - margin, centre + margin]


def _side(name: str, runs: Sequence[Sample]) -> Row:
    if not runs:
        return dict.fromkeys([name, f"{name}_ci95_low", f"{name}_ci95_high"])
    values, deals, is_share = runs[0]
    if len(runs) == 1:
        interval = (share_interval if is_share else mean_interval)(values, deals)
    elif (interval := _interval(_mean(runs), _sources((1, runs)))) and is_share:
        interval = np.clip(interval, 0, 1).tolist()
    low, high = interval or (None, None)
    return {name: _mean(runs), f"{name}_ci95_low": low, f"{name}_ci95_high": high}


def _rounded_up(count: float) -> int:
    """To two figures, which is more than such a forecast is good for."""
    unit = 10 ** max(len(str(math.ceil(count))) - 2, 0)
    return math.ceil(count / unit) * unit


def _deals_that_differ(a: Sequence[Sample], b: Sequence[Sample]) -> int:
    deals = np.unique(np.concatenate([run.deals for run in (*a, *b)]))

    def totals(runs: Sequence[Sample]) -> np.ndarray:
        return np.mean(
            [np.bincount(np.searchsorted(deals, run.deals), run.values, len(deals)) for run in runs], 0
        )

    return int(np.count_nonzero(abs(totals(a) - totals(b)) > _ROUNDING))


def compared(a: Sequence[Sample], b: Sequence[Sample], games: int, rows: int = 1) -> Row:
    """Each side is a sample for each of its runs, of `games` games. A side may lack the figure.

    The table's `rows` share the risk of a false verdict, as by Bonferroni. The interval is this row's own.
    """
    row = _side("a", a) | _side("b", b)
    row |= dict.fromkeys(
        ["difference", "ci95_low", "ci95_high", "within_noise", "games_to_settle", "runs_to_settle"]
    )
    if not (a and b):
        return row
    difference, sources = _mean(b) - _mean(a), _sources((-1, a), (1, b))
    difference = 0.0 if abs(difference) < _ROUNDING else difference
    row |= {"difference": difference, "within_noise": True}
    # By a sign test, so few could all have gone one way by luck.
    rests_on_few = difference and 2 * 0.5 ** _deals_that_differ(a, b) > _RISK / rows
    if rests_on_few or (interval := _interval(difference, sources)) is None:
        return row
    low, high = _interval(difference, sources, _RISK / rows) or interval
    row |= {"ci95_low": interval[0], "ci95_high": interval[1], "within_noise": low <= 0 <= high}
    if row["within_noise"] and difference:
        errors = special.ndtri(1 - _RISK / rows / 2) + special.ndtri(_POWER)
        # With very few deals or runs the interval is wide for want of them, whatever the variance.
        growth = max(errors**2 * sum(source.variance for source in sources) / difference**2, 2)
        row["games_to_settle"] = _rounded_up(growth * games)
        if (runs := max(len(a), len(b))) > 1:
            row["runs_to_settle"] = _rounded_up(growth * runs)
    return row
