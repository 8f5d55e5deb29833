"""What the champion's decision costs in steps of the game, and a search's in those of the champion."""

from typing import Any

import numpy as np

from morpork import agents
from morpork.envs import BatchEnv, GameBatch
from morpork.evaluation._bench.environments import replayed_steps
from morpork.evaluation._bench.timing import Comparison, Work, compare, use_cores

_SEARCH = "search(rollouts=64)"
_GAMES = 8
_SEARCHED = 64  # of their positions


def positions(games: int) -> GameBatch:
    """Every decision in so many games of four champions."""
    champion: Any = agents.load("champion", seed=0)
    batch, seen = BatchEnv("ankh_morpork", games, 4, seed=0, threads=1), []
    batch.reset()
    playing = batch.games()
    while len(playing := playing[~playing.is_terminal]):
        seen += [playing.game(row) for row in range(len(playing))]
        playing.step(champion.act_games(playing))
    return GameBatch.from_games(seen)


def _decisions(name: str, games: GameBatch) -> Work:
    agent: Any = agents.load(name, seed=0)
    return lambda: len(agent.act_games(games))


def beside_batch_env(rounds: int) -> list[Comparison]:
    """The ratio is the number of steps that one decision costs."""
    use_cores(1)
    steps, decisions = replayed_steps("ankh_morpork", 1), _decisions("champion", positions(_GAMES))
    return [compare("BatchEnv.step", steps, "champion, in a batch", decisions, rounds)]


def search_beside_the_champion(rounds: int) -> list[Comparison]:
    use_cores(1)
    games = positions(_GAMES)
    games = games[np.linspace(0, len(games) - 1, _SEARCHED, dtype=int)]
    return [compare(_SEARCH, _decisions(_SEARCH, games), "champion", _decisions("champion", games), rounds)]
