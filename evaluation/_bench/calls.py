"""What users call one at a time, in steps of `BatchEnv`."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np

from morpork import agents
from morpork.envs import BatchEnv, GameBatch, Record, encode
from morpork.evaluation._bench.environments import replayed_steps
from morpork.evaluation._bench.planner import positions
from morpork.evaluation._bench.timing import Comparison, Work, compare, use_cores

_GAME = "ankh_morpork"
_GAMES = 8
_VIEWS = 256  # spread over those games


def in_steps(rounds: int) -> list[Comparison]:
    """Each ratio is the number of steps that one call costs."""
    use_cores(1)
    steps = replayed_steps(_GAME, 1)
    return [compare("BatchEnv.step", steps, name, work, rounds) for name, work in _works().items()]


def _works() -> dict[str, Work]:
    games, champion = positions(_GAMES), agents.load("champion", seed=0)
    rows = np.linspace(0, len(games) - 1, _VIEWS, dtype=int)
    views = [games.game(row).view(games.to_move[row]) for row in rows]

    def on_views(call: Callable[[Any], Any]) -> Work:
        return lambda: len([call(view) for view in views])

    def resample() -> int:
        games.resample()
        return len(games)

    return {
        "batch.view(slot)": _viewing(),
        "encode(view)": on_views(encode),
        "GameBatch.from_view(view, 1)": on_views(lambda view: GameBatch.from_view(view, 1)),
        "agents.beliefs(view)": on_views(agents.beliefs),
        "champion.act(view)": on_views(champion.act),
        "Record.log(seat), at each decision": _logging(),
        "resample, a row": resample,
    }


def _viewing() -> Work:
    """Of random games that are under way, the later slots further on."""
    batch = BatchEnv(_GAME, _VIEWS, seed=0, threads=1)
    player: Any = agents.load("random", seed=0)
    step = batch.reset()
    for first in range(_VIEWS):
        slots = np.arange(first, _VIEWS)
        step = batch.step(player.act_batch(step.observation[slots], step.action_mask[slots]), slots)

    def view_each() -> int:
        for slot in range(_VIEWS):
            batch.view(slot)
        return _VIEWS

    return view_each


def _logging() -> Work:
    """Through whole random games. It includes the record's own steps."""
    rng, scripts = np.random.default_rng(0), []
    for _ in range(_GAMES):
        record = Record(_GAME)
        record.resolve_chance(rng)
        while not record.game.is_terminal:
            record.apply(rng.choice(record.game.legal_actions()))
            record.resolve_chance(rng)
        scripts.append([(game.to_move, option) for game, option in record.positions()])
    upcoming = cycle(scripts)

    def follow_one() -> int:
        record, decisions = Record(_GAME), 0
        for seat, option in next(upcoming):
            if seat >= 0:
                record.log(seat)
                decisions += 1
            record.apply(option)
        return decisions

    return follow_one
