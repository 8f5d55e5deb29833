"""The files of an export: the module, its tables, and the wrapper with its types."""

import json
import os
import zlib
from collections.abc import Mapping, Sequence
from importlib import metadata, resources
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from morpork.agents._champion import levels_of
from morpork.agents._champion.agent import Champion
from morpork.agents._wasm import functions
from morpork.agents._wasm.building import check_linker, linked_module
from morpork.agents._wasm.functions import COUNTS, DATA, FEWEST_PLAYERS, LEVELS, MAX_RULESETS, TABLE
from morpork.common import InputError, Names, quoted, shipped, whole_number
from morpork.envs.internal import FIRST_RULINGS, RECORD_VERSION
from morpork.envs.internal.board_engine import blank_state
from morpork.envs.internal.board_game import (
    ACTION_KINDS,
    RULES,
    STANDARD,
    STEPS,
    Ruleset,
    facts_of,
    load_ruleset,
)

TABLES_VERSION = 1
_PLAYER_COUNTS = range(FEWEST_PLAYERS, FEWEST_PLAYERS + COUNTS)
_EXPERTS_WORLDS = 32  # in place of a clock, which the module does not have


def _rulesets(given: Sequence[Any], trained: Sequence[Any]) -> dict[str, Ruleset]:
    """By name, with the standard one first. The user's are called after their files."""
    named = {"standard": STANDARD} | {name: load_ruleset(name) for name in shipped("ruleset")}
    named["first-rulings"] = load_ruleset(FIRST_RULINGS)  # for records of version 1
    for number, source in enumerate(given, 1):
        ruleset = load_ruleset(source)
        name = Path(source).stem if isinstance(source, str | os.PathLike) else f"rules-{number}"
        known = Names("ruleset", named)
        if not known.knows(name):
            named[name] = ruleset
        elif named[known.spelled(name)].data() != ruleset.data():
            raise InputError(f"two rulesets would be called {quoted(name)}; rename the file {source}")
    for number, ruleset in enumerate(map(load_ruleset, trained), 1):
        if all(ruleset.data() != each.data() for each in named.values()) and len(named) < MAX_RULESETS:
            named.setdefault(f"trained-{number}", ruleset)
    whole_number("the number of rulesets, with the shipped ones,", len(named), 1, MAX_RULESETS)
    return named


def _why_unplayable(name: str, ruleset: Ruleset, players: int) -> str | None:
    try:
        ruleset.check_table(players, name)
    except InputError as error:
        return str(error)
    return None


def _memory(champion: Champion, rulesets: Mapping[str, Ruleset]) -> tuple[np.ndarray, bytes]:
    data, texts = np.zeros(1, DATA), b""
    data["network"] = champion.weights.networks
    levels = levels_of(champion, _EXPERTS_WORLDS)
    data["efforts"] = np.concatenate([*(levels[name].effort() for name in LEVELS), champion.hint_effort()])
    data["value_is_chance"], data["rulesets"] = champion.weights.header.value_is_return, len(rulesets)
    for number, (name, ruleset) in enumerate(rulesets.items()):
        start, texts = len(texts), texts + ruleset.changes_as_json.tobytes()
        for place, players in enumerate(_PLAYER_COUNTS, number * COUNTS):
            if not _why_unplayable(name, ruleset, players):
                table = data["tables"][0, place : place + 1]
                table["blank"], table["setup"] = blank_state(ruleset, players), ruleset.setups(players)
                table["rules_start"], table["rules_end"] = start, len(texts)
    return data, texts


def _tables(rulesets: Mapping[str, Ruleset]) -> dict[str, Any]:
    usual = facts_of(STANDARD, _PLAYER_COUNTS[-1])

    def table(name: str, ruleset: Ruleset, players: int) -> dict[str, Any]:
        if problem := _why_unplayable(name, ruleset, players):
            return {"problem": problem}
        facts = facts_of(ruleset, players)
        return {"facts": {key: value for key, value in facts.items() if value != usual[key]}}

    return {
        "version": TABLES_VERSION,
        "morpork_version": metadata.version("morpork"),
        "environment": RULES.env_id(),
        "record_version": RECORD_VERSION,
        "levels": LEVELS,
        **RULES.layout(),
        "action_kinds": ACTION_KINDS,
        "step_kinds": STEPS,
        "facts": usual,
        "rulesets": [
            {
                "name": name,
                "changes": ruleset.changes(),
                "players": {players: table(name, ruleset, players) for players in _PLAYER_COUNTS},
            }
            for name, ruleset in rulesets.items()
        ],
    }


def _usual_table(rulesets: Mapping[str, Ruleset], training: Mapping[str, list[Any]]) -> dict[str, Any]:
    """What a new game is by default: as the agent was trained, and the standard game of four if it can be."""
    trained = [load_ruleset(each).data() for each in training.get("rules", [None])]
    name = next((name for name, ruleset in rulesets.items() if ruleset.data() in trained), "standard")
    players = max(training.get("num_players", _PLAYER_COUNTS))
    return {
        "usual": {"players": players, "rules": name},
        "trained_as": training.get("personality", [None])[0],
    }


def _union(names: Sequence[str]) -> str:
    return " | ".join(map(json.dumps, names))


def files_of(
    champion: Any, stem: str, rules: Sequence[Any], training: Mapping[str, list[Any]]
) -> dict[str, bytes]:
    """The wrapper looks for the files called `stem` beside itself."""
    if type(champion) is not Champion:
        raise InputError("a .wasm file holds all four levels, so name champion or the run, and not a level")
    check_linker()
    rulesets = _rulesets(rules, training.get("rules", []))
    (data, texts), tables = _memory(champion, rulesets), _tables(rulesets) | _usual_table(rulesets, training)
    used = DATA.itemsize - (MAX_RULESETS - len(rulesets)) * COUNTS * TABLE.itemsize
    code = Path(functions.__file__).read_bytes()
    data["export_id"] = tables["export_id"] = (
        zlib.crc32(code + data.tobytes() + json.dumps(tables).encode()) >> 1
    )
    folder = resources.files(__package__)
    wrapper = (folder / "morpork.mjs").read_text("utf-8").replace('"./morpork.', f'"./{quote(stem)}.')
    types = (folder / "morpork.d.ts").read_text("utf-8")
    generated = {
        "Level": LEVELS,
        "RulesetName": list(rulesets),
        "ActionKind": ACTION_KINDS,
        "StepKind": STEPS,
    }
    types += "".join(f"export type {name} = {_union(names)};\n" for name, names in generated.items())
    return {
        "model": linked_module(data.tobytes()[:used], texts),
        "tables": json.dumps(tables, separators=(",", ":")).encode(),
        "wrapper": wrapper.encode(),
        "types": types.encode(),
        "mts": types.encode(),
    }
