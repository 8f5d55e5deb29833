"""The score of `search`, which is too slow to play many games.

One policy's lead over another is the expected sum, over its own decisions, of what each choice gains if the
other plays on from there. Measuring those gains takes far fewer games than comparing final scores does.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from morpork.agents.internal import Sitting
from morpork.agents.internal.narrative import Guide, Search, played_out
from morpork.envs import GameBatch
from morpork.envs.internal import ask_many
from morpork.envs.internal.narrative import Adventure
from morpork.evaluation._narrative.study.figures import mean_of
from morpork.evaluation._narrative.study.plays import Play, sampled

_PLAYOUTS = 256
_MEASURING_PLAYOUTS = 256  # new ones, since those that led to a choice flatter it


def _gains(games: GameBatch, actions: np.ndarray, guide: Any, rng: np.random.Generator) -> np.ndarray:
    """What each action pays the party more than the guide's own does."""
    positions = [games.game(row) for row in range(len(games))]
    usual, gains = ask_many(guide, positions), np.zeros(len(games))
    for row in np.flatnonzero(actions != usual):
        worlds = GameBatch.from_games([positions[row]] * _MEASURING_PLAYOUTS, int(rng.integers(2**63)))
        first = np.repeat([actions[row], usual[row]], len(worlds))
        returns = played_out(worlds[np.tile(np.arange(len(worlds)), 2)], guide, first)
        gains[row] = returns[: len(worlds)].mean() - returns[len(worlds) :].mean()
    return gains


def searched(adventure: Adventure, guide: Guide, games: int, search_games: int, seed: int) -> Play:
    """The guide's returns in `games` deals, and the lead that `search` has over it in `search_games`."""
    leads, rng = np.zeros(search_games), np.random.default_rng([seed, 1])

    def measure(sitting: Sitting, actions: np.ndarray) -> None:
        leads[sitting.playing] += _gains(sitting.batch.games()[sitting.playing], actions, guide.agent, rng)

    player = Search(seed, _PLAYOUTS, guide)
    play = sampled(adventure, [player], search_games, seed, before_step=measure)
    guided, lead = sampled(adventure, [guide.agent], games, seed), mean_of(leads)
    return replace(play, score=guided.score.plus(lead), returns=guided.returns, lead=lead)
