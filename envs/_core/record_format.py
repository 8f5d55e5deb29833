"""A record as JSON: its fields and its limits. docs/moves.md describes them."""

from typing import Annotated, Any, Final, Literal

from pydantic import BeforeValidator, Field, StrictInt

from morpork.common import Model, printable, sized
from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.rules import GAMES

VERSION: Final = 2
FIRST_RULINGS: Final = {"rulings": 1}  # the ruleset of every board game of version 1
MAX_BYTES = 8_000_000
MAX_STEPS = 100_000
MAX_NAME = 200

_BY_SEAT = sized(0, MAX_SEATS)
PlayerName = Annotated[str, Field(max_length=MAX_NAME), BeforeValidator(printable)]


class Seats(Model):
    names: Annotated[list[PlayerName | None], _BY_SEAT] | None = None
    personalities: Annotated[list[str | None], _BY_SEAT] | None = None


class Options(Model):
    num_players: StrictInt
    # Never names or paths, so a record cannot make us read a file.
    scenario: dict[str, Any] | None = None
    rules: dict[str, Any] | None = None


class Result(Model):
    reason: str
    returns: Annotated[list[Annotated[float, Field(strict=True)]], _BY_SEAT]
    winners: Annotated[list[StrictInt], _BY_SEAT] | None = None
    personalities: Annotated[list[str], _BY_SEAT] | None = None


class RecordFile(Seats):
    version: Literal[1, 2] = VERSION
    game: Annotated[str, BeforeValidator(GAMES.spelled)]
    options: Options
    steps: Annotated[list[Any], Field(strict=True, max_length=MAX_STEPS)]  # each is checked as it is played
    result: Result | None = None
    match: dict[str, Any] | None = None  # what a match notes so that it can be resumed; no part of the game


def as_name(agent: str) -> str:
    """What to call an agent in a record. Of a long path, the end says most."""
    return agent[-MAX_NAME:]
