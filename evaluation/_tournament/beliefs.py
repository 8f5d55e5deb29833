"""Scoring the guesses at each player's goal that the other seats can make, turn by turn."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from morpork.envs import Game
from morpork.envs._core.inputs import MorporkError
from morpork.evaluation._intervals import mean_interval, share_interval
from morpork.evaluation._reporting.tables import Row
from morpork.evaluation._self_play import GOAL_NAMES

GOALS = list(dict.fromkeys(GOAL_NAMES))  # in the order of the belief's columns
ALL_GOALS = "All"
SCORED_TURN = 5
LAST_TURN = 15
_MODELS = {"belief": "champion", "counting": "counting"}
_BINS = 10
_SIGHTINGS_PER_CALL = 2048


class Guesses(NamedTuple):
    """A row for each observer of each turn's end."""

    game: np.ndarray
    turns: np.ndarray  # how many the observed player has taken
    goal: np.ndarray  # the one that it holds at that moment
    belief: np.ndarray  # the chance of each goal
    counting: np.ndarray

    def where(self, chosen: np.ndarray) -> "Guesses":
        return Guesses(*(column[chosen] for column in self))

    def on_the_truth(self) -> tuple[np.ndarray, np.ndarray]:
        """The chances that the belief and counting gave the true goal."""
        truth = np.arange(len(self.goal)), self.goal
        return self.belief[truth].astype(float), self.counting[truth].astype(float)


class Onlookers:
    """Watches self-play, and has every other seat guess at the goal of a player whose turn has ended."""

    def __init__(self) -> None:
        self._sightings: list[tuple[int, int, int, int, np.ndarray]] = []
        self._parts: list[Guesses] = []

    def watch(self, deal: int, game: Game, ended: range) -> None:
        players = game.num_players
        for turn in ended:
            earlier, seat = divmod(turn, players)  # not `turns_taken`, which Zorgo resets
            goal = GOALS.index(GOAL_NAMES[game._personality(seat)])
            for places in range(1, players) if earlier < LAST_TURN else ():
                if len(self._sightings) == _SIGHTINGS_PER_CALL:
                    self._guess()
                observation = game._observe((seat - places) % players)[0]
                self._sightings.append((deal, earlier + 1, goal, places, observation))

    def guesses(self) -> Guesses:
        self._guess()
        return Guesses(*map(np.concatenate, zip(*self._parts, strict=True)))

    def _guess(self) -> None:
        from morpork.agents._champion.beliefs import goal_beliefs  # loads PyTorch

        deals, turns, goals, places, observations = map(np.array, zip(*self._sightings, strict=True))
        rows = np.arange(len(deals))
        chances = [goal_beliefs(observations, model)[rows, places] for model in _MODELS.values()]
        guesses = Guesses(deals, turns, goals, *chances)
        for name, truths in zip(_MODELS, guesses.on_the_truth(), strict=True):
            for row in np.flatnonzero(~(truths > 0)):
                raise MorporkError(
                    f"the {name} model gave no chance to a true goal, {GOALS[goals[row]]}, after its turn "
                    f"{turns[row]} in deal {deals[row]}; its log loss would be infinite"
                )
        self._parts.append(guesses)
        self._sightings = []


def giveaway(guesses: Guesses) -> Iterator[Row]:
    by_goal = {name: guesses.where(guesses.goal == goal) for goal, name in enumerate(GOALS)}
    for name, held in {**by_goal, ALL_GOALS: guesses}.items():
        for turns in np.unique(held.turns).tolist():
            then = held.where(held.turns == turns)
            belief, counting = then.on_the_truth()
            low, high = mean_interval(belief, then.game) or (None, None)
            yield {
                "goal": name,
                "turns": turns,
                "probability": float(belief.mean()),
                "ci95_low": low,
                "ci95_high": high,
                "counting_probability": float(counting.mean()),
                "log_loss": float(-np.log(belief).mean()),
                "counting_log_loss": float(-np.log(counting).mean()),
                "samples": len(belief),
                "games": len(np.unique(then.game)),
            }


def belief_score(guesses: Guesses) -> Iterator[Row]:
    then = guesses.where(guesses.turns == SCORED_TURN)
    loss, baseline = -np.log(then.on_the_truth())
    if not baseline.any():
        return
    ratio = loss.mean() / baseline.mean()
    # The delta method: these vary as the reduction does, and their mean is the reduction.
    reductions = 1 - ratio - (loss - ratio * baseline) / baseline.mean()
    low, high = mean_interval(reductions, then.game) or (None, None)
    yield {
        "log_loss": float(loss.mean()),
        "counting_log_loss": float(baseline.mean()),
        "reduction": float(1 - ratio),
        "ci95_low": low,
        "ci95_high": high,
        "samples": len(loss),
        "games": len(np.unique(then.game)),
    }


def calibration(guesses: Guesses) -> Iterator[Row]:
    """Each of a guess's five chances is a forecast. Those of 0, for goals ruled out, would only flatter."""
    then = guesses.where(guesses.turns == SCORED_TURN)
    for model in _MODELS:
        rows, goals = getattr(then, model).nonzero()
        forecasts, is_true = getattr(then, model)[rows, goals].astype(float), then.goal[rows] == goals
        bins = np.minimum(forecasts * _BINS, _BINS - 1).astype(int)
        for number in np.unique(bins).tolist():
            chosen = bins == number
            low, high = share_interval(is_true[chosen].astype(float), then.game[rows[chosen]])
            yield {
                "model": model,
                "bin_from": number / _BINS,
                "forecast": float(forecasts[chosen].mean()),
                "observed": float(is_true[chosen].mean()),
                "ci95_low": low,
                "ci95_high": high,
                "forecasts": int(chosen.sum()),
            }
