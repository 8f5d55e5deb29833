"""What the engine takes for granted in cards.csv. It would misplay any other row in silence."""

from morpork.envs._ankh_morpork.engine import data
from morpork.envs._ankh_morpork.wording import _EFFECT_TEXT
from support.ankh_morpork_position import PRINTED


def test_the_green_cards_come_first_and_each_colour_fits_a_word_of_a_hand():
    decks = [card["deck"] for card in PRINTED.values()]
    assert decks == ["green"] * decks.count("green") + ["brown"] * decks.count("brown")
    assert max(decks.count("green"), decks.count("brown")) <= 63
    assert len(PRINTED) == data.NUM_CARDS, "two cards share a name"


def test_each_row_is_one_that_the_engine_can_play():
    for name, card in PRINTED.items():
        symbols, effect = card["symbols"].split(), card["effect"]
        assert "again" not in symbols[:-1], f"{name}: `again` must come last"
        assert effect != "play_two" or symbols[-1] == "scroll", f"{name}: `play_two` must come last"
        uses = symbols.count("scroll") + symbols.count("interrupt")
        assert uses == bool(effect), f"{name}: an effect goes with one `scroll` or `interrupt`"
        assert " " in effect or "{n}" not in _EFFECT_TEXT.get(effect, ""), (
            f"{name}: its effect needs a number"
        )


def test_the_interrupts_are_those_that_the_rules_offer_by_name():
    offered = {
        data.GASPODE,
        data.SUSAN,
        data.FRESH_START_CLUB,
        data.IGOR,
        data.WALLACE_SONKY,
        data.MOSSY_LAWN,
    }
    printed = {name for name, card in PRINTED.items() if "interrupt" in card["symbols"]}
    assert printed == {data.CARD_NAMES[card] for card in offered}, "engine/replies.py must offer it"
