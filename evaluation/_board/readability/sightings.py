"""What a rival can see of a player whose turn has just ended."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from morpork.agents.internal import Outcomes, Sitting, concatenated
from morpork.common import Workers
from morpork.envs.internal import kept_history, longest_history, states_of
from morpork.envs.internal.board_game import OBSERVATION
from morpork.evaluation._blocks import Match, play_blocks
from morpork.evaluation._board.beliefs import LAST_TURN, Guesses, guess_goals
from morpork.evaluation._board.goals import GOAL_OF
from morpork.evaluation._board.readability.users_readers import Reader


class Sightings(NamedTuple):
    guesses: Guesses  # whose belief is the champion's
    clues: np.ndarray  # a row for each guess
    by_readers: tuple[np.ndarray, ...]  # each of the user's readers' chances of the goals


def _clues(observations: np.ndarray, places: np.ndarray) -> np.ndarray:
    """All that the observer sees of that player, wherever it sits, and how the game stands."""
    seen, rows = observations.view(OBSERVATION)[:, 0], np.arange(len(places))
    return np.column_stack(
        [
            structured_to_unstructured(seen["players"][rows, places]),
            *(seen["areas"][name][rows, places] for name in ("minions", "building", "control")),
            seen["areas"]["trouble"],
            seen["trouble"],
            seen["deck"],
        ]
    )


class _Onlooker:
    """Of one block of games. `seats` has the seat to watch in each, or is None for all."""

    def __init__(self, games: int, seats: np.ndarray | None, readers: Sequence[Reader]) -> None:
        self._seats, self._readers = seats, readers
        self.history_turns = longest_history(readers)
        self._ended = np.zeros(games, np.int64)  # turns that have been looked at
        self.parts: list[Sightings] = []

    def __call__(self, sitting: Sitting, actions: np.ndarray) -> None:
        begun, players, slots = (
            states_of(sitting.batch)["turns_begun"],
            sitting.batch.num_players,
            sitting.playing,
        )
        while len(slots := slots[self._ended[slots] < begun[slots] - 1]):
            earlier, seats = np.divmod(self._ended[slots], players)
            self._ended[slots] += 1
            wanted = (earlier < LAST_TURN) & (self._seats is None or seats == self._seats[slots])
            if wanted.any():
                self._look(sitting, slots[wanted], seats[wanted], earlier[wanted] + 1)

    def _look(self, sitting: Sitting, slots: np.ndarray, seats: np.ndarray, turns: np.ndarray) -> None:
        # Rivals see nearly the same, so they take turns to look.
        batch, deals = sitting.batch, sitting.deals[slots]
        players, games = batch.num_players, batch.games()[slots]
        places = 1 + (deals + turns) % (players - 1)
        observers, goals = (seats - places) % players, GOAL_OF[batch.current_personalities[slots, seats]]
        observation, read = games.observe(observers), []
        if self._readers:
            history = kept_history(batch).read(slots, observers, self.history_turns)
            read = [reader.goals(observation, history, places, players) for reader in self._readers]
        guesses = Guesses(deals, turns, goals, *guess_goals(games, observers, seats))
        self.parts.append(Sightings(guesses, _clues(observation, places), tuple(read)))


def _watched(match: Match, readers: Sequence[Reader], block: range) -> tuple[Outcomes, list[Sightings]]:
    seats = np.array(match.numbers(block)) % match.rules.num_players
    onlooker = _Onlooker(len(block), None if match.every_seat else seats, readers)
    return match.play(block, onlooker), onlooker.parts


def watch(
    match: Match, workers: Workers, advance: Callable[[int], None], readers: Sequence[Reader] = ()
) -> tuple[Sightings | None, Outcomes]:
    """Of the first agent. There are none if no game outlasts a turn of its."""
    outcomes, parts = play_blocks(partial(_watched, match, readers), match.blocks(), workers, advance)
    return concatenated(parts) if parts else None, outcomes
