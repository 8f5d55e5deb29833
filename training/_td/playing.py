"""The planner at the training tables."""

from collections.abc import Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from morpork.agents.internal.champion import Plans, decisions_for, effort_of
from morpork.envs.internal.compiled import arrays_of
from morpork.training._games import TrainingGames
from morpork.training._recipe import TdRecipe
from morpork.training._rewards import ExtraReward
from morpork.training._states import part_of, prefixed
from morpork.training._td.replay import GamesInPlay, Replay

BLOCK = 32  # games, which are stored and labelled together
_DECISIONS_A_JOB = 16


class Player:
    """Plays the recipe's games, and keeps those that end."""

    def __init__(self, recipe: TdRecipe, rank: int) -> None:
        self.games = TrainingGames(recipe, rank)
        self.replay = Replay(BLOCK, recipe.replay_games)
        self._recipe = recipe
        self._reward = ExtraReward(recipe, recipe.reward) if recipe.reward else None
        self._in_play = GamesInPlay(recipe.num_envs, self._reward is not None)

    def play(
        self, networks: np.ndarray, rng: np.random.Generator, pool: Executor, progress: float
    ) -> tuple[int, dict[str, float]]:
        """Until a round's games have ended. Returns the learner's decisions, and what to log."""
        games, recipe, slots = self.games, self._recipe, self._recipe.num_envs
        beams = np.linspace(
            recipe.followed, recipe.final_followed, abs(recipe.final_followed - recipe.followed) + 1
        )
        followed = beams[int(progress * len(beams))]  # each for an equal share of the run
        effort = effort_of(
            recipe.worlds, exploration=recipe.exploration, followed=followed, width=1, plans=True
        )
        games.begin_rollout(rng)
        plans = Plans(slots)
        decisions, paid, steps = 0, 0.0, 0
        enough = self.replay.blocks_made + -(-self._recipe.games // BLOCK)
        while self.replay.blocks_made < enough:
            own, seats = games.learner_slots(), games.step.to_move.copy()
            fresh = plans.lacking(own)
            jobs = [
                fresh[start : start + _DECISIONS_A_JOB] for start in range(0, len(fresh), _DECISIONS_A_JOB)
            ]
            decide = partial(decisions_for, networks, effort, arrays_of(games.batch))
            answers = pool.map(decide, jobs, rng.integers(2**63, size=len(jobs)).tolist())
            actions = games.opponents_actions()  # meanwhile
            for rows, answer in zip(jobs, answers, strict=True):
                plans.adopt(rows, answer)
            actions[own] = plans.next_moves(own)
            step = games.take(actions)
            plans.drop((step.to_move != seats) | step.done)
            extra = self._reward(games.batch, step, seats, actions) if self._reward else None
            self._in_play.note(actions, extra)
            if len(ended := np.flatnonzero(step.done)):
                self.replay.add(self._in_play.finish(ended, games.finished[ended] - 1))
            decisions, steps = decisions + len(own), steps + slots
            paid += 0 if extra is None else float(extra.sum())
        log = games.endings_to_log()
        return decisions, log | ({"reward/extra_per_decision": paid / steps} if self._reward else {})

    def state_dict(self) -> dict[str, np.ndarray]:
        state = self.games.state_dict()
        for prefix, part in self._parts().items():
            state |= prefixed(prefix, part.state_dict())
        return state

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> bool:
        """False if the games in progress could not be played again, and new ones were dealt."""
        is_restored = self.games.load_state_dict(state)
        for prefix, part in self._parts().items():
            if is_restored or part is not self._in_play:
                part.load_state_dict(part_of(state, prefix))
        return is_restored

    def _parts(self) -> dict[str, Any]:
        """Those with a state of their own."""
        parts = {"replay": self.replay, "in_play": self._in_play, "reward": self._reward}
        return {prefix: part for prefix, part in parts.items() if part is not None}
