"""What each side of a comparison plays."""

import glob
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from morpork.agents.internal import as_agent
from morpork.common import InputError, Names, quoted, user_path, whole_number, with_settings
from morpork.envs.internal import Rules, make_rules
from morpork.envs.internal.board_game import load_ruleset
from morpork.envs.internal.narrative import load_adventure
from morpork.evaluation._arguments import agent_label, by_label, listed

VARIED = Names("thing to vary", ["agent", "rules", "scenario"])
MAX_RUNS = 64
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^(]*\))")


class Side(NamedTuple):
    name: str
    rules: Rules
    runs: list[Any]  # the agent that is measured, or several runs of its recipe
    against: list[Any]  # none: each run takes every seat


def _runs(given: Any) -> list[Any]:
    """Text may name several, with commas between them or as a pattern of paths."""
    runs = []
    for each in listed(given):
        if not isinstance(each, str) or len(each) > 4096 or os.path.exists(user_path(each)):
            runs.append(each)
            continue
        for name in map(str.strip, _COMMA_OUTSIDE_BRACKETS.split(each)):
            runs += ("*" in name and sorted(glob.glob(str(user_path(name))))) or [name]
    whole_number("the number of a side's runs", len(runs), 1, MAX_RUNS)
    by_label(runs)  # one run entered twice would make the interval too narrow
    return runs


def _changed(vary: str, source: Any, settings: Mapping[str, Any]) -> Any:
    if vary == "scenario":
        return load_adventure(source, settings)
    return with_settings(load_ruleset(source).data(), settings)


def _name(source: Any, vary: str, letter: str) -> str:
    if source is None:
        return "standard" if vary == "rules" else "default"
    return os.fspath(source) if isinstance(source, str | os.PathLike) else f"{vary} {letter}"


def sides_of(
    a: Any,
    b: Any,
    vary: str,
    agent: Any,
    against: Any,
    game: str | None,
    settings: Mapping[str, Any] | None,
    **options: Any,
) -> list[Side]:
    """`options` are the game's. Whatever is wrong is refused here, before any game is played."""
    if {"agent": agent, **options}[vary] is not None:
        raise InputError(f"A and B are what is compared, so leave out `{vary}`, or vary something else")
    if settings is not None and not isinstance(settings, Mapping):
        raise InputError(f"settings must map dotted keys to values, not {quoted(settings)}")
    if settings and vary == "agent":
        raise InputError("settings change B's ruleset or scenario, so they need vary to be rules or scenario")
    is_narrative = vary == "scenario" or options["scenario"] is not None
    game = game or ("narrative" if is_narrative else "ankh_morpork")
    if against is not None and not listed(against):
        raise InputError("against names no agent")

    if vary == "agent":
        table = make_rules(game, **options)
        others = listed(against, ["heuristic"] * table.competitive)
        sides = [Side(", ".join(map(agent_label, runs)), table, runs, others) for runs in map(_runs, (a, b))]
    else:
        changes = ", ".join(f"{key} = {value}" for key, value in (settings or {}).items())
        sources = {
            "A": (_name(a, vary, "A"), a),
            "B": (_name(b, vary, "B") + f" with {changes}" * bool(changes), b),
        }
        if settings:
            sources["B"] = sources["B"][0], _changed(vary, b, settings)
        runs = _runs("heuristic" if agent is None else agent)
        whole_number("the number of agents, unless they are what is varied,", len(runs), 1, 1)
        sides = [
            Side(name, make_rules(game, **options | {vary: source}), runs, listed(against))
            for name, source in sources.values()
        ]
    for side in sides:
        for each in (*side.runs, *side.against):
            as_agent(each, side.rules.env_id(), 0)
    return sides
