"""The OpenSpiel adapter."""

import importlib
import json
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import generate_playthrough, ismcts, mcts

import morpork.envs.openspiel  # noqa: F401 (registers the games)
from morpork.common import InputError
from support.tables import BOARD_GAME, both_games, every_table


def load(table):
    scenario = {"scenario": table.scenario} if table.scenario else {}
    return pyspiel.load_game(f"morpork_{table.game}", {"players": table.players, **scenario})


def random_option(state, rng):
    if state.is_chance_node():
        outcomes, chances = zip(*state.chance_outcomes(), strict=True)
        return rng.choice(outcomes, p=chances)
    return rng.choice(state.legal_actions())


def late_state(table, decisions):
    state, rng = load(table).new_initial_state(), np.random.default_rng(0)
    while decisions or state.is_chance_node():
        decisions -= not state.is_chance_node()
        state.apply_action(random_option(state, rng))
    return state


@every_table
def test_random_sim_with_serialisation(table):
    pyspiel.random_sim_test(load(table), num_sims=1, serialize=True, verbose=False)


@both_games
def test_a_state_follows_the_game_that_it_wraps(table):
    spiel, game, rng = load(table), table.new_game(), np.random.default_rng(0)
    state, rewards = spiel.new_initial_state(), np.zeros(table.players)
    while not game.is_terminal:
        assert state.is_chance_node() == game.is_chance
        if not game.is_chance:
            seat = game.to_move
            assert (state.current_player(), state.legal_actions()) == (seat, game.legal_actions())
            assert state.observation_tensor(seat) == game.observe(seat).tolist()
            rewards += state.rewards()
        option = random_option(state, rng)
        assert state.action_to_string(option) == game.action_name(option)
        state.apply_action(option)
        game.apply(option)
    assert state.is_terminal()
    assert json.loads(state.information_state_string(1)) == game.view(1)
    assert state.returns() == game.returns() == pytest.approx(rewards + state.rewards())


@every_table
def test_the_longest_game_fits_openspiels_integers(table):
    game = load(table)
    assert game.max_game_length() == table.new_game()._rules.max_decisions
    assert game.max_game_length() < game.max_move_number() < 2**31


def test_the_defaults_are_four_players_and_the_scenarios_own_party():
    assert pyspiel.load_game("morpork_ankh_morpork").num_players() == 4
    assert pyspiel.load_game("morpork_narrative(scenario=drill)").num_players() == 1
    with pytest.raises(InputError, match=r"num_players .* not 5"):
        pyspiel.load_game("morpork_ankh_morpork(players=5)")


@both_games
def test_resampling_keeps_the_seats_information_and_varies_the_rest(table):
    state = late_state(table, 35)
    seat, sampler = state.current_player(), pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    samples = [state.resample_from_infostate(seat, sampler) for _ in range(10)]
    assert {each.information_state_string(seat) for each in samples} == {state.information_state_string(seat)}
    assert len({each.information_state_string((seat + 1) % 3) for each in samples}) > 1


def test_the_stock_bot_and_evaluator_run_on_it():
    state = late_state(BOARD_GAME, 20)
    bot = ismcts.ISMCTSBot(state.get_game(), mcts.RandomRolloutEvaluator(), uct_c=2.0, max_simulations=4)
    assert bot.step(state) in state.legal_actions()


def test_a_missing_install_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delitem(sys.modules, "morpork.envs.openspiel")
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[openspiel\]"'):
        importlib.import_module("morpork.envs.openspiel")


def test_an_observer_that_it_lacks_is_none_so_that_a_playthrough_can_be_written():
    game = pyspiel.load_game("morpork_narrative(scenario=drill)")
    public = pyspiel.IIGObservationType(True, False, pyspiel.PrivateInfoType.NONE)
    assert game.make_py_observer(public, {}) is None
    assert "IsTerminal() = True" in generate_playthrough.playthrough(str(game), None, seed=0)
