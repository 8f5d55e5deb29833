"""The observation of a set position holds what docs/ankh-morpork-environment.md says."""

import numpy as np

from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.observation import OBSERVATION
from support.ankh_morpork_position import CARDS, Position, minion, roll

DIMWELL, LONGWALL = 7, 8


def seen_by(table, seat):
    return table.game.observe(seat).view(OBSERVATION)[0]


def nonzero(values):
    return {int(index): float(values[index]) for index in np.flatnonzero(values)}


def position():
    return Position(
        turn=1,
        money=[8, 16, 48],
        hands={1: ["Captain Carrot", "Mr Gryle", "Rincewind"], 2: ["Gaspode"]},
        loans={2: ["Mr Bent"]},
        discard=["Hex"],
        minions={"Dimwell": [1, 3, 2]},
        trolls={"Longwall": 1},
        buildings={"Longwall": 1, "Small Gods": 2},
        trouble=["Dimwell"],
        events_left=["The Dragon"],
    )


def test_the_board_and_the_players_are_counted_from_the_observer():
    seen = seen_by(position(), 1)
    assert (seen.areas.minions[:, DIMWELL] * 4).tolist() == [3, 2, 1, 0, 0, 0]
    assert nonzero(seen.areas.minions[4]) == {LONGWALL: 1 / 4}
    assert [nonzero(row) for row in seen.areas.building] == [{LONGWALL: 1}, {3: 1}, {}, {}]
    assert [nonzero(row) for row in seen.areas.control] == [{DIMWELL: 1}, {3: 1}, {}, {}]
    assert nonzero(seen.areas.lead) == {3: -1 / 4, DIMWELL: 1 / 4}
    assert (nonzero(seen.areas.trouble), nonzero(seen.areas.power_ready)) == ({DIMWELL: 1}, {LONGWALL: 1})
    players = seen.players
    assert (players["money"] * 32).tolist() == [16, 48, 8, 0]
    assert (players["worth"] * 32).tolist() == [16 + 12, 48 + 18 - 12, 8, 0]
    assert (players["points"] * 64).tolist() == [16 + 12 + 15, 48 + 18 + 10 - 12, 8 + 5, 0]
    assert (players["active"].tolist(), players["goal_met"][1].tolist()) == ([1, 0, 0, 0], [0, 0, 1])
    assert players["may_be"][:2].tolist() == [[1, 3 / 4, 1, 1, 1], [1, 2 / 4, 1, 1, 1]]
    assert (nonzero(seen.personality), seen.progress, seen.deck * 64) == ({2: 1}, np.float32(1 / 5), 95)


def test_cards_and_the_question_asked():
    table = position().play("Mr Gryle", minion(2, "Dimwell"))
    asked, active = seen_by(table, 2), seen_by(table, 1)
    assert nonzero(asked.hand) == {CARDS.number("Gaspode"): 1, CARDS.number("Mr Gryle"): -1}
    assert nonzero(asked.gone) == {CARDS.number("Hex"): 1, CARDS.number("Mr Bent"): 1}
    assert (active.hand_symbols * 4).tolist() == [1, 0, 0, 1, 1, 1, 1, 1, 0]
    assert nonzero(asked.symbols_left) == {4: 1}
    assert (nonzero(asked.step), nonzero(asked.areas.in_question)) == ({Kind.STOP_REMOVAL: 1}, {DIMWELL: 1})
    assert (nonzero(active.step), nonzero(active.areas.in_question)) == ({}, {})


def test_an_event_shows_the_deciding_seat_what_it_threatens():
    seen = seen_by(position().play("Rincewind", "draw a random event", roll("Dimwell")), 2)
    assert (nonzero(seen.event), nonzero(seen.areas.threatened)) == ({0: 1}, {DIMWELL: 2 / 4})


def test_a_known_card_shows_its_holder():
    table = Position(turn=2, hands={2: ["Rosie Palm", "Hex"]}).scroll("Rosie Palm", "player_1")
    assert nonzero(seen_by(table, 2).known_holder) == {CARDS.number("Hex"): 2 / 4}
    assert nonzero(seen_by(table, 0).known_holder) == nonzero(seen_by(table, 1).known_holder) == {}


def test_action_ids_count_players_from_the_deciding_seat():
    table = position().play("Mr Gryle")
    names = {action["id"]: action["name"] for action in table.view(1)["legal"]}
    assert names == {
        0: "skip",
        117 + 6 * DIMWELL + 1: f"assassinate {minion(2, 'Dimwell')}",
        117 + 6 * DIMWELL + 2: f"assassinate {minion(0, 'Dimwell')}",
        192 + LONGWALL: "use the power of Longwall",
    }
