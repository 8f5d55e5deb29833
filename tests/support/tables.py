"""Every game and player count that the generic tests run on, and ways to play them."""

import importlib
from dataclasses import dataclass

import numpy as np
import pytest

from morpork import agents
from morpork.envs import BatchEnv, new_game


@dataclass(frozen=True)
class Table:
    game: str
    players: int
    scenario: str | None = None

    def __str__(self):
        return f"{self.scenario or self.game}-{self.players}"

    @property
    def options(self):
        return {"num_players": self.players} | ({"scenario": self.scenario} if self.scenario else {})

    @property
    def module(self):
        return importlib.import_module(f"morpork.envs.{self.game}_v0")

    @property
    def gymnasium_id(self):
        return {"ankh_morpork": "morpork/AnkhMorpork-v0", "narrative": "morpork/Narrative-v0"}[self.game]

    def env(self, **options):
        return self.module.env(**self.options, **options)

    def raw_env(self, **options):
        return self.module.raw_env(**self.options, **options)

    def batch(self, num_envs, seed=0, threads=1, **options):
        return BatchEnv(self.game, num_envs, seed=seed, threads=threads, **self.options, **options)

    def new_game(self):
        return new_game(self.game, **self.options)


TABLES = [
    *(Table("ankh_morpork", players) for players in (2, 3, 4)),
    *(Table("narrative", players, "default") for players in (1, 2, 3, 4)),
    Table("narrative", 1, "drill"),
]
BOARD_GAME, PARTY = Table("ankh_morpork", 3), Table("narrative", 3, "default")

every_table = pytest.mark.parametrize("table", TABLES, ids=str)
both_games = pytest.mark.parametrize("table", [BOARD_GAME, PARTY], ids=str)


def random_actions(masks, rng):
    """A legal action for each row, or for a single mask."""
    return (masks * (1 + rng.random(masks.shape))).argmax(-1)


def first_illegal(mask):
    return int(np.flatnonzero(mask == 0)[0])


def step_at_random(env, rng):
    """One step of an AEC environment. Returns the action."""
    observation, _, terminated, truncated, _ = env.last()
    action = None if terminated or truncated else int(random_actions(observation["action_mask"], rng))
    env.step(action)
    return action


def is_over(env):
    return any(env.terminations.values()) or any(env.truncations.values())


def trajectory(env, rng):
    """Plays an AEC environment to its end. Returns all that its agents were told, as comparable values."""
    told = []
    for agent in env.agent_iter():
        observation, *rest = env.last()
        told.append(
            (agent, observation["observation"].tobytes(), observation["action_mask"].tobytes(), *rest)
        )
        step_at_random(env, rng)
    return told


def advance(game, rng):
    """One random action or chance outcome of a `Game`."""
    if game.is_chance:
        outcomes, chances = zip(*game.chance_outcomes(), strict=True)
        game.apply(rng.choice(outcomes, p=chances))
    else:
        game.apply(rng.choice(game.legal_actions()))


def after_decisions(table, decisions, rng):
    """A `Game` at a decision, after so many others or at its last."""
    game, latest = table.new_game(), None
    while not game.is_terminal and decisions >= 0:
        if not game.is_chance:
            latest, decisions = game.clone(), decisions - 1
        advance(game, rng)
    return latest


def started_batch(size):
    batch = BatchEnv("ankh_morpork", size, seed=0, threads=1)
    batch.reset()
    return batch


def play_on(batch, agent, steps):
    """Resets the batch, lets the named agent take every seat for so many steps, and returns the last."""
    player, step = agents.load(agent, seed=0), batch.reset()
    for _ in range(steps):
        step = batch.step(player.act_batch(step.observation, step.action_mask))
    return step
