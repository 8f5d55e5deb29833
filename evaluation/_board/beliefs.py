"""Scoring the guesses at each player's goal that the other seats can make, turn by turn."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from morpork import agents
from morpork.agents.internal import concatenated
from morpork.common import MorporkError
from morpork.envs import Game, GameBatch
from morpork.evaluation._board.goals import ALL_GOALS, GOAL_OF, GOALS, goal_name
from morpork.evaluation._intervals import bounds, mean_interval, share_interval
from morpork.evaluation._reporting.tables import Row

SCORED_TURN = 5
LAST_TURN = 15
_MODELS = {"belief": "champion", "counting": "counting"}
_BINS = 10
_CERTAIN = 1e-9  # a log loss that is only rounding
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


def guess_goals(games: GameBatch, observers: np.ndarray, seats: np.ndarray) -> list[np.ndarray]:
    """The chance that an observer in each game gives to each goal of one seat, by each of the models."""
    rows, pooled = np.arange(len(games)), np.eye(len(GOALS))[GOAL_OF]
    return [agents.beliefs(games, model, seat=observers)[rows, seats] @ pooled for model in _MODELS.values()]


class Onlookers:
    """Watches self-play, and has every other seat guess at the goal of a player whose turn has ended."""

    def __init__(self) -> None:
        self._sightings: list[tuple[int, int, int, int, int, Game]] = []
        self._parts = [Guesses(*np.zeros((3, 0), int), *np.zeros((2, 0, len(GOALS))))]

    def watch(self, deal: int, game: Game, ended: range) -> None:
        players = game.num_players
        for turn in ended:
            earlier, seat = divmod(turn, players)  # not `turns_taken`, which Zorgo resets
            goal = GOALS.index(goal_name(game, seat))
            for places in range(1, players) if earlier < LAST_TURN else ():
                if len(self._sightings) == _SIGHTINGS_PER_CALL:
                    self._guess()
                self._sightings.append((deal, earlier + 1, goal, (seat - places) % players, seat, game))

    def guesses(self) -> Guesses:
        if self._sightings:
            self._guess()
        return concatenated(self._parts)

    def _guess(self) -> None:
        *columns, games = zip(*self._sightings, strict=True)
        deals, turns, goals, observers, seats = map(np.array, columns)
        guesses = Guesses(deals, turns, goals, *guess_goals(GameBatch.from_games(games), observers, seats))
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
            yield {
                "goal": name,
                "turns": turns,
                "probability": float(belief.mean()),
                **bounds(mean_interval(belief, then.game)),
                "counting_probability": float(counting.mean()),
                "log_loss": float(-np.log(belief).mean()),
                "counting_log_loss": float(-np.log(counting).mean()),
                "samples": len(belief),
                "games": len(np.unique(then.game)),
            }


def belief_score(guesses: Guesses) -> Iterator[Row]:
    if row := reduction(guesses.where(guesses.turns == SCORED_TURN)):
        yield row


def share_of(part: np.ndarray, whole: np.ndarray, games: np.ndarray) -> tuple[float, list[float] | None]:
    """The ratio of two means, and its interval."""
    share = part.mean() / whole.mean()
    # The delta method: these vary as the ratio does, and their mean is the ratio.
    return float(share), mean_interval(share + (part - share * whole) / whole.mean(), games)


def reduction(then: Guesses) -> Row | None:
    """The share of counting's log loss that the belief removes. None if counting has none."""
    loss, baseline = -np.log(then.on_the_truth())
    if baseline.max(initial=0) < _CERTAIN:
        return None
    removed, interval = share_of(baseline - loss, baseline, then.game)
    return {
        "log_loss": float(loss.mean()),
        "counting_log_loss": float(baseline.mean()),
        "reduction": removed,
        **bounds(interval),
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
            yield {
                "model": model,
                "bin_from": number / _BINS,
                "forecast": float(forecasts[chosen].mean()),
                "observed": float(is_true[chosen].mean()),
                **bounds(share_interval(is_true[chosen].astype(float), then.game[rows[chosen]])),
                "forecasts": int(chosen.sum()),
            }
