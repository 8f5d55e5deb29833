"""Luce's model: each seat wins with a chance in proportion to its strength. For two it is Bradley-Terry."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # which loads each of its parts on first use

ANCHOR_RATING = 1000
_ELO = 400 / np.log(10)  # 400 points are ten times the strength
_RESAMPLES = 1000


class Score(NamedTuple):
    """How one seat of an agent did against a table of another. Agents are numbered from 0."""

    agent: int
    against: int
    wins: np.ndarray  # by deal, out of one game from each seat


def _fit(design: np.ndarray, offset: np.ndarray, wins: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """The most likely log strengths, where the log odds of a match are `design @ strengths + offset`."""
    games = wins + losses

    def cost(strengths: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ strengths + offset
        slope = (games * scipy.special.expit(odds) - wins) @ design
        return games @ np.logaddexp(0, odds) - wins @ odds, slope

    def curvature(strengths: np.ndarray) -> np.ndarray:
        chance = scipy.special.expit(design @ strengths + offset)
        return design.T * (games * chance * (1 - chance)) @ design

    guess = np.linalg.lstsq(design, np.log((wins + 0.5) / (losses + 0.5)) - offset)[0]
    return scipy.optimize.minimize(cost, guess, jac=True, hess=curvature, method="trust-exact").x


def rate(scores: Sequence[Score], agents: int, anchor: int, players: int, seed: int) -> np.ndarray:
    """For each agent: its rating, and the two ends of its 95% interval.

    Each agent is also given one drawn duel with the anchor, which keeps its rating finite. The bootstrap is
    Bayesian: it weighs each deal at random, and the duel too. So an agent that never won still has a wide
    interval, where drawing deals again would give it none.
    """
    ratings = np.full((agents, 3), float(ANCHOR_RATING))
    if agents == 1:
        return ratings
    unit, others = np.eye(agents), np.arange(agents) != anchor
    design = np.vstack([[unit[score.agent] - unit[score.against] for score in scores], unit[others]])[
        :, others
    ]
    offset = np.r_[np.full(len(scores), -np.log(players - 1)), np.zeros(agents - 1)]
    # All matches start from the same deals, so a deal has one weight in all of them.
    results = np.zeros((2, len(scores), max(len(score.wins) for score in scores)))
    for row, score in enumerate(scores):
        results[:, row, : len(score.wins)] = score.wins, players - score.wins

    def fitted(weights: np.ndarray, duels: np.ndarray) -> np.ndarray:
        return _ELO * _fit(design, offset, *np.hstack([results @ weights, duels]))

    rng, deals = np.random.default_rng(seed), results.shape[2]
    resamples = [
        fitted(rng.exponential(size=deals), rng.gamma(0.5, size=(2, agents - 1))) for _ in range(_RESAMPLES)
    ]
    estimate = fitted(np.ones(deals), np.full((2, agents - 1), 0.5))
    ratings[others] += np.column_stack([estimate, *np.quantile(resamples, [0.025, 0.975], axis=0)])
    return ratings
