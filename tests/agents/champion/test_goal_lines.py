import numpy as np
import pytest

from morpork import agents
from morpork.agents._champion.goal_lines import goal_lines
from morpork.agents._champion.playouts import Playouts
from morpork.envs import BatchEnv
from support.ankh_morpork_position import Position
from support.tables import started_batch

RIVALS = ["Commander Vimes", "Lord Vetinari", "Dragon King of Arms"]
NEXT_HAND = {1: ["Dorfl", "Stanley"]}  # so that the next turn stops for a decision
THREE_AREAS = {"Dimwell": [1], "Longwall": [1], "Nap Hill": [1]}  # a Lord needs four


def lord(hand, minions=THREE_AREAS):
    return Position(
        4, personalities=["Lord Rust", *RIVALS], money=[0] * 4, hands={0: hand} | NEXT_HAND, minions=minions
    )


def lines_of(table):
    game = table.game
    lines = goal_lines(started_batch(512), game._states, game._observe(game.to_move)[1])
    return {game.action_name(action) for action in lines.first_actions}, lines


def test_only_the_cards_that_can_place_a_minion_lead_to_a_fourth_area():
    assert lines_of(lord(["Groat", "Librarian", "Mr Gryle"]))[0] == {"play Groat"}


def test_a_lord_who_is_two_areas_short_has_no_line_with_one_minion():
    assert lines_of(lord(["Groat", "Librarian"], {"Dimwell": [1], "Longwall": [1]}))[0] == set()


def test_a_line_may_take_several_cards():
    """Drumknott plays two more, and the others place a minion each."""
    table = lord(["Groat", "Modo", "Drumknott"], {"Dimwell": [1], "Longwall": [1]})
    assert lines_of(table)[0] == {"play Drumknott"}


@pytest.mark.parametrize("deal", range(8))
def test_a_gamble_is_no_line_however_the_die_falls(deal, monkeypatch):
    """Dibbler pays $4 on half of the rolls, and Mr Gryle $1 for certain."""
    load = BatchEnv._load
    monkeypatch.setattr(BatchEnv, "_load", lambda batch, states, deals: load(batch, states, deals + deal))
    for other_card, expected in (("Librarian", set()), ("Mr Gryle", {"play Mr Gryle", "play CMOT Dibbler"})):
        table = Position(
            4,
            personalities=["Chrysoprase", *RIVALS],
            money=[49],
            hands={0: ["CMOT Dibbler", other_card]} | NEXT_HAND,
        )
        assert lines_of(table)[0] == expected


def test_playouts_follow_a_line_to_the_goal_in_every_world():
    table = lord(["Groat", "Librarian"])
    lines, game = lines_of(table)[1], table.game
    actions = np.repeat(game.legal_actions(), 4)
    playouts = Playouts(agents.load("champion").network, started_batch(8), lines.choices)
    _, is_at_goal = playouts.outcomes(
        np.tile(game._states.view(np.uint8), (8, 1)), np.arange(8), actions, np.inf
    )
    assert is_at_goal.tolist() == [game.action_name(action) == "play Groat" for action in actions]


@pytest.mark.parametrize("seed", range(3))
def test_search_ends_its_turn_at_its_goal(seed):
    table, search = lord(["Groat", "Librarian", "Mr Gryle"]), agents.load("search(rollouts=200)", seed=seed)
    while table.draw().to_move == 0:
        table.apply(search.act(table.view(0)))
    assert sum(area["minions"] == [1, 0, 0, 0] for area in table.view(0)["areas"]) == 4
