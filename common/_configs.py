"""The shipped and the users' TOML files, and the settings that replace their values."""

import os
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from morpork.common._errors import InputError, quoted
from morpork.common._names import Names, folded, unknown
from morpork.common._reading import MAX_NESTING, parsed, read_file, user_path


def _shipped_folder(kind: str) -> Path:
    return Path(str(resources.files("morpork.configs"))) / f"{kind}s"


def shipped(kind: str) -> Names:
    """The names of the shipped files of a kind: "recipe", "ruleset" or "scenario"."""
    return Names(kind, sorted(file.stem for file in _shipped_folder(kind).glob("*.toml")))


def read_config(kind: str, name_or_path: str | os.PathLike[str]) -> tuple[dict[str, Any], str]:
    """Reads a shipped or a user's TOML file. Returns its data, and what to call it in errors."""
    names = shipped(kind)
    if names.knows(name_or_path):
        path = _shipped_folder(kind) / f"{names.spelled(name_or_path)}.toml"
    elif not os.path.exists(path := user_path(name_or_path)):
        raise InputError(f"there is no file {str(path)!r}, and it is an {unknown(kind, path.stem, names)}")
    if not (data := read_file(kind, path, "TOML")):  # more likely a failed save than a wish for the defaults
        raise InputError(f"{path}: the {kind} is empty. `morpork new {kind} FILE` writes one to start from")
    return data, str(path)


def parse_settings(assignments: Iterable[str]) -> dict[str, Any]:
    """Turns `--set key=value` flags into a mapping. A value is TOML, or else a bare word."""
    settings = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"a setting is written key=value, not {quoted(assignment)}")
        try:
            settings[key.strip()] = parsed(f"value = {text}", "TOML", key)["value"]
        except InputError:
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
        name = next((each for each in data if folded(each) == folded(path[0])), path[0])
        return {**data, name: _replaced(data.get(name, {}), path[1:], value, key)}
    if isinstance(data, list) and path[0].isdecimal() and int(path[0]) < len(data):
        place = int(path[0])
        return [*data[:place], _replaced(data[place], path[1:], value, key), *data[place + 1 :]]
    raise InputError(f"cannot set {key!r}: there is no {path[0]!r} in {quoted(data)}")
