"""Every one of the 101 cards."""

import re
from pathlib import Path

import pytest

from support.ankh_morpork_position import PRINTED, Position

PLAYABLE = [name for name, card in PRINTED.items() if card["symbols"] != "interrupt"]


def test_every_effect_has_a_test_that_runs_with_each_of_its_cards():
    sources = "".join(file.read_text("utf-8") for file in Path(__file__).parent.glob("test_*.py"))
    tested = set(re.findall(r'^@each_card\("(\w+)"\)', sources, re.MULTILINE))
    assert len(PRINTED) == 101
    assert tested == {card["effect"].split()[0] for card in PRINTED.values() if card["effect"]}


@pytest.mark.parametrize("card", PLAYABLE)
def test_symbols_come_left_to_right_and_any_but_the_event_may_be_skipped(card):
    # An unused power keeps the engine from passing over symbols that have nothing to offer.
    table = Position(
        hands={0: [card, "Sergeant Angua" if card == "Groat" else "Groat"]}, buildings={"Nap Hill": 0}
    )
    table.play(card)
    symbols, money = PRINTED[card]["symbols"].split(), 10
    for symbol in (symbol for symbol in symbols if symbol != "again"):
        step = table.view()["pending"]["steps"][-1]
        assert ("skip" in table.options) == (symbol != "event")
        if symbol.startswith("$"):
            money += int(symbol[1:])
            table.do(f"take {symbol}")
        elif symbol == "scroll":
            assert f"{step['kind']} {step.get('number', '')}".strip() == PRINTED[card]["effect"]
            table.do("skip")
        else:
            assert step["kind"] == symbol
            table.do("draw a random event" if symbol == "event" else "skip")
    assert any(option.startswith("play ") for option in table.options) == ("again" in symbols)
    assert (table.discard[-1], table.money, table.minions) == (card, [money, 10, 10], {})


def test_the_cards_on_which_transcriptions_disagree():
    assert PRINTED["The Clacks"]["symbols"] == "scroll $2 again"
    assert PRINTED["The Opera House"]["symbols"] == "build scroll"
    assert PRINTED["Archchancellor Ridcully"]["symbols"] == "event scroll"
