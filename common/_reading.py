"""Reading users' files, within stated limits."""

import io
import json
import os
import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from morpork.common._errors import InputError, quoted

MAX_FILE_BYTES = 1_000_000

MAX_NESTING = 16
_HOLDERS = (dict, list)

# `tomllib` takes time and memory by the square of a key's parts, so these are counted before it is called.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_DOTTED_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}\.){{{MAX_NESTING + 1}}}", re.MULTILINE)


def user_path(path: str | os.PathLike[str]) -> Path:
    """With ~ expanded as a shell does it. `Path.expanduser` would raise a RuntimeError on "~runs/first"."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{quoted(path)} is not a path")
    return Path(os.path.expanduser(path))


def check_nesting(data: Any, source: object) -> None:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        holders = [each for each in level if isinstance(each, _HOLDERS)]
        level = [value for each in holders for value in (each.values() if isinstance(each, dict) else each)]
    if holders:
        raise _too_deep(source)


def _too_deep(source: object) -> InputError:
    return InputError(f"{source}: it may be nested at most {MAX_NESTING} deep")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Left to `json`, the last of a key's values would win in silence."""
    table = dict(pairs)
    if len(table) < len(pairs):
        ((repeated, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quoted(repeated)} is given twice")
    return table


def parsed(text: str, language: str, source: object) -> Any:
    """The data in a text of "JSON" or "TOML"."""
    if language == "TOML" and _LONG_DOTTED_KEY.search(text):
        raise _too_deep(source)
    try:
        data = (
            json.loads(text, object_pairs_hook=_without_repeats)
            if language == "JSON"
            else tomllib.loads(text)
        )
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
