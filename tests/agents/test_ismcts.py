"""OpenSpiel's ISMCTS bot as one of our agents."""

import json
import sys
from itertools import islice

import numpy as np
import pytest

import morpork.envs
from morpork import agents
from morpork.agents._scripted.ismcts import _determinizations
from morpork.common import InputError
from morpork.envs import from_view
from support.tables import TABLES, Table, after_decisions, is_over, random_actions

DUEL = Table("ankh_morpork", 2)


def deciding_view(table, decisions, seed):
    game = after_decisions(table, decisions, np.random.default_rng(seed))
    return json.loads(json.dumps(game.view(game.to_move)))


@pytest.mark.parametrize("table", [table for table in TABLES if table.game == "ankh_morpork"], ids=str)
def test_it_plays_legally_and_as_its_seed_says(table):
    views = [deciding_view(table, 15 * number, number) for number in range(8)]

    def actions(seed):
        agent = agents.load("ismcts(simulations=6)", seed=seed)
        return [agent.act(view) for view in views]

    first = actions(0)
    assert all(
        action in [each["id"] for each in view["legal"]] for action, view in zip(first, views, strict=True)
    )
    assert actions(0) == first != actions(1)


def test_it_beats_random_play():
    env, agent, rng = (
        DUEL.raw_env(),
        agents.load("ismcts(simulations=16, rollouts=16)", seed=0),
        np.random.default_rng(0),
    )
    wins = 0
    for game in range(6):
        env.reset(seed=game)
        name = f"player_{game % 2}"
        while not is_over(env):
            mine = env.agent_selection == name
            env.step(agent.act(env.view(name)) if mine else random_actions(env.last()[0]["action_mask"], rng))
        wins += env.rewards[name] > 0
    assert wins >= 5


def test_its_worlds_fit_the_view_and_differ():
    view = deciding_view(Table("ankh_morpork", 4), 100, 0)
    rng = np.random.default_rng(1)
    worlds = list(islice(_determinizations(from_view(view, rng), rng), 300))  # more than one batch of them
    assert all(world.view(view["seat"]) == view for world in worlds[::30])
    assert len({world._states.tobytes() for world in worlds}) == 300


@pytest.mark.parametrize("setting", ["simulations=1", "rollouts=0", "uct_c=-1", "uct_c='high'"])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=f"{setting.partition('=')[0]} must be"):
        agents.load(f"ismcts({setting})")


def test_without_openspiel_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delattr(morpork.envs, "openspiel", raising=False)
    for module in ("morpork.envs.openspiel", "morpork.agents._scripted.ismcts"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    with pytest.raises(InputError, match=r"'ismcts'.*pip install \"\.\[openspiel\]"):
        agents.load("ismcts")
