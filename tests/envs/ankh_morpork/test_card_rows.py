"""What the engine takes for granted in cards.csv. It would misplay any other row in silence."""

from morpork.envs._ankh_morpork.cards import PRINTED_CARDS, spelled_effect, spelled_symbols
from morpork.envs._ankh_morpork.engine import data
from morpork.envs._ankh_morpork.wording import _EFFECT_TEXT
from support.ankh_morpork_position import PRINTED


def test_the_green_cards_come_first_and_each_colour_fits_a_word_of_a_hand():
    decks = [card["deck"] for card in PRINTED.values()]
    assert decks == ["green"] * decks.count("green") + ["brown"] * decks.count("brown")
    assert max(decks.count("green"), decks.count("brown")) <= 63
    assert len(PRINTED) == data.NUM_CARDS, "two cards share a name"


def test_each_row_is_one_that_the_engine_can_play():
    for name, card in zip(PRINTED, PRINTED_CARDS, strict=True):
        assert card.problem() is None, name
        assert (spelled_symbols(card.symbols), spelled_effect(card.effect)) == card, name
        assert card.number or "{n}" not in _EFFECT_TEXT.get(card.effect, ""), (
            f"{name}: its effect needs a number"
        )
