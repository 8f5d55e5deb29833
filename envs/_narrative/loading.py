"""From a shipped name, a path or a mapping to an adventure."""

import json
import logging
import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from morpork.common import (
    MAX_FILE_BYTES,
    InputError,
    Names,
    parsed,
    quoted,
    read_config,
    refuse_newer,
    shipped,
    value_of,
    with_settings,
)
from morpork.envs._narrative.adventure import Adventure
from morpork.envs._narrative.scenario import OBJECTIVES, VERSION

ScenarioSource = str | os.PathLike[str] | Mapping[str, Any]


def _merged(base: Any, changes: Any, depth: int = 0) -> Any:
    """An empty table empties the base's, unless it is a whole section, whose lines may be commented out."""
    if not isinstance(base, dict) or not isinstance(changes, dict) or (not changes and depth > 1):
        return changes
    merged, keys = {}, Names("key", base)
    for key, value in changes.items():
        name = keys.spelled(key) if keys.knows(key) else key
        if name in merged:
            raise InputError(f"the key {name!r} is given twice")
        merged[name] = _merged(base.get(name), value, depth + 1)
    return base | merged


def _with_base(data: dict[str, Any], source: str) -> dict[str, Any]:
    """`base` names a shipped base or scenario, never a file, so that no view can make us read one."""
    refuse_newer(source, value_of(data, "version"), VERSION)
    if (base := value_of(data, "base")) is None:
        return data
    try:
        name = Names("scenario", [*shipped("base"), *shipped("scenario")]).spelled(base)
    except InputError as error:
        raise InputError(f"{source}: base: {error}") from None
    try:
        kind = "base" if name in shipped("base") else "scenario"
        merged = _merged(_with_base(*read_config(kind, name)) | {"base": name}, data)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return {key: value for key, value in merged.items() if key != "base"}


@lru_cache(maxsize=64)
def _from_json(text: str, source: str) -> Adventure:
    return Adventure(_with_base(parsed(text, "JSON", source), source), source)


@lru_cache(maxsize=16)
def _from_shipped(name: str) -> Adventure:
    return _from_data(*read_config("scenario", name))


def _from_data(data: dict[str, Any], source: str) -> Adventure:
    try:
        text = json.dumps(data)
    except (TypeError, ValueError, RecursionError):
        # TOML has dates, and Python anything: the model says which field holds one.
        return Adventure(_with_base(data, source), source)
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"{source}: a scenario may have at most {MAX_FILE_BYTES:,} bytes")
    return _from_json(text, source)


@lru_cache(maxsize=256)
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


def load_adventure(scenario: ScenarioSource, settings: Mapping[str, Any] | None = None) -> Adventure:
    """From a shipped name, a path or a mapping. `settings` replaces values by their dotted keys."""
    if isinstance(scenario, Mapping):
        data, source = dict(scenario), "scenario"
    elif not isinstance(scenario, str | os.PathLike):
        raise InputError(f"a scenario is a shipped name, a path or a mapping, not {quoted(scenario)}")
    elif not settings and shipped("scenario").knows(scenario):
        return _from_shipped(str(scenario))
    else:
        data, source = read_config("scenario", scenario)
    # The copy in a view, a record or a run has a version and no base. Its author has been told already.
    is_copy = isinstance(scenario, Mapping) and "version" in data and "base" not in data
    if settings:
        data = with_settings(_with_base(data, source), settings)
    adventure = _from_data(data, f"{source} with {', '.join(settings)} set" if settings else source)
    for doubt in () if is_copy else adventure.doubts:
        _warn_once(f"morpork: warning: {source}: {doubt}")
    return adventure


def with_objective(adventure: Adventure, objective: str) -> Adventure:
    """The same game, played for another end."""
    if OBJECTIVES.spelled(objective) == adventure.scenario.score.objective:
        return adventure
    return load_adventure(adventure.data(), {"score.objective": OBJECTIVES.spelled(objective)})
