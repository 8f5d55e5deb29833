"""The environments under random legal actions, with an observation and a mask at every decision."""

import random
from typing import Any

import pettingzoo

from morpork import agents
from morpork.envs import BatchEnv
from morpork.envs.internal import GAMES
from morpork.evaluation._bench.timing import Comparison, Work, compare, use_cores

_BATCH_SIZE = 1024
_REPLAYED_STEPS = 600  # about three board games in each slot


def _aec_games(env: Any) -> Work:
    rng = random.Random(0)
    env.reset(seed=0)

    def play_one() -> int:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(int(rng.choice(observation["action_mask"].nonzero()[0])))
                decisions += 1
        return decisions

    return play_one


def _batch_steps(game: str, threads: int) -> Work:
    games = BatchEnv(game, _BATCH_SIZE, seed=0, threads=threads)
    player: Any = agents.load("random", game, seed=0)
    step = games.reset()

    def step_once() -> int:
        nonlocal step
        step = games.step(player.act_batch(step.observation, step.action_mask))
        return _BATCH_SIZE

    return step_once


def replayed_steps(game: str, threads: int, history: int = 0, reads_history: bool = False) -> Work:
    """The batch alone: its random actions were chosen beforehand, on the same deals."""
    games = BatchEnv(game, _BATCH_SIZE, threads=threads, history=history)
    player: Any = agents.load("random", game, seed=0)
    step, script = games.reset(seed=0), []
    for _ in range(_REPLAYED_STEPS):
        script.append(player.act_batch(step.observation, step.action_mask))
        step = games.step(script[-1])

    def replay() -> int:
        games.reset(seed=0)
        for actions in script:
            games.step(actions)
            if reads_history:
                games.history()
        return _REPLAYED_STEPS * _BATCH_SIZE

    return replay


def _pgx_steps() -> Work:
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    jax.config.update("jax_platforms", "cpu")
    env = pgx.make("sparrow_mahjong")
    step_all = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(states: Any, key: Any) -> Any:
        key, for_actions, for_chance = jax.random.split(key, 3)
        actions = act_randomly(for_actions, states.legal_action_mask)
        return step_all(states, actions, jax.random.split(for_chance, _BATCH_SIZE)), key

    key = jax.random.PRNGKey(0)
    carried = jax.jit(jax.vmap(env.init))(jax.random.split(key, _BATCH_SIZE)), key

    def step_once() -> int:
        nonlocal carried
        carried = jax.block_until_ready(advance(*carried))
        return _BATCH_SIZE

    return step_once


def aec(rounds: int) -> list[Comparison]:
    from pettingzoo.classic.rlcard_envs import texas_holdem

    use_cores(1)
    peer = _aec_games(texas_holdem.env())
    envs = {game: pettingzoo.make("aec", f"morpork/{game}-v0") for game in GAMES}
    return [
        compare(f"AEC {game}", _aec_games(env), "texas_holdem", peer, rounds) for game, env in envs.items()
    ]


def batch(rounds: int) -> list[Comparison]:
    use_cores(1)
    peer = _pgx_steps()
    return [
        compare(f"BatchEnv {game}", _batch_steps(game, 1), "Pgx sparrow_mahjong", peer, rounds)
        for game in GAMES
    ]


def history(rounds: int) -> list[Comparison]:
    use_cores(1)
    peer = replayed_steps("ankh_morpork", 1)
    return [
        compare(
            f"16 turns of history, {use}", replayed_steps("ankh_morpork", 1, 16, reads), "none", peer, rounds
        )
        for use, reads in (("kept", False), ("read at every step", True))
    ]


def cores(rounds: int) -> list[Comparison]:
    use_cores(2)
    return [
        compare(f"Two cores, {game}{remark}", steps(game, 2), "one core", steps(game, 1), rounds)
        for game in GAMES
        for remark, steps in (("", replayed_steps), (", choosing on one", _batch_steps))
    ]
