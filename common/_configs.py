"""The shipped and the users' TOML files, and the settings that replace their values."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from morpork.common._errors import InputError, quoted
from morpork.common._names import Names, folded, unknown, value_of
from morpork.common._reading import MAX_NESTING, parsed, read_file, user_path

_KEY_PART = re.compile(r'("[^"]*"|[^.]*)\.')


def _shipped_folder(kind: str) -> Path:
    return Path(str(resources.files("morpork.configs"))) / f"{kind}s"


@cache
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
    """A copy of a file's data with values replaced.

    Keys are dotted paths. In a list, a part is a place from 0, or the `name` or `title` of a table.
    """
    for key, value in settings.items():
        parts = _KEY_PART.findall(f"{key}.")
        if len(parts) > MAX_NESTING:
            raise InputError(f"cannot set {quoted(key)}: a key may have at most {MAX_NESTING} parts")
        data = _replaced(data, parts, value, key)
    return data


def _unquoted(part: str) -> str:
    return part[1:-1] if len(part) > 1 and part[0] == part[-1] == '"' else part


def _place_in(items: list[Any], path: list[str], key: str) -> tuple[int, list[str]]:
    """The place that a path begins with, and the rest of it. A name such as Mr. Pin takes several parts."""
    tables = [each if isinstance(each, dict) else {} for each in items]
    names, titles = ([value_of(table, label) for table in tables] for label in ("name", "title"))
    place = int(path[0]) if re.fullmatch(r"\d{1,9}", path[0]) and int(path[0]) < len(items) else None
    for length in range(len(path), 0, -1):
        wanted = folded(_unquoted(".".join(path[:length])))
        for labels in (names, titles):
            found = [at for at, label in enumerate(labels) if label is not None and folded(label) == wanted]
            if len(found) > 1:
                raise InputError(f"cannot set {key!r}: several are called {wanted!r}; give a place from 0")
            if found and length == 1 and place not in (None, found[0]):
                raise InputError(
                    f"cannot set {key!r}: {place} is both a name and another's place from 0; "
                    f'for the name, write "{place}" in double quotes'
                )
            if found:
                return found[0], path[length:]
    if place is not None:
        return place, path[1:]
    if known := [str(name or title) for name, title in zip(names, titles, strict=True) if name or title]:
        raise InputError(f"cannot set {key!r}: {unknown('name', _unquoted(path[0]), known)}")
    raise InputError(f"cannot set {key!r}: there is no {path[0]!r} in {quoted(items)}")


def _replaced(data: Any, path: list[str], value: Any, key: str) -> Any:
    if not path:
        return value
    if isinstance(data, dict):
        typed = _unquoted(path[0])
        name = next((each for each in data if folded(each) == folded(typed)), typed)
        return {**data, name: _replaced(data.get(name, {}), path[1:], value, key)}
    if isinstance(data, list):
        place, rest = _place_in(data, path, key)
        return [*data[:place], _replaced(data[place], rest, value, key), *data[place + 1 :]]
    raise InputError(f"cannot set {key!r}: there is no {path[0]!r} in {quoted(data)}")
