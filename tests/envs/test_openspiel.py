"""The OpenSpiel adapter."""

import copy
import importlib
import json
import pickle
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import generate_playthrough, ismcts, mcts
from open_spiel.python.rl_environment import Environment

import morpork.envs.openspiel  # noqa: F401 (registers the games)
from morpork.common import InputError
from support.tables import BOARD_GAME, PARTY, both_games, every_table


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
            assert state.observation_tensor(seat) == state.information_state_tensor(seat)
            assert state.observation_tensor(seat) == game.observe(seat).tolist()
            rewards += state.rewards()
        option = random_option(state, rng)
        assert state.action_to_string(option) == game.action_name(option)
        state.apply_action(option)
        game.apply(option)
    assert state.is_terminal()
    assert json.loads(state.observation_string(1)) == game.view(1)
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


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_of_a_game_keeps_its_rules_though_their_file_is_gone(duplicate, tmp_path):
    (file := tmp_path / "house.toml").write_text("starting_money = 17")
    game = pyspiel.load_game("morpork_ankh_morpork", {"players": 2, "rules": str(file)})
    file.unlink()
    twin = duplicate(game)
    view = json.loads(twin.new_initial_state().observation_string(0))
    assert [player["money"] for player in view["players"]] == [17, 17]
    assert str(twin) == str(game)


def own_decisions(state, seat, depth):
    """Those that the seat reaches by its own moves alone, one for each line of them."""
    if state.current_player() == seat:
        yield state
        for action in state.legal_actions() if depth else ():
            yield from own_decisions(state.child(action), seat, depth - 1)


def test_an_information_state_tells_apart_a_seats_own_moves_where_its_view_does_not():
    root = late_state(PARTY, 2)  # attributes can be assigned in any order
    seat = root.current_player()
    reached = list(own_decisions(root, seat, 3))
    views = {state.observation_string(seat) for state in reached}
    assert len(views) < len({state.information_state_string(seat) for state in reached}) == len(reached)


def test_an_information_state_holds_nothing_of_a_rivals_secrets():
    def dealt(rivals_personality):
        state = pyspiel.load_game("morpork_ankh_morpork(players=2)").new_initial_state()
        state.apply_action(state.legal_actions()[0])
        state.apply_action(state.legal_actions()[rivals_personality])
        while len(state.history()) < 40:
            state.apply_action(state.legal_actions()[-1])
        return [json.loads(state.information_state_string(seat))["past"] for seat in range(2)]

    (mine, theirs), (mine_too, others) = dealt(0), dealt(1)
    assert "" != mine == mine_too
    assert theirs != others


def test_an_information_state_is_the_same_whenever_it_was_last_asked_for_and_after_pickling():
    whole = late_state(BOARD_GAME, 30)
    stepwise = whole.get_game().new_initial_state()
    for action in whole.history():
        stepwise = pickle.loads(pickle.dumps(stepwise.child(action)))
        latest = stepwise.information_state_string(1)
    assert latest == whole.information_state_string(1)


def test_a_learner_is_given_the_observation():
    game = load(BOARD_GAME)
    assert Environment(game).observation_spec()["info_state"] == (882,)
    assert game.make_observer({}) is not None
