"""The difference between two sides that played the same deals, with its 95% interval."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from morpork.evaluation._intervals import (
    Noise,
    Sample,
    bounds,
    mean_interval,
    noise_in,
    share_interval,
    totals_by_deal,
)
from morpork.evaluation._reporting.tables import Row

_RISK = 0.05  # of calling noise a difference
_POWER = 0.8  # with which `games_to_settle` would find one
_ROUNDING = 1e-9


def _mean(runs: Sequence[Sample]) -> float:
    return float(np.mean([run.values.mean() for run in runs]))


def _interval(centre: float, sources: Sequence[Noise], risk: float = _RISK) -> list[float] | None:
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
        return {name: None, **bounds(None, f"{name}_")}
    values, deals, is_share = runs[0]
    if len(runs) == 1:
        interval = (share_interval if is_share else mean_interval)(values, deals)
    elif (interval := _interval(_mean(runs), noise_in((1, runs)))) and is_share:
        interval = np.clip(interval, 0, 1).tolist()
    return {name: _mean(runs), **bounds(interval, f"{name}_")}


def _rounded_up(count: float) -> int:
    """To two figures, which is more than such a forecast is good for."""
    unit = 10 ** max(len(str(math.ceil(count))) - 2, 0)
    return math.ceil(count / unit) * unit


def _deals_that_differ(a: Sequence[Sample], b: Sequence[Sample]) -> int:
    deals = np.unique(np.concatenate([run.deals for run in (*a, *b)]))

    def totals(runs: Sequence[Sample]) -> np.ndarray:
        return np.mean([totals_by_deal(run.values, run.deals, deals) for run in runs], 0)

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
    difference, sources = _mean(b) - _mean(a), noise_in((-1, a), (1, b))
    difference = 0.0 if abs(difference) < _ROUNDING else difference
    row |= {"difference": difference, "within_noise": True}
    # By a sign test, so few could all have gone one way by luck.
    rests_on_few = difference and 2 * 0.5 ** _deals_that_differ(a, b) > _RISK / rows
    if rests_on_few or (interval := _interval(difference, sources)) is None:
        return row
    low, high = _interval(difference, sources, _RISK / rows) or interval
    row |= {**bounds(interval), "within_noise": low <= 0 <= high}
    if row["within_noise"] and difference:
        errors = special.ndtri(1 - _RISK / rows / 2) + special.ndtri(_POWER)
        # With very few deals or runs the interval is wide for want of them, whatever the variance.
        growth = max(errors**2 * sum(source.variance for source in sources) / difference**2, 2)
        row["games_to_settle"] = _rounded_up(growth * games)
        if (runs := max(len(a), len(b))) > 1:
            row["runs_to_settle"] = _rounded_up(growth * runs)
    return row
