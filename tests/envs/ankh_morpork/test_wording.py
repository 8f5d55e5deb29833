import re

from morpork.envs._ankh_morpork import sentences, wording
from morpork.envs._ankh_morpork.engine.data import AREA_FACTS, CARD_FACTS
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.ruleset import STANDARD
from morpork.envs._ankh_morpork.vocabulary import EVENTS, PERSONALITIES

# These have no template: the steps that follow tell them, or code in sentences.py or narration.py does.
TOLD_OTHERWISE = """
    build event draw draw_per_building draw_discards force_payment gamble_bank gamble_theft gamble_removal
    rampage push_minion flee_trouble relocate swap_minions build_half_price peek_personalities
    swap_personality give_alms give_cards keep_card flee_flood deal_personality draw_card show_card
    show_second_card hide_personality new_personality draw_event begin_turn end_turn next_symbol show_hand
    exchange_hands carry_out_removal demolish fire_spreads arrive retire
"""


def test_no_kind_of_step_is_left_out_of_the_log_by_accident():
    untold = {kind.name.lower() for kind in Kind if kind not in sentences._TEMPLATES}
    assert untold == set(TOLD_OTHERWISE.split()), "give it a sentence in sentences.py, or list it above"


def test_a_card_has_a_text_if_it_has_an_effect_and_it_gives_the_printed_number():
    for card, printed in enumerate(CARD_FACTS):
        text, number = wording.card_text(STANDARD, card, 4), printed["effect"].partition(" ")[2]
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
        texts = [
            wording.goal_text(STANDARD.setup(players), PERSONALITIES.number(name)) for players in (2, 3, 4)
        ]
        assert [int(re.search(r"\d+", text)[0]) for text in texts] == numbers
