"""The features say what one more piece would change. The engine's own board functions are the judge."""

import numpy as np
import pytest
import torch

from morpork.agents._torch.board.features import GOAL_OF, STEPS_SHORT, FeatureReader
from morpork.agents._torch.board.network import read_secrets
from morpork.agents._torch.board.traits import CARD_TRAITS
from morpork.envs import BatchEnv
from morpork.envs._ankh_morpork.engine.board import add_minion, take_minion
from morpork.envs._ankh_morpork.engine.goals import areas_controlled, areas_occupied, conditions_met
from morpork.envs._ankh_morpork.fields import fields_of
from support.tables import play_on


@pytest.fixture(scope="module")
def batch():
    batch = BatchEnv("ankh_morpork", 45, [2, 3, 4], seed=0, threads=1)
    play_on(batch, "eager", 170)
    assert batch._states["minions"][:, :, 4:].any((0, 1)).all()  # trolls and demons are about
    return batch


def positions(batch):
    for slot in range(batch.num_envs):
        game = batch._game(slot)
        seats = np.roll(np.arange(game.num_players), -game.to_move).tolist()
        features = FeatureReader()(torch.from_numpy(game.observe(game.to_move)[None]))
        yield game, seats, features._make(each[..., 0].numpy() for each in features)


def change(game, edit, area, owner, seats):
    """In each seat's areas occupied, and in its areas controlled."""
    before, after = fields_of(game._states), fields_of(game.clone()._states)
    edit(after, area, owner)
    return [
        [count(after, seat) - count(before, seat) for seat in seats]
        for count in (areas_occupied, areas_controlled)
    ]


def test_what_placing_a_minion_would_do(batch):
    for game, seats, features in positions(batch):
        for area in range(12):
            occupied, controlled = change(game, add_minion, area, seats[0], seats)
            assert features.areas[4:6, area].tolist() == [occupied[0], controlled[0]]
            assert features.blocks[: len(seats) - 1, area].tolist() == [-each for each in controlled[1:]]


def test_what_removing_a_minion_would_do(batch):
    for game, seats, features in positions(batch):
        for area, place in np.argwhere(game._states["minions"][0][:, seats]):
            occupied, controlled = change(game, take_minion, area, seats[place], seats)
            assert features.pieces[:2, place, area].tolist() == [-occupied[place], -controlled[place]]


def test_a_goal_is_no_steps_short_when_the_rules_say_that_it_is_met(batch):
    met = 0
    for game, seats, features in positions(batch):
        for place, seat in enumerate(seats):
            conditions = conditions_met(fields_of(game._states), game._rules.plain_setup, seat)
            for personality in range(5 if len(seats) == 2 else 6):
                met += (is_met := conditions >> personality & 1)
                assert features.nearness[place, GOAL_OF[personality], STEPS_SHORT.index(0)] == is_met
    assert met


def test_the_critic_is_told_each_players_goal_and_hand(batch):
    hidden = batch.state()
    goals = hidden[:, 886:914].reshape(-1, 4, 7) @ np.eye(5)[GOAL_OF]
    hands = hidden[:, 914:].reshape(-1, 4, 101) @ CARD_TRAITS
    assert np.array_equal(read_secrets(batch._states, np.arange(45)), np.concatenate([goals, hands], 2))
