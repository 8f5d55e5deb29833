"""What follows from each option: exactly where the solver reaches, and otherwise by playouts."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from morpork.agents.internal.narrative import Solution, Threshold, outcomes_in, playing_out, tuned
from morpork.envs import Game, GameBatch
from morpork.envs.internal import ask_one, states_of
from morpork.envs.internal.narrative import Adventure, layout

_TUNED = ("bar", "reserve")  # the settings that matter most, since somebody is waiting
_TUNING_GAMES = 200


class Prospects(NamedTuple):
    """A row for each legal action, in rising order, and a column for each playout. Exact ones have one."""

    scores: np.ndarray  # at the end of the game, for the seat to move
    deaths: np.ndarray
    choose: Callable[[Game], int]  # the policy by which play goes on


def exact(solution: Solution, games: list[Game]) -> Prospects:
    """`games` are the solution's roots."""
    outlooks = [list(solution.outlooks(game).values()) for game in games]
    scores = games[0].returns()[games[0].to_move] + np.array(
        [[each.value for each in row] for row in outlooks]
    )
    deaths = np.array([[each.death for each in row] for row in outlooks])

    def choose(game: Game) -> int:
        return int(solution.best_actions(states_of(game))[0])

    return Prospects(scores.mean(axis=0)[:, None], deaths.mean(axis=0)[:, None], choose)


def roots_of(games: list[Game]) -> np.ndarray:
    return np.concatenate([states_of(game) for game in games], dtype=layout.STATE)


def _worlds(games: list[Game], count: int, seed: int) -> GameBatch:
    worlds = GameBatch.from_games(games, seed=seed)[np.arange(count) % len(games)]
    worlds.resample(seed=seed)
    return worlds


def by_playouts(games: list[Game], agent: Any, playouts: int, seed: int) -> Prospects:
    """Each option is played out in the same worlds, with the same luck. With no agent, one is tuned."""
    if agent is None:
        agent = tuned(Threshold(), _worlds(games, _TUNING_GAMES, seed ^ 1), _TUNED, rounds=1)
    seat, legal = games[0].to_move, games[0].legal_actions()
    worlds = _worlds(games, playouts, seed)
    scores, deaths = np.zeros((2, len(legal), playouts))
    for row, action in enumerate(legal):
        tries = worlds[np.arange(playouts)]
        was_alive = states_of(tries)["party"]["status"] == layout.LIVING
        for _ in playing_out(tries, agent, np.full(playouts, action)):
            # Looked at after every step, since a ghost may be raised again.
            alive = states_of(tries)["party"]["status"] == layout.LIVING
            deaths[row] = np.maximum(deaths[row], (was_alive & ~alive).any(axis=1))
            was_alive = alive
        scores[row] = tries.returns()[:, seat]
    return Prospects(scores, deaths, lambda game: ask_one(agent, game))


class Attempt(NamedTuple):
    """How an option leads to the present scene being taken."""

    success: float | None
    spends: float  # of the points that the seat to move can spend
    then: tuple[tuple[int, int, str], ...] = ()  # each later choice: its seat, its id and its name


def this_scene(game: Game, action: int, choose: Callable[[Game], int], adventure: Adventure) -> Attempt:
    """The chance of success is exact, even where the later choices are not the best."""
    seat, spent, game = game.to_move, 0.0, game.clone()
    then: list[tuple[int, int, str]] = []
    states_of(game)["num_events"] = 0

    def won(game: Game) -> float | None:
        states = states_of(game)
        is_outcome, is_won = outcomes_in(states["events"][0, : states["num_events"].item()])
        return float(is_won[is_outcome][0]) if is_outcome.any() else None

    while True:
        spent += adventure.costs[action] * (
            game.to_move == seat or adventure.scenario.narrativium.shared_pool
        )
        game.apply(action)
        if (result := won(game)) is not None:
            return Attempt(result, spent, tuple(then))
        if game.is_chance:
            break
        action = choose(game)
        then.append((game.to_move, action, game.action_name(action)))
    success = 0.0
    for outcome, chance in game.chance_outcomes():
        after = game.clone()
        after.apply(outcome)
        success += chance * (won(after) or 0.0)
    return Attempt(success, spent, tuple(then))
