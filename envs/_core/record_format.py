"""A record as JSON: its fields and its limits. docs/records.md describes them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt

from morpork.envs._core.contract import MAX_SEATS
from morpork.envs._core.inputs import InputError, Model, printable, quoted, validated
from morpork.envs._core.rules import GAMES

VERSION = 1
MAX_BYTES = 8_000_000
MAX_STEPS = 100_000
MAX_DEPTH = 16
MAX_NAME = 200


_BY_SEAT = Field(max_length=MAX_SEATS)
PlayerName = Annotated[str, Field(strict=True, max_length=MAX_NAME), AfterValidator(printable)]


class Seats(Model):
    names: Annotated[list[PlayerName | None], _BY_SEAT] | None = None
    personalities: Annotated[list[str | None], _BY_SEAT] | None = None


class Options(Model):
    num_players: StrictInt
    scenario: dict[str, Any] | None = None  # never a name or a path, so a record cannot make us read a file


class Result(Model):
    reason: str
    returns: Annotated[list[Annotated[float, Field(strict=True)]], _BY_SEAT]
    winners: Annotated[list[StrictInt], _BY_SEAT] | None = None
    personalities: Annotated[list[str], _BY_SEAT] | None = None


class RecordFile(Seats):
    version: Annotated[StrictInt, Field(ge=VERSION, le=VERSION)]
    game: Annotated[str, BeforeValidator(GAMES.spelled)]
    options: Options
    steps: Annotated[list[Any], Field(strict=True, max_length=MAX_STEPS)]  # each is checked as it is played
    result: Result | None = None


def as_name(agent: str) -> str:
    """What to call an agent in a record. Of a long path, the end says most."""
    return agent[-MAX_NAME:]


def checked(data: Any, source: str) -> RecordFile:
    if not isinstance(data, Mapping):
        raise InputError(f"{source}: a record is a JSON object, not a {type(data).__name__}")
    level: list[Any] = [data]
    for _ in range(MAX_DEPTH):
        inside = (each.values() if isinstance(each, Mapping) else each for each in level)
        level = [value for values in inside for value in values if isinstance(value, Mapping | list)]
    if level:
        raise _too_deep(source)
    # First, because another version may have other fields.
    if "version" in data and data["version"] != VERSION:
        raise InputError(f"{source}: version {quoted(data['version'])}: this Morpork reads version {VERSION}")
    return validated(RecordFile, data, source)


def read(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"there is no file {str(path)!r}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a record may have at most {MAX_BYTES:,} bytes")
    try:
        return json.loads(path.read_bytes())  # from bytes, it also takes a BOM and UTF-16
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise _too_deep(str(path)) from None
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None


def _too_deep(source: str) -> InputError:
    return InputError(f"{source}: a record may be nested at most {MAX_DEPTH} deep")
