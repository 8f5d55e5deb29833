"""The printed facts: cards, areas, personalities and events, as names and as tables for compiled code.

A set of areas, seats, personalities or events is a bit mask. An area's index is its die number less one.
"""

import csv
from enum import IntEnum
from pathlib import Path

import numpy as np

from morpork.envs._ankh_morpork.engine.kinds import Kind


def _read(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


STARTING_MONEY = 10
HAND_SIZE = 5
MAX_MINIONS = 12
MAX_BUILDINGS = 6
MAX_TURNS = 1000
LOAN_REPAYMENT = 12

# A piece's owner is a seat, or one of these.
TROLL = 4
DEMON = 5
NUM_OWNERS = 6
MAX_TROLLS = 3
MAX_DEMONS = 4

AREA_FACTS = _read("areas.csv")
AREA_NAMES = [area["name"] for area in AREA_FACTS]
NUM_AREAS = len(AREA_FACTS)
ALL_AREAS = (1 << NUM_AREAS) - 1
COST = np.array([int(area["cost"]) for area in AREA_FACTS])
NEIGHBOURS = np.array(
    [sum(1 << int(number) - 1 for number in area["neighbours"].split()) for area in AREA_FACTS]
)
RIVER = sum(1 << index for index, area in enumerate(AREA_FACTS) if area["river"] == "yes")
# The areas next door to any of a set of areas.
BORDERING = np.bitwise_or.reduce(
    (np.arange(ALL_AREAS + 1)[:, None] >> np.arange(NUM_AREAS) & 1) * NEIGHBOURS, 1
)
BORDERING = BORDERING.astype(np.int16)

DOLLY_SISTERS = AREA_NAMES.index("Dolly Sisters")
UNREAL_ESTATE = AREA_NAMES.index("Unreal Estate")
SMALL_GODS = AREA_NAMES.index("Small Gods")
THE_SCOURS = AREA_NAMES.index("The Scours")
THE_SHADES = AREA_NAMES.index("The Shades")
DIMWELL = AREA_NAMES.index("Dimwell")
ISLE_OF_GODS = AREA_NAMES.index("Isle of Gods")
STARTING_AREAS = (DOLLY_SISTERS, THE_SCOURS, THE_SHADES)
INCOME = np.array(
    [int(area["power"][6:]) if area["power"].startswith("gain $") else 0 for area in AREA_FACTS]
)


class Symbol(IntEnum):
    MINION = 0
    BUILD = 1
    ASSASSINATE = 2
    CALM = 3
    TAKE_MONEY = 4
    SCROLL = 5
    EVENT = 6
    AGAIN = 7
    INTERRUPT = 8


NUM_SYMBOLS = len(Symbol)

CARD_FACTS = _read("cards.csv")
CARD_NAMES = [card["name"] for card in CARD_FACTS]
NUM_CARDS = len(CARD_FACTS)
NUM_GREEN = sum(card["deck"] == "green" for card in CARD_FACTS)  # they come first in the file
SYMBOL_COUNT = np.array([len(card["symbols"].split()) for card in CARD_FACTS])
MAX_SYMBOLS = int(SYMBOL_COUNT.max())

# For each symbol of each card: which it is, the step that it starts, and that step's number.
SYMBOLS = np.full((NUM_CARDS, MAX_SYMBOLS), -1)
SYMBOL_STEP = np.full((NUM_CARDS, MAX_SYMBOLS), -1)
SYMBOL_NUMBER = np.zeros((NUM_CARDS, MAX_SYMBOLS), np.int64)
EFFECT = np.full(NUM_CARDS, -1)  # the step of the card's scroll


def _parse_symbols(card: int) -> None:
    effect, _, number = CARD_FACTS[card]["effect"].partition(" ")
    for place, text in enumerate(CARD_FACTS[card]["symbols"].split()):
        symbol = Symbol.TAKE_MONEY if text.startswith("$") else Symbol[text.upper()]
        SYMBOLS[card, place] = symbol
        if symbol == Symbol.SCROLL:
            SYMBOL_STEP[card, place] = EFFECT[card] = Kind[effect.upper()]
            SYMBOL_NUMBER[card, place] = int(number or 0)
        elif symbol not in (Symbol.AGAIN, Symbol.INTERRUPT):
            SYMBOL_STEP[card, place] = Kind[symbol.name]
            SYMBOL_NUMBER[card, place] = int(text[1:]) if symbol == Symbol.TAKE_MONEY else 0


for _card in range(NUM_CARDS):
    try:
        _parse_symbols(_card)
    except KeyError as error:
        raise ValueError(f"cards.csv: {CARD_NAMES[_card]} has the unknown symbol or effect {error}") from None

IS_INTERRUPT = SYMBOLS[:, 0] == Symbol.INTERRUPT
GASPODE = CARD_NAMES.index("Gaspode")
SUSAN = CARD_NAMES.index("Susan")
FRESH_START_CLUB = CARD_NAMES.index("Fresh Start Club")
IGOR = CARD_NAMES.index("Igor")
WALLACE_SONKY = CARD_NAMES.index("Wallace Sonky")
MOSSY_LAWN = CARD_NAMES.index("Doctor Mossy Lawn")
NOT_FOR_TWO = (CARD_NAMES.index("Hubert"), CARD_NAMES.index("Cosmo Lavish"))

PERSONALITY_NAMES = [
    "Lord Vetinari",
    "Lord Selachii",
    "Lord Rust",
    "Lord de Worde",
    "Dragon King of Arms",
    "Chrysoprase",
    "Commander Vimes",
]
NUM_PERSONALITIES = len(PERSONALITY_NAMES)
VETINARI, SELACHII, RUST, DE_WORDE, DRAGON_KING, CHRYSOPRASE, VIMES = range(NUM_PERSONALITIES)
LORDS = 1 << SELACHII | 1 << RUST | 1 << DE_WORDE

# By the number of players.
PERSONALITIES_IN_USE = np.array([0, 0, 0b1111111 & ~(1 << CHRYSOPRASE), 0b1111111, 0b1111111])
AREAS_TO_OCCUPY = np.array([0, 0, 11, 10, 9])
AREAS_TO_CONTROL = np.array([0, 0, 7, 5, 4])
TROUBLE_TO_WIN = 8
WORTH_TO_WIN = 50

EVENT_NAMES = [
    "The Dragon",
    "Flood",
    "Fire",
    "Fog",
    "Riots",
    "Explosion",
    "Earthquake",
    "Mysterious Murders",
    "Demons from the Dungeon Dimensions",
    "Trolls",
    "Subsidence",
    "Bloody Stupid Johnson",
]
NUM_EVENTS = len(EVENT_NAMES)


class Event(IntEnum):
    DRAGON = 0
    FLOOD = 1
    FIRE = 2
    FOG = 3
    RIOTS = 4
    EXPLOSION = 5
    EARTHQUAKE = 6
    MURDERS = 7
    DEMONS = 8
    TROLLS = 9
    SUBSIDENCE = 10
    JOHNSON = 11


class Ending(IntEnum):
    PERSONALITY = 0
    DECK = 1
    RIOTS = 2
    TRUNCATED = 3
    FORFEIT = 4


BIT_COUNT = np.bitwise_count(np.arange(ALL_AREAS + 1)).astype(np.int8)
