"""What `Game` promises, for both games."""

import copy
import json
import pickle

import numpy as np
import pytest

from morpork.common import InputError
from morpork.envs import from_view, new_game
from support.tables import advance, after_decisions, both_games, every_table


@every_table
def test_every_step_of_a_game_is_a_decision_or_chance_with_named_options(table):
    game, rng, decisions = table.new_game(), np.random.default_rng(0), 0
    while not game.is_terminal:
        actions, outcomes = game.legal_actions(), game.chance_outcomes()
        assert (bool(actions), bool(outcomes)) == (not game.is_chance, game.is_chance)
        options = actions or [outcome for outcome, _ in outcomes]
        assert options == sorted(set(options))
        assert len({game.action_name(option) for option in options}) == len(options)
        if game.is_chance:
            assert min(chance for _, chance in outcomes) > 0
            assert sum(chance for _, chance in outcomes) == pytest.approx(1, abs=1e-12)
        else:
            assert game.to_move in range(table.players)
            decisions += 1
        for option in options:
            game.clone().apply(option)
        advance(game, rng)
    assert (game.legal_actions(), game.chance_outcomes()) == ([], [])
    assert 0 < decisions <= game._rules.max_decisions
    lowest, highest = game._rules.return_bounds
    assert [lowest <= each <= highest for each in game.returns()] == [True] * table.players
    with pytest.raises(InputError, match="the game is over"):
        game.apply(0)


@every_table
def test_views_and_observations_exist_at_every_kind_of_step(table):
    game, rng, kinds = table.new_game(), np.random.default_rng(1), set()
    while True:
        if (game.is_chance, game.is_terminal) not in kinds:
            kinds.add((game.is_chance, game.is_terminal))
            for seat in range(table.players):
                view = game.view(seat)
                assert json.loads(json.dumps(view)) == view
                assert (view["game"], view["seat"]) == (table.game, seat)
                assert (view["result"] is not None) == game.is_terminal
                assert game.observe(seat).dtype == np.float32
                assert game.render(seat)
        if game.is_terminal:
            break
        advance(game, rng)
    assert len(kinds) == 3


@both_games
def test_whatever_is_not_on_offer_is_refused_and_changes_nothing(table):
    game, rng = table.new_game(), np.random.default_rng(2)
    for wants_chance in (True, False):
        while game.is_chance != wants_chance:
            advance(game, rng)
        offered = game.legal_actions() or [outcome for outcome, _ in game.chance_outcomes()]
        before = game._states.tobytes()
        wrapped = [offered[0] + 2**16, offered[0] + 2**64, float(offered[0]), str(offered[0]), [offered[0]]]
        for action in [*(set(range(-1, 300)) - set(offered)), *wrapped, None, True]:
            with pytest.raises(InputError, match="illegal action"):
                game.apply(action)
        assert game._states.tobytes() == before


@both_games
@pytest.mark.parametrize(
    "duplicate",
    [lambda game: game.clone(), copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))],
)
def test_a_copy_is_equal_and_independent(table, duplicate):
    game = after_decisions(table, 30, np.random.default_rng(3))
    twin, before = duplicate(game), game._states.tobytes()
    for each in (twin, game):
        assert game._states.tobytes() == before
        rng = np.random.default_rng(4)
        while not each.is_terminal:
            advance(each, rng)
    assert twin.view(0) == game.view(0)


@both_games
def test_bad_input_is_named(table):
    game, rng = after_decisions(table, 30, np.random.default_rng(5)), np.random.default_rng(0)
    for call in (game.view, game.observe, game.render):
        for seat in (-1, table.players, "0", 0.0):
            with pytest.raises(InputError, match="seat must be a whole number from 0 to 2"):
                call(seat)
    with pytest.raises(InputError, match="an action must be"):
        game.action_name(10_000)
    with pytest.raises(InputError, match=f"did you mean '{table.game}'"):
        new_game(table.game[:-1])
    view = game.view(game.to_move)
    for broken, message in [
        (json.dumps(view), "a view is a JSON object"),
        ({key: value for key, value in view.items() if key != "game"}, "game: is missing"),
        ({key: value for key, value in view.items() if key != "seat"}, "seat: is missing"),
        (view | {"seat": 3}, "seat"),
        (view | {"saet": 0}, "did you mean 'seat'"),
    ]:
        with pytest.raises(InputError, match=message):
            from_view(broken, rng)
