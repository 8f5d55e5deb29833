import numpy as np
import pytest

from morpork import agents
from morpork.envs import encode
from support.ankh_morpork_position import Position

DRAGON = ["Dragon King of Arms", "Lord Rust", "Lord Selachii"]
CHRYSOPRASE = ["Chrysoprase", "Lord Rust", "Lord Selachii"]


def shares(table, tries=3000):
    """How often each action is chosen, by name."""
    observation, mask = encode(table.view(table.to_move))
    actions = agents.load("eager", seed=0).act_batch(
        np.tile(observation, (tries, 1)), np.tile(mask, (tries, 1))
    )
    return {table.game.action_name(int(action)): np.mean(actions == action) for action in set(actions)}


def test_picks_evenly_among_cards_and_powers():
    chosen = shares(Position(hands={0: ["Groat", "Hex"]}, buildings={"The Hippo": 0}))
    names = ["play Groat", "play Hex", "use the power of The Hippo"]
    assert chosen == pytest.approx(dict.fromkeys(names, 1 / 3), abs=0.04)


def test_does_not_skip_a_symbol():
    table = Position(hands={0: ["Groat", "Hex"]}, minions={"Nap Hill": [1]}).play("Groat")
    assert "skip" in table.options
    assert set(shares(table)) == table.options - {"skip"}


def test_does_not_end_its_turn_while_it_may_play():
    table = Position(hands={0: ["Pink PussyCat Club", "Groat"]}).play("Pink PussyCat Club", "take $3")
    assert shares(table) == {"play Groat": 1}


def test_plays_a_loan_first():
    table = Position(hands={0: ["Groat", "Mr Bent"]}, buildings={"The Hippo": 0})
    assert shares(table) == {"play Mr Bent": 1}


def test_as_chrysoprase_plays_a_loan_last_but_does_not_skip_it():
    table = Position(personalities=CHRYSOPRASE, hands={0: ["Pink PussyCat Club", "Mr Bent"]})
    assert shares(table) == {"play Pink PussyCat Club": 1}
    assert shares(table.play("Pink PussyCat Club", "take $3")) == {"play Mr Bent": 1}


@pytest.mark.parametrize("card", ["Sergeant Angua", "Mr Gryle"])
def test_only_the_dragon_skips_rather_than_clear_trouble(card):
    board = {"hands": {0: [card, "Groat"]}, "minions": {"Dimwell": [1, 1]}, "trouble": ["Dimwell"]}
    assert shares(Position(personalities=DRAGON, **board).play(card)) == {"skip": 1}
    assert "skip" not in shares(Position(**board).play(card))


def test_the_dragon_leaves_the_isle_of_gods_unused():
    board = {"hands": {0: ["Groat"]}, "buildings": {"Isle of Gods": 0}, "trouble": ["Dimwell"]}
    assert shares(Position(personalities=DRAGON, **board)) == {"play Groat": 1}
    assert "use the power of Isle of Gods" in shares(Position(**board))


def test_the_dragon_moves_only_minions_that_are_out_of_trouble():
    table = Position(
        personalities=DRAGON,
        hands={0: ["The Duckman", "Groat"]},
        minions={"Dimwell": [0, 1], "Nap Hill": [0, 1]},
        trouble=["Dimwell"],
    )
    assert shares(table.play("The Duckman")) == {"move player_1's minion in Nap Hill": 1}
