"""Reading what users type and save, with errors that name the cause."""

import difflib
import operator
import os
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

import pydantic

MAX_FILE_BYTES = 1_000_000
_MAX_LISTED = 15
_MAX_QUOTED = 60
_MAX_PROBLEMS = 5


class MorporkError(Exception):
    """The message says it all, so the command line prints it without a traceback."""


class InputError(MorporkError, ValueError):
    """Something that the user gave is wrong."""


def quoted(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _MAX_QUOTED else text[:_MAX_QUOTED] + "..."


def _folded(name: str) -> str:
    return " ".join(name.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split()).casefold()


def unknown(what: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones."""
    by_folded = {_folded(each): each for each in valid}
    message = f"unknown {what} {quoted(name)}"
    for nearest in difflib.get_close_matches(_folded(str(name)[:_MAX_QUOTED]), by_folded, n=1, cutoff=0):
        message += f"; did you mean {by_folded[nearest]!r}?"
    if 1 < len(by_folded) <= _MAX_LISTED:
        message += f" (valid: {', '.join(by_folded.values())})"
    return InputError(message)


class Names(tuple[str, ...]):
    """A list of names in which to look one up, whatever its letter case and spare spaces."""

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


def printable(text: str) -> str:
    text = " ".join(text.split())
    # Control characters could drive a terminal, and a lone surrogate cannot be written to a file.
    if not text or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        raise InputError("must be printable text, and not empty")
    return text


def checked_seed(seed: Any) -> int | None:
    return None if seed is None else whole_number("seed", seed, 0, 2**64 - 1)


class Model(pydantic.BaseModel):
    """A table of a user's file or view. Keys may be in any letter case; an unknown key is an error."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping) or data.keys() <= cls.model_fields.keys():
            return data
        keys = Names("key", cls.model_fields)
        spelled: dict[str, Any] = {}
        for key, value in data.items():
            if keys.spelled(key) in spelled:
                raise InputError(f"the key {keys.spelled(key)!r} is given twice")
            spelled[keys.spelled(key)] = value
        return spelled


AnyModel = TypeVar("AnyModel", bound=pydantic.BaseModel)


def validated(model: type[AnyModel], data: Any, source: str) -> AnyModel:
    """Builds the model, or raises an error that names the source and the fields."""
    try:
        return model.model_validate(data)
    except pydantic.ValidationError as error:
        raise InputError(f"{source}: {problems_in_words(error.errors())}") from None


def problems_in_words(problems: Sequence[Any]) -> str:
    """The first few of a pydantic error's `errors()`, each with its field."""
    return "; ".join(map(_described, problems[:_MAX_PROBLEMS]))


def _described(problem: Any) -> str:
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        message = "is missing"
    else:
        message = f"{problem['msg']}, not {quoted(problem['input'])}"
    return f"{field.lstrip('.')}: {message}" if field else message


def user_path(path: str | os.PathLike[str]) -> Path:
    """With ~ expanded as a shell does it. `Path.expanduser` would raise a RuntimeError on "~runs/first"."""
    return Path(os.path.expanduser(path))


def shipped(kind: str) -> Names:
    """The names of the shipped files of a kind: "recipe" or "scenario"."""
    files = (resources.files("morpork.configs") / f"{kind}s").iterdir()
    return Names(
        kind, sorted(file.name.removesuffix(".toml") for file in files if file.name.endswith(".toml"))
    )


def read_config(kind: str, name_or_path: str | os.PathLike[str]) -> tuple[dict[str, Any], str]:
    """Reads a shipped or a user's TOML file. Returns its data, and what to call it in errors."""
    names = shipped(kind)
    if names.knows(name_or_path):
        path = Path(
            str(resources.files("morpork.configs") / f"{kind}s" / f"{names.spelled(name_or_path)}.toml")
        )
    else:
        path = user_path(name_or_path)
        if not path.is_file():
            raise InputError(
                f"there is no file {str(path)!r}, and it is an {unknown(kind, path.stem, names)}"
            )
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: a {kind} may have at most {MAX_FILE_BYTES:,} bytes")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")), str(path)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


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
        data = _replaced(data, key.split("."), value, key)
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
