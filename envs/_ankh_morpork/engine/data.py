"""The printed facts: cards, areas, personalities and events, as names and as tables for compiled code.

What a ruleset can change, the engine reads from its setup and not from here.
A set of areas, seats, personalities or events is a bit mask. An area's index is its die number less one.
"""

import csv
from enum import IntEnum
from pathlib import Path

import numpy as np


def _read(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


MAX_MINIONS = 12
MAX_BUILDINGS = 6
MAX_TURNS = 1000
LOAN_REPAYMENT = 12
# The standard game cannot reach it in MAX_TURNS. Under house rules, it keeps a purse within its 16 bits.
MAX_MONEY = 15_000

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


class Interrupt(IntEnum):
    """Spelled as in the `effect` column of cards.csv."""

    STOP_PLAYER = 0
    STOP_REMOVAL = 1
    STOP_SCROLL = 2
    REVIVE = 3
    TAKE_BACK = 4


CARD_FACTS = _read("cards.csv")
CARD_NAMES = [card["name"] for card in CARD_FACTS]
NUM_CARDS = len(CARD_FACTS)
NUM_GREEN = sum(card["deck"] == "green" for card in CARD_FACTS)  # they come first in the file
MAX_SYMBOLS = 6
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
