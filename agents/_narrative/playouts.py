"""Playing copies of a game on, by a quick policy."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from morpork.envs import BatchEnv, GameBatch
from morpork.envs.internal import ask_games, by_table, rules_of, seen_by, tell_rules
from morpork.envs.internal.narrative import Adventure


def dealt_games(adventure: Adventure, num_players: int | None, count: int, seed: int) -> GameBatch:
    batch = BatchEnv("narrative", count, num_players, seed, scenario=adventure, threads=1)
    batch.reset()
    return batch.games()


def live_rows_by_table(games: GameBatch) -> Iterator[tuple[Any, np.ndarray]]:
    """The rules of the games that are not over, each with its rows."""
    is_live = ~games.is_terminal
    for rules, rows in by_table(games):
        if len(live := rows[is_live[rows]]):
            yield rules, live


def playing_out(
    games: GameBatch, agent: Any, first: np.ndarray | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Takes the `first` actions, and then the agent's. After each step it yields them, and their rows."""
    tell_rules(agent, rules_of(games.game(0)))
    games = seen_by(agent, games)
    if first is not None:
        games.step(first)
        yield first, np.arange(len(games))
    live = np.flatnonzero(~games.is_terminal)
    while len(live):
        going = games if len(live) == len(games) else games[live]
        games.step(actions := ask_games(agent, going), live)
        yield actions, live
        live = live[~games.is_terminal[live]]


def played_out(games: GameBatch, agent: Any, first: np.ndarray | None = None) -> np.ndarray:
    """Every seat's return in each game."""
    for _ in playing_out(games, agent, first):
        pass
    return games.returns()


def mean_score(games: GameBatch, agent: Any) -> float:
    """Of a party of this agent, on copies."""
    return float(played_out(games[:], agent).mean())
