"""What each side of a comparison plays."""

import glob
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from morpork.agents.internal import identity_of, trained_files
from morpork.agents.internal.narrative import best_player
from morpork.common import InputError, Names, listed, quoted, user_path, whole_number, with_settings
from morpork.envs.internal import Rules
from morpork.envs.internal.board_game import load_ruleset
from morpork.envs.internal.narrative import load_adventure
from morpork.evaluation._arguments import agent_label, by_label, listed_opponents
from morpork.evaluation._setting import BOARD_GAME, setting_for

VARIED = Names("thing to vary", ["agent", "rules", "scenario"])
MAX_RUNS = 64
_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^(]*\))")


class Side(NamedTuple):
    name: str
    rules: Rules
    runs: list[Any]  # the agent that is measured, or several runs of its recipe
    against: list[Any]  # none: each run takes every seat
    personality: str | None


def _matching(pattern: str) -> list[str]:
    """A folder's name may have brackets, so they mean a set of characters only as a last resort."""
    if "*" not in pattern:
        return []
    path = str(user_path(pattern))
    return sorted(glob.glob("*".join(map(glob.escape, path.split("*")))) or glob.glob(path))


def _runs(given: Any) -> list[Any]:
    """Text may name several, with commas between them or as a pattern of paths."""
    runs = []
    for each in listed(given):
        if not isinstance(each, str) or len(each) > 4096 or trained_files(each, BOARD_GAME):
            runs.append(each)
        elif found := _matching(each):
            runs += found
        else:
            for name in map(str.strip, _COMMA_OUTSIDE_BRACKETS.split(each)):
                runs += _matching(name) or [name]
    whole_number("the number of a side's runs", len(runs), 1, MAX_RUNS)
    by_label(runs)
    named = [identity_of(run, BOARD_GAME) for run in runs if isinstance(run, str | os.PathLike)]
    if len(set(named)) < len(named):  # which would make the interval too narrow
        raise InputError(f"one run is entered twice in {quoted(given)}")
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
    settings: Mapping[str, Any] | None,
    **options: Any,
) -> list[Side]:
    """`options` are those of `setting_for`."""
    if {"agent": agent, **options}[vary] is not None:
        raise InputError(f"A and B are what is compared, so leave out `{vary}`, or vary something else")
    if settings is not None and not isinstance(settings, Mapping):
        raise InputError(f"settings must map dotted keys to values, not {quoted(settings)}")
    if settings and vary == "agent":
        raise InputError("settings change B's ruleset or scenario, so they need vary to be rules or scenario")
    opponents = listed_opponents(against)

    if vary == "agent":
        both = [_runs(a), _runs(b)]
        (table, *_), personality = setting_for([*both[0], *both[1]], opponents, **options)
        others = opponents or ["heuristic"] * table.competitive
        return [Side(", ".join(map(agent_label, runs)), table, runs, others, personality) for runs in both]
    changes = ", ".join(f"{key} = {value}" for key, value in (settings or {}).items())
    names = _name(a, vary, "A"), _name(b, vary, "B") + f" with {changes}" * bool(changes)
    runs, sides = _runs("heuristic" if agent is None else agent), []
    whole_number("the number of agents, unless they are what is varied,", len(runs), 1, 1)
    for name, source in zip(names, (a, _changed(vary, b, settings) if settings else b), strict=True):
        given: dict[str, Any] = options | {vary: name if source is None else source}
        (table, *_), personality = setting_for(runs, opponents, **given)
        sides.append(Side(name, table, runs, opponents, personality))
    if vary == "scenario" and agent is None:
        return [side._replace(runs=[_best_within_reach(side.rules)]) for side in sides]
    return sides


def _best_within_reach(rules: Any) -> str:
    return best_player(rules.adventure, num_players=rules.num_players).name
