"""Reading what users type and save, with errors that name the cause."""

import difflib
import io
import json
import operator
import os
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

import pydantic

MAX_FILE_BYTES = 1_000_000
MAX_NESTING = 16
_MAX_LISTED = 15
_MAX_QUOTED = 60
_MAX_PROBLEMS = 5


class MorporkError(Exception):
    """The message says it all, so the command line prints it without a traceback."""


class InputError(MorporkError, ValueError):
    """Something that the user gave is wrong."""


def quoted(value: object) -> str:
    try:
        text = repr(value)
    except (RecursionError, ValueError):  # Python will not print a deep nest, nor a number of 5,000 digits
        return f"a huge {type(value).__name__}"
    return text if len(text) <= _MAX_QUOTED else text[:_MAX_QUOTED] + "..."


def _folded(name: object) -> str:
    """What all spellings of a name have in common."""
    text = unicodedata.normalize("NFKC", name if isinstance(name, str) else quoted(name))
    return " ".join(text.split()).casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def unknown(what: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    by_folded = {_folded(each): each for each in valid}
    message = f"unknown {what} {quoted(name)}"
    for nearest in difflib.get_close_matches(_folded(name)[:_MAX_QUOTED], by_folded, n=1, cutoff=0):
        message += f"; did you mean {by_folded[nearest]!r}?"
    if 1 < len(by_folded) <= _MAX_LISTED:
        message += f" (valid: {', '.join(by_folded.values())})"
    return InputError(message)


class Names(tuple[str, ...]):
    """A list of names in which to look one up, whatever its letter case, spare spaces and form of accents."""

    what: str
    _numbers: dict[str, int]

    def __new__(cls, what: str, names: Iterable[str]) -> "Names":
        self = super().__new__(cls, names)
        self.what = what
        # The exact spellings are there too, because folding is slow and a view has hundreds of names.
        self._numbers = {form: number for number, name in enumerate(self) for form in (name, _folded(name))}
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.what, tuple(self)

    def knows(self, name: object) -> bool:
        return isinstance(name, str) and _folded(name) in self._numbers

    def number(self, name: object) -> int:
        number = None
        if isinstance(name, str):
            number = self._numbers[name] if name in self._numbers else self._numbers.get(_folded(name))
        if number is None:
            raise unknown(self.what, name, self)
        return number

    def spelled(self, name: object) -> str:
        return self[self.number(name)]


def whole_number(what: str, value: Any, lowest: int, highest: int) -> int:
    """Accepts Python's and NumPy's integers within the bounds, and nothing else."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool) or not lowest <= number <= highest:
        raise InputError(f"{what} must be a whole number from {lowest:,} to {highest:,}, not {quoted(value)}")
    return number


def printable(value: Any) -> str:
    """With no spare spaces, and with each accent joined to its letter, however it was typed."""
    text = " ".join(unicodedata.normalize("NFC", value).split()) if isinstance(value, str) else ""
    # Control characters could drive a terminal, and a lone surrogate cannot be written to a file.
    if not text or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        raise InputError(f"must be printable text, not {quoted(value)}")
    return text


def checked_seed(seed: Any) -> int | None:
    return None if seed is None else whole_number("seed", seed, 0, 2**64 - 1)


def distinct(names: Any) -> Any:
    """Refuses a list, or a table's keys, with two spellings of one name."""
    seen = set()
    for name in names:
        if (form := _folded(name)) in seen:
            raise InputError(f"{quoted(name)} is given twice")
        seen.add(form)
    return names


def value_of(table: Mapping[Any, Any], key: str, default: Any = None) -> Any:
    """A value of a table that has not been through its `Model` yet, however its key is spelled."""
    if key in table:
        return table[key]
    return next((value for each, value in table.items() if _folded(each) == key), default)


def keyed_by(name_of: Callable[[Any], Any]) -> pydantic.BeforeValidator:
    """Reads a table's keys. Left to pydantic, the last of "Wits" and "wits" would win in silence."""

    def rekeyed(table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        named = {name_of(key): value for key, value in table.items()}
        return named if len(named) == len(table) else distinct(table)

    return pydantic.BeforeValidator(rekeyed)


def whole(lowest: int, highest: int) -> Any:
    """For a field that is an int."""
    return pydantic.Field(strict=True, ge=lowest, le=highest)


def sized(fewest: int, most: int | None) -> Any:
    """For a field that is a list. It stops at a bad item, since the nearest name takes long to find."""
    return pydantic.Field(min_length=fewest, max_length=most, fail_fast=True)


class Model(pydantic.BaseModel):
    """A table of a user's file or view. Keys may be in any letter case; an unknown key is an error."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping) or data.keys() <= cls.model_fields.keys():
            return data
        keys = Names("key", cls.model_fields)
        return {keys.spelled(key): value for key, value in distinct(data).items()}


AnyModel = TypeVar("AnyModel", bound=pydantic.BaseModel)


def refuse_newer(source: object, version: Any, newest: int) -> None:
    """Comes before any other check of a file, because a newer version may differ in anything."""
    if isinstance(version, int) and version > newest:
        raise InputError(
            f"{source}: it is of version {quoted(version)}, and this Morpork reads up to version {newest}; "
            "upgrade Morpork"
        )


def validated(model: type[AnyModel], data: Any, source: str) -> AnyModel:
    """Builds the model, or raises an error that names the source and the fields.

    The model of a whole file has a field `version`, whose default is the newest that can be read.
    """
    if "version" in model.model_fields and isinstance(data, Mapping):
        refuse_newer(source, value_of(data, "version"), model.model_fields["version"].default)
    try:
        return model.model_validate(data)
    except pydantic.ValidationError as error:
        raise InputError(f"{source}: {problems_in_words(error.errors())}") from None


def problems_in_words(problems: Sequence[Any]) -> str:
    """The first few of a pydantic error's `errors()`, each with its field."""
    return "; ".join(map(_described, problems[:_MAX_PROBLEMS]))


def _described(problem: Any) -> str:
    field = "".join(
        f".{part}" if isinstance(part, str) and part.isidentifier() else f"[{quoted(part)}]"
        for part in problem["loc"]
    )
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        message = "is missing"
    elif problem["type"] in ("too_short", "too_long"):  # these give the length that they found
        message = problem["msg"].replace(" after validation", "")
    else:
        message = f"{problem['msg']}, not {quoted(problem['input'])}"
    return f"{field.lstrip('.')}: {message}" if field else message


def user_path(path: str | os.PathLike[str]) -> Path:
    """With ~ expanded as a shell does it. `Path.expanduser` would raise a RuntimeError on "~runs/first"."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{quoted(path)} is not a path")
    return Path(os.path.expanduser(path))


def _shipped_folder(kind: str) -> Path:
    return Path(str(resources.files("morpork.configs"))) / f"{kind}s"


def shipped(kind: str) -> Names:
    """The names of the shipped files of a kind: "recipe" or "scenario"."""
    return Names(kind, sorted(file.stem for file in _shipped_folder(kind).glob("*.toml")))


def check_nesting(data: Any, source: object) -> None:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        holders = [each for each in level if isinstance(each, dict | list)]
        level = [value for each in holders for value in (each.values() if isinstance(each, dict) else each)]
    if holders:
        raise _too_deep(source)


def _too_deep(source: object) -> InputError:
    return InputError(f"{source}: it may be nested at most {MAX_NESTING} deep")


def parsed(text: str, language: str, source: object) -> Any:
    """The data in a text of "JSON" or "TOML"."""
    try:
        data = json.loads(text) if language == "JSON" else tomllib.loads(text)
    except RecursionError:
        raise _too_deep(source) from None
    except ValueError as error:
        raise InputError(f"{source}: not valid {language}: {error}") from None
    check_nesting(data, source)
    return data


def read_file(kind: str, path: Path, language: str, max_bytes: int = MAX_FILE_BYTES) -> Any:
    """The data in a user's file, with any line ends, in UTF-8 or UTF-16, with a byte-order mark or none."""
    if os.path.isdir(path):
        raise InputError(f"{path}: it is a folder, not a {kind}'s file")
    if not os.path.exists(path):
        raise InputError(f"there is no file {str(path)!r}")
    with path.open("rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise InputError(f"{path}: a {kind} may have at most {max_bytes:,} bytes")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    return parsed(text, language, path)


def read_config(kind: str, name_or_path: str | os.PathLike[str]) -> tuple[dict[str, Any], str]:
    """Reads a shipped or a user's TOML file. Returns its data, and what to call it in errors."""
    names = shipped(kind)
    if names.knows(name_or_path):
        path = _shipped_folder(kind) / f"{names.spelled(name_or_path)}.toml"
    elif not os.path.exists(path := user_path(name_or_path)):
        raise InputError(f"there is no file {str(path)!r}, and it is an {unknown(kind, path.stem, names)}")
    return read_file(kind, path, "TOML"), str(path)


def parse_settings(assignments: Iterable[str]) -> dict[str, Any]:
    """Turns `--set key=value` flags into a mapping. A value is TOML, or else a bare word."""
    settings = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"a setting is written key=value, not {quoted(assignment)}")
        try:
            settings[key.strip()] = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            settings[key.strip()] = text.strip()
    return settings


def with_settings(data: Any, settings: Mapping[str, Any]) -> Any:
    """A copy of a file's data with values replaced. Keys are dotted paths; a number is a place in a list."""
    for key, value in settings.items():
        data = _replaced(data, key.split(".", MAX_NESTING), value, key)
    return data


def _replaced(data: Any, path: list[str], value: Any, key: str) -> Any:
    if not path:
        return value
    if isinstance(data, dict):
        name = next((each for each in data if _folded(each) == _folded(path[0])), path[0])
        return {**data, name: _replaced(data.get(name, {}), path[1:], value, key)}
    if isinstance(data, list) and path[0].isdecimal() and int(path[0]) < len(data):
        place = int(path[0])
        return [*data[:place], _replaced(data[place], path[1:], value, key), *data[place + 1 :]]
    raise InputError(f"cannot set {key!r}: there is no {path[0]!r} in {quoted(data)}")
