"""A card's symbols and effect: read from their text, checked, and written into a setup."""

from typing import NamedTuple

import numpy as np

from morpork.common import InputError, Names, quoted
from morpork.envs._ankh_morpork.engine.data import CARD_FACTS, MAX_SYMBOLS, NUM_GREEN, Interrupt, Symbol
from morpork.envs._ankh_morpork.engine.kinds import Kind
from morpork.envs._ankh_morpork.engine.setup import SYMBOL_BITS
from morpork.envs._ankh_morpork.engine.state import NONE
from morpork.envs._core.contract import Setup

MAX_NUMBER = 30  # an observation has room for no more

_SYMBOLS = Names("symbol", [symbol.name.lower() for symbol in Symbol if symbol != Symbol.TAKE_MONEY])
_INTERRUPTS = [interrupt.name.lower() for interrupt in Interrupt]
_EFFECTS = Names("effect", sorted({row["effect"].partition(" ")[0] for row in CARD_FACTS} - {""}))
_NUMBERED = {row["effect"].partition(" ")[0] for row in CARD_FACTS if " " in row["effect"]}


def _number(text: str, of: str) -> int:
    if not (text.isascii() and text.isdecimal() and 1 <= int(text) <= MAX_NUMBER):
        raise InputError(f"{of} needs a number from 1 to {MAX_NUMBER}, not {quoted(text)}")
    return int(text)


def spelled_symbols(text: str) -> str:
    words = text.replace(",", " ").split()
    if len(words) > MAX_SYMBOLS:
        raise InputError(f"a card has at most {MAX_SYMBOLS} symbols, not {len(words)}")
    return " ".join(
        f"${_number(word[1:], '$')}" if word[0] == "$" else _SYMBOLS.spelled(word) for word in words
    )


def spelled_effect(text: str) -> str:
    if not text.strip():
        return ""
    name, *number = text.split()
    name = _EFFECTS.spelled(name)
    if name not in _NUMBERED:
        if number:
            raise InputError(f"{name} takes no number")
        return name
    effect = f"{name} {_number(' '.join(number), name)}"
    if name == "discard" and effect != "discard 1":
        raise InputError("discard is always of 1 card")
    return effect


class Card(NamedTuple):
    """Both as in cards.csv."""

    symbols: str
    effect: str

    @property
    def effect_name(self) -> str:
        return self.effect.partition(" ")[0]

    @property
    def number(self) -> int:
        return int(self.effect.partition(" ")[2] or 0)

    def problem(self) -> str | None:
        """Why the engine cannot play it. `turn.play` says why some things must come last."""
        symbols = self.symbols.split()
        if "interrupt" in symbols or self.effect in _INTERRUPTS:
            is_sound = symbols == ["interrupt"] and self.effect in _INTERRUPTS
            effects = ", ".join(_INTERRUPTS)
            return None if is_sound else f"an interrupt has that one symbol, and one of the effects {effects}"
        if symbols.count("scroll") != bool(self.effect):
            return "an effect goes with one `scroll` symbol, and a scroll with an effect"
        if "again" in symbols[:-1]:
            return "`again` must be the last symbol"
        if self.effect == "play_two" and symbols[-1] != "scroll":
            return "the scroll of `play_two` must be the last symbol"
        return None


PRINTED_CARDS = tuple(Card(row["symbols"], row["effect"]) for row in CARD_FACTS)


def write_cards(setup: Setup, cards: tuple[Card, ...]) -> None:
    for table in (setup.symbols, setup.symbol_step, setup.effect, setup.interrupt):
        table[:] = NONE
    for index, card in enumerate(cards):
        colour = int(index >= NUM_GREEN)
        bit = np.int64(1 << index - colour * NUM_GREEN)
        if card.effect in _INTERRUPTS:
            setup.interrupt[index] = Interrupt[card.effect.upper()]
            setup.interrupts[setup.interrupt[index], colour] |= bit
        else:
            setup.playable[colour] |= bit
        words = card.symbols.split()
        setup.symbol_count[index] = len(words)
        for place, word in enumerate(words):
            symbol = Symbol.TAKE_MONEY if word.startswith("$") else Symbol[word.upper()]
            setup.symbols[index, place] = symbol
            setup.packed_symbols[index] += 1 << symbol * SYMBOL_BITS
            if symbol == Symbol.SCROLL:
                setup.symbol_step[index, place] = setup.effect[index] = Kind[card.effect_name.upper()]
                setup.symbol_number[index, place] = card.number
            elif symbol not in (Symbol.AGAIN, Symbol.INTERRUPT):
                setup.symbol_step[index, place] = Kind[symbol.name]
                setup.symbol_number[index, place] = int(word[1:]) if symbol == Symbol.TAKE_MONEY else 0
