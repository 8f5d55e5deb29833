"""`agents.policy` gives the chances with which an agent really acts."""

from functools import cache

import numpy as np
import pytest

from morpork import InputError, agents
from morpork.envs import BatchEnv, GameBatch
from morpork.envs.internal import ask_many, rules_of
from morpork.envs.internal.board_game import SKIP
from support.tables import random_actions


@cache
def midgame(rules="standard"):
    batch, rng = BatchEnv("ankh_morpork", 24, [2, 3, 4], seed=0, rules=rules), np.random.default_rng(0)
    step = batch.reset()
    for _ in range(25):
        step = batch.step(random_actions(step.action_mask, rng))
    return batch


@pytest.mark.parametrize(
    ("name", "draws"),
    [
        *((name, 400) for name in ("random", "eager", "heuristic", "bluffer", "champion-1(temperature=2)")),
        ("champion(worlds=1, temperature=0.2)", 100),
        ("champion(worlds=1)", 2),
    ],
)
def test_they_are_the_shares_of_its_actions(name, draws):
    agent, games = agents.load(name, seed=0), midgame().games()
    chances = agents.policy(agent, games)
    assert (chances.max(1) < 0.9).any() or draws == 2
    for row, expected in enumerate(chances):
        actions = ask_many(agent, [games.game(row)] * draws)
        assert expected[actions].all()
        error = np.sqrt(expected * (1 - expected).clip(0) / draws)
        assert (
            abs(np.bincount(actions, minlength=len(expected)) / draws - expected) < 4 * error + 0.02
        ).all()


def test_a_player_that_looks_ahead_is_not_shown_the_secrets():
    games = midgame().games()
    other = games[:]
    other.resample(1)
    assert np.array_equal(agents.policy("champion-2", games), agents.policy("champion-2", other))


def test_each_game_is_judged_under_its_own_rules_and_a_finished_one_has_no_chances():
    class Pennies:
        def set_rules(self, ruleset):
            self.skips = ruleset["starting_money"] < 10

        def act(self, view):
            return SKIP

        def advise(self, view):
            return {"probabilities": {view["legal"][0 if self.skips else -1]["id"]: 1.0}}

    poor = BatchEnv("ankh_morpork", 1, seed=0, rules={"starting_money": 1})
    poor.reset()
    ended = midgame().games()[0]
    ended.playout()
    games = [poor.games().game(0), midgame().games().game(1), ended.game(0)]
    assert rules_of(games[0]).for_agents != rules_of(games[1]).for_agents
    chances = agents.policy(Pennies(), GameBatch.from_games(games))
    assert np.argwhere(chances).tolist() == [
        [0, games[0].legal_actions()[0]],
        [1, games[1].legal_actions()[-1]],
    ]


class Mute:
    def act_batch(self, observation, action_mask):
        return action_mask.argmax(1)


class Unmasked(Mute):
    def probabilities(self, observation, action_mask):
        return np.full(action_mask.shape, 1 / action_mask.shape[1])


class Remembering(Unmasked):
    remembers = True


class Chronicler(Unmasked):
    history_turns = 2


@pytest.mark.parametrize(
    ("agent", "games", "cause"),
    [
        (Mute(), midgame, "Mute cannot tell the chances"),
        (Unmasked(), midgame, "add up to 1 over its legal actions"),
        (Remembering(), midgame, "cannot decide from one position alone"),
        (Chronicler(), midgame, "make it with history=2"),
        (Chronicler(), lambda: midgame().games(), "Give it `history=`"),
        ("random", lambda: midgame().view(0), "must be a GameBatch or a BatchEnv"),
    ],
)
def test_what_cannot_tell_is_refused(agent, games, cause):
    with pytest.raises(InputError, match=cause):
        agents.policy(agent, games())
