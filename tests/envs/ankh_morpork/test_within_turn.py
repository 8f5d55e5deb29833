"""`apply_within_turn`, by which a planner stops where a turn ends."""

import numpy as np
import pytest

from morpork.envs import new_game
from morpork.envs._ankh_morpork.engine.actions import YES
from morpork.envs._ankh_morpork.engine.flow import apply_within_turn, is_turn_played
from morpork.envs._ankh_morpork.fields import fields_of
from support.rulesets import random_ruleset


@pytest.mark.parametrize(
    ("players", "rules"), [(2, None), (4, None), (3, random_ruleset(0, 3))], ids=range(3)
)
def test_it_stops_once_in_each_turn_before_the_draw_and_then_goes_on_as_apply_does(players, rules):
    game, rng, stops = new_game("ankh_morpork", players, rules=rules), np.random.default_rng(0), []
    twin = game.clone()
    state, setup = fields_of(twin._states), twin._rules.plain_setup
    while not game.is_terminal:
        option = int(rng.choice(game.legal_actions() or [outcome for outcome, _ in game.chance_outcomes()]))
        game.apply(option)
        apply_within_turn(state, setup, option)
        while is_turn_played(state):
            assert (twin.to_move, twin.legal_actions()) == (state.turn, [YES])
            stops.append(state.turns_begun)
            apply_within_turn(state, setup, YES)
        assert twin._states.tobytes() == game._states.tobytes()
    assert stops == list(range(1, len(stops) + 1))
    assert len(stops) >= max(2, state.turns_begun - 1)
