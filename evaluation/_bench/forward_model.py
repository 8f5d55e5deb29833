"""What looking ahead costs, beside a step of `BatchEnv` on the same games."""

from typing import Any

import numpy as np

from morpork import agents
from morpork.envs import BatchEnv, GameBatch
from morpork.envs.internal import GAMES, luck_used
from morpork.envs.internal.compiled import contract
from morpork.evaluation._bench.timing import Comparison, Work, compare, use_cores

_GAMES = 1024
_STEPS = 60  # few games end so soon, and a finished one would cost `GameBatch` nothing


def beside_batch_env(rounds: int) -> list[Comparison]:
    use_cores(1)
    comparisons = []
    for game in GAMES:
        peer, works = _works(game)
        comparisons += [
            compare(f"{name}, {game}", work, "BatchEnv.step", peer, rounds) for name, work in works.items()
        ]
    return comparisons


def _works(game: str) -> tuple[Work, dict[str, Work]]:
    """The random actions are chosen beforehand. To copy or resample a row counts as one decision."""
    batch = BatchEnv(game, _GAMES, threads=1)
    player: Any = agents.load("random", game, seed=0)
    step, script, opening = batch.reset(seed=0), [], batch.games()
    for _ in range(_STEPS):
        script.append(player.act_batch(step.observation, step.action_mask))
        step = batch.step(script[-1])
    middle, rows = batch.games(), np.arange(_GAMES)
    worlds, live_steps = middle[rows], _live_steps(opening[rows], script)

    def step_env() -> int:
        batch.reset(seed=0)
        for actions in script:
            batch.step(actions)
        return _STEPS * _GAMES

    def step_and_observe() -> int:
        games = opening[rows]
        for actions in script:
            games.step(actions)
            games.observe()
        return live_steps

    def playout() -> int:
        games = middle[rows]
        games.playout()
        return int((luck_used(games) - luck_used(middle))[:, contract.PLAYOUT_STREAM].sum())

    def resample() -> int:
        worlds.resample()
        return _GAMES

    return step_env, {
        "Step and observe": step_and_observe,
        "Playout": playout,
        "Copy": lambda: len(middle[rows]),
        "Resample": resample,
    }


def _live_steps(games: GameBatch, script: list[np.ndarray]) -> int:
    count = 0
    for actions in script:
        count += int((~games.is_terminal).sum())
        games.step(actions)
    return count
