"""95% intervals. The games of one deal are not independent, so the deal is the unit."""

import numpy as np
from scipy import special  # scipy.stats would add half a second to the start of every command


def _variance_of_mean(scores: np.ndarray, deals: np.ndarray) -> tuple[float, int]:
    """The cluster-robust estimate, which allows deals of unequal size, and the number of deals."""
    _, deal = np.unique(deals, return_inverse=True)
    residuals = np.bincount(deal, scores - scores.mean())
    count = len(residuals)
    return float(np.square(residuals).sum()) / len(scores) ** 2 * count / max(count - 1, 1), count


def mean_interval(scores: np.ndarray, deals: np.ndarray) -> list[float] | None:
    """Student's interval. One deal gives none."""
    variance, count = _variance_of_mean(scores, deals)
    if count < 2:
        return None
    margin = special.stdtrit(count - 1, 0.975) * variance**0.5
    return [float(scores.mean() - margin), float(scores.mean() + margin)]


def share_interval(shares: np.ndarray, deals: np.ndarray, noise: np.ndarray | None = None) -> list[float]:
    """Wilson's interval, for as many independent games as would be equally precise.

    `noise` is the part of each share that is luck, if some of the differences between them are not.
    """
    variance, count = _variance_of_mean(shares if noise is None else noise, deals)
    mean = float(shares.mean())
    # Deals that all went alike say nothing of the variance, and each then counts as one game.
    games = mean * (1 - mean) / variance if variance > 1e-12 else count
    quantile = special.stdtrit(count - 1, 0.975) if count > 1 else special.ndtri(0.975)
    pull = quantile**2 / games
    centre = (mean + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    return [float(np.clip(centre - margin, 0, mean)), float(np.clip(centre + margin, mean, 1))]
