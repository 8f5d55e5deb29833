"""Whatever is public and can be copied or pickled goes on as the original does, and apart from it."""

import copy
import pickle

import gymnasium
import numpy as np
import pyspiel
import pytest

import morpork.envs.openspiel  # noqa: F401
from morpork import agents
from morpork.envs import Record
from morpork.sb3 import make_vec_env
from support.tables import BOARD_GAME, PARTY, after_decisions, both_games


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


def last_legal(mask):
    return mask.shape[-1] - 1 - mask[..., ::-1].argmax(-1)


def options(table):
    return table.options | ({"rules": "easier-goals"} if table is BOARD_GAME else {})


# Each makes a thing, and a function that moves it on a step and returns what it then shows.
def aec(table):
    (env := table.module.env(**options(table))).reset(seed=0)
    return env, lambda env: (env.step(last_legal(env.last()[0]["action_mask"])), env.last())


def parallel(table):
    (env := table.module.parallel_env(**options(table), idle_action=True)).reset(seed=0)
    masks = lambda env: {agent: env.unwrapped.observe(agent)["action_mask"] for agent in env.agents}  # noqa: E731
    return env, lambda env: env.step({agent: last_legal(mask) for agent, mask in masks(env).items()})


def single_seat(table):
    (env := gymnasium.make(table.gymnasium_id, **options(table))).reset(seed=0)
    return env, lambda env: env.step(last_legal(env.unwrapped.action_masks()))


def vec_env(table):
    (env := make_vec_env(table.game, 3, seed=0, **options(table))).reset()
    return env, lambda env: env.step(last_legal(np.array(env.action_masks())))


def batch(table):
    (env := table.batch(3, **{key: options(table)[key] for key in options(table).keys() & {"rules"}})).reset()
    return env, lambda env: env.step(last_legal(env.games().action_mask))


def first_option(game):
    return game.chance_outcomes()[0][0] if game.is_chance else game.legal_actions()[-1]


def record(table):
    def move(record):
        record.apply(first_option(record.game))
        return record.to_json(), record.log(0)

    return Record(table.game, **options(table)), move


def openspiel(table):
    state = pyspiel.load_game(f"morpork_{table.game}", {"players": table.players}).new_initial_state()
    return state, lambda state: (state.apply_action(state.legal_actions()[-1]), str(state), state.history())


@both_games
@pytest.mark.parametrize("make", [aec, parallel, single_seat, vec_env, batch, record, openspiel])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
def test_a_game_in_progress(table, make, duplicate):
    original, move = make(table)
    for _ in range(3):
        move(original)
    twin = duplicate(original)
    theirs = [copy.deepcopy(move(twin)) for _ in range(8)]
    np.testing.assert_equal([copy.deepcopy(move(original)) for _ in range(8)], theirs)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickled])
def test_a_step_keeps_its_dealt_personalities(duplicate):
    step = BOARD_GAME.batch(2).reset()
    assert duplicate(step).dealt_personalities.tolist() == [[-1] * 3] * 2


@pytest.mark.parametrize(
    ("table", "name"),
    [
        *(
            (BOARD_GAME, name)
            for name in ("random", "eager", "heuristic", "champion", "easy", "search(rollouts=8)")
        ),
        *((PARTY, name) for name in ("random", "heuristic", "champion")),
    ],
    ids=str,
)
@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
def test_an_agent(table, name, duplicate):
    game = after_decisions(table, 20, np.random.default_rng(0))
    view, agent = game.view(game.to_move), agents.load(name, table.game, seed=0)
    agent.act(view)
    twin = duplicate(agent)
    assert [twin.act(view) for _ in range(4)] == [agent.act(view) for _ in range(4)]
