"""A ruleset as a file: its keys and the range of each. docs/house-rules.md describes them."""

from collections.abc import Mapping
from typing import Annotated, Any, Final, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, StrictBool, StrictStr

from morpork.common import InputError, Model, Names, distinct, keyed_by, quoted, sized, whole_number
from morpork.envs._ankh_morpork.cards import spelled_effect, spelled_symbols
from morpork.envs._ankh_morpork.engine.data import NUM_AREAS
from morpork.envs._ankh_morpork.vocabulary import AREAS, CARDS, EVENTS, PERSONALITIES

PLAYER_COUNTS = ("2", "3", "4")  # as text, because the keys of TOML and JSON are
LATEST_RULINGS: Final = 2
MAX_DOLLARS = 1_000
MAX_COST = 100
MAX_HAND = 20

ByPlayers = int | dict[str, int]


def _figure(lowest: int, highest: int) -> PlainValidator:
    """A number, or a table of them by the number of players."""

    def read(value: Any) -> ByPlayers:
        if not isinstance(value, Mapping):
            return whole_number("it", value, lowest, highest)
        counts = distinct([count.strip() if isinstance(count, str) else quoted(count) for count in value])
        table = {}
        for count, each in zip(counts, value.values(), strict=True):
            if count not in PLAYER_COUNTS:
                raise InputError(f"a table is by the number of players, 2, 3 or 4, and not {quoted(count)}")
            table[count] = whole_number(f"that for {count} players", each, lowest, highest)
        return dict(sorted(table.items()))

    return PlainValidator(read, json_schema_input_type=ByPlayers)


def _in_printed_order(names: Names) -> AfterValidator:
    return AfterValidator(lambda given: sorted(distinct(given), key=names.number))


Personality = Annotated[str, BeforeValidator(PERSONALITIES.spelled)]
EventName = Annotated[str, BeforeValidator(EVENTS.spelled)]
CardName = Annotated[str, BeforeValidator(CARDS.spelled)]
Personalities = Annotated[list[Personality], sized(0, len(PERSONALITIES)), _in_printed_order(PERSONALITIES)]
Events = Annotated[list[EventName], sized(0, len(EVENTS)), _in_printed_order(EVENTS)]
Cards = Annotated[list[CardName], sized(0, len(CARDS)), _in_printed_order(CARDS)]
AreaCount = Annotated[ByPlayers, _figure(1, NUM_AREAS)]


class GoalChanges(Model):
    areas_to_occupy: AreaCount | None = None
    areas_to_control: AreaCount | None = None
    trouble: AreaCount | None = None
    worth: Annotated[ByPlayers, _figure(1, MAX_DOLLARS)] | None = None
    vimes_bonus: Annotated[ByPlayers, _figure(0, MAX_DOLLARS)] | None = None


class AreaChanges(Model):
    cost: Annotated[ByPlayers, _figure(0, MAX_COST)] | None = None


class CardChanges(Model):
    symbols: Annotated[StrictStr, Field(max_length=200), AfterValidator(spelled_symbols)] | None = None
    effect: Annotated[StrictStr, Field(max_length=200), AfterValidator(spelled_effect)] | None = None


class RulesetFile(Model):
    """House rules for the board game. What is left out is as in the standard game."""

    version: Literal[1] = 1
    rulings: Literal[1, 2] = LATEST_RULINGS
    starting_money: Annotated[ByPlayers, _figure(0, MAX_DOLLARS)] | None = None
    hand_size: Annotated[ByPlayers, _figure(1, MAX_HAND)] | None = None
    open_personalities: StrictBool = False
    personalities: Personalities = Field(default=list(PERSONALITIES))
    events: Events = Field(default=list(EVENTS))
    leave_out: Cards = Field(default=[])
    goals: GoalChanges = GoalChanges()
    areas: Annotated[dict[str, AreaChanges], keyed_by(AREAS.spelled)] = Field(default={})
    cards: Annotated[dict[str, CardChanges], keyed_by(CARDS.spelled)] = Field(default={})
