import re

from morpork.envs._ankh_morpork import wording
from morpork.envs._ankh_morpork.engine.data import AREA_FACTS, CARD_FACTS
from morpork.envs._ankh_morpork.vocabulary import EVENTS, PERSONALITIES


def test_a_card_has_a_text_if_it_has_an_effect_and_it_gives_the_printed_number():
    for card, printed in enumerate(CARD_FACTS):
        text, number = wording.card_text(card), printed["effect"].partition(" ")[2]
        assert bool(text) == bool(printed["effect"])
        assert number in ("", "1") or number in text
        assert {
            symbol.rstrip("0123456789") for symbol in printed["symbols"].split()
        } <= wording.SYMBOL_TEXT.keys()


def test_powers_and_events_stand_in_the_printed_order():
    for area, text in zip(AREA_FACTS, wording.POWER_TEXT, strict=True):
        assert re.findall(r"\$\d", text) == re.findall(r"\$\d", area["power"])
    texts = dict(zip(EVENTS, wording.EVENT_TEXT, strict=True))
    for event, word in {"Flood": "river", "Fog": "five", "Trolls": "troll", "Subsidence": "$2"}.items():
        assert word in texts[event]


def test_goals_give_the_numbers_for_the_table():
    for name, numbers in {
        "Lord Vetinari": [11, 10, 9],
        "Lord Rust": [7, 5, 4],
        "Chrysoprase": [50] * 3,
    }.items():
        texts = [wording.goal_text(PERSONALITIES.number(name), players) for players in (2, 3, 4)]
        assert [int(re.search(r"\d+", text)[0]) for text in texts] == numbers
