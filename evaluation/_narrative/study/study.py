"""A study of when to spend narrativium in a scenario, and on what."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

from morpork.agents import load
from morpork.agents.internal import as_agent
from morpork.agents.internal.narrative import GRID, MAX_STATES, OPTIMAL, checked_max_states
from morpork.common import InputError, Workers, claimed, distinct, listed, quoted, whole_number
from morpork.envs.internal.narrative import NarrativeRules, ScenarioSource, load_adventure
from morpork.evaluation._arguments import OnProgress, by_label, progress_meter, required_seed
from morpork.evaluation._narrative.study import findings, game_master, objectives
from morpork.evaluation._narrative.study.plays import MAX_GAMES
from morpork.evaluation._narrative.study.subject import SEARCH, Subject
from morpork.evaluation._reporting.pages import write_report
from morpork.evaluation._reporting.tables import Finding
from morpork.evaluation._setting import what_was_played

MAX_SWEPT_VALUES = 20
_SEARCH_EFFORT = 4000  # games times their scenes squared: 12 games of `default`
_MOST_SEARCH_GAMES = 50  # unless more are asked for
_SCRIPTED = ("threshold", "hoarder", "spendthrift")


Sweep = tuple[str, Sequence[Any]]


def _sweeps(subject: Subject, sweep: Any) -> list[Sweep]:
    """A wrong key or value is refused before the work starts."""
    if sweep is None:
        return []
    is_several = isinstance(sweep, list | tuple) and sweep and isinstance(sweep[0], list | tuple)
    sweeps: list[Sweep] = []
    for each in sweep if is_several else [sweep]:
        match each:
            case [str() as key, values] if isinstance(values, Collection) and not isinstance(
                values, str | Mapping
            ):
                sweeps.append((key, list(values)))
            case _:
                raise InputError(
                    f"a sweep is a key and a list of values, as in ('sessions', [1, 2]), not {quoted(each)}"
                )
    distinct(key for key, _ in sweeps)
    for key, values in sweeps:
        whole_number("the number of values to sweep", len(values), 1, MAX_SWEPT_VALUES)
        for value in values:
            subject.varied({key: value})
    return sweeps


def _questions(sweeps: list[Sweep]) -> list[Callable[[Subject], Finding]]:
    return [
        findings.strategies,
        objectives.objectives,
        objectives.on_purpose,
        *game_master.QUESTIONS,
        findings.spend_or_save,
        findings.scenes,
        findings.point_worth,
        findings.uses,
        findings.creation,
        findings.party,
        partial(findings.sweep, sweeps=sweeps),
    ]


def _search_games(games: int, asked: Any, total_scenes: int) -> int:
    """A game of `search` costs about the square of its length."""
    if asked is None:
        return min(games, _MOST_SEARCH_GAMES, max(_SEARCH_EFFORT // total_scenes**2, 2))
    return 0 if asked == 0 else min(games, whole_number("search_games", asked, 2, MAX_GAMES))


def study(
    scenario: ScenarioSource,
    out: str | os.PathLike[str],
    *,
    settings: Mapping[str, Any] | None = None,
    agents: Any = None,
    sweep: Sweep | Sequence[Sweep] | None = None,
    games: int = 4000,
    search_games: int | None = None,
    seed: int = 0,
    max_states: int = MAX_STATES,
    workers: int | None = 1,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """Writes report.html to `out`, with a CSV file and a PNG for each of its sections. Returns the tables.

    The best player within reach, `optimal` or else `tuned`, is compared with the built-in strategies and
    `agents` (names or objects). `sweep` is a dotted key of the scenario and the values to try, or a list of
    such pairs. `games` and `seed` are for whatever cannot be solved exactly. `search` then also plays
    `search_games` of those deals. `workers` share the tuning and the variants of the scenario.

    The default `search_games` is 4,000 divided by the square of the number of scenes, from 2 to 50. The score
    of `search` is its guide's on all the deals, plus the mean sum of what its own choices gain. Each row's
    `method` says whether it is exact. Several sweeps, of up to 20 values each, change one key at a time.

    The result's `agent` is the best strategy that played every deal. The tables describe its play, and a
    score in them is of the scenario's `objective`. Each is there if it applies. The report leaves out those
    that say nothing, such as one of zeros.

    - `strategies`: each one's score and regret. The scripted ones are tuned first, on other deals.
    - `objectives`: for a written adventure with a finale, each objective's value in play for each.
    - `on_purpose`: how often each scene of such an adventure is failed on purpose.
    - `finale`, `endings`, `branches`, `deaths`: how likely each is.
    - `spotlight`, `unspent`: each character's share of the scenes and the spending, and its points at the
      end.
    - `spend_or_save`: how often it spends, by the points held and the scenes left.
    - `scenes`, `uses`: how each scene is taken, and where each strategy's points go.
    - `point_worth`, `creation`: what one more point is worth at each scene, and kept at creation.
    - `party`: who pays, by the level of selfishness.
    - `sweep`: each strategy's score for each value.
    """
    from morpork.evaluation._narrative.study import report  # Matplotlib takes a while to load

    games, seed = whole_number("games", games, 2, MAX_GAMES), required_seed(seed)
    strategies = {name: load(name, "narrative", seed) for name in (*_SCRIPTED, "random")}
    sources, pool = by_label(listed(agents)), Workers(workers)
    for label, agent in sources.items():
        if label.casefold() in (*strategies, OPTIMAL, SEARCH):
            raise InputError(f"the study already has a strategy called {label!r}")
        strategies[label] = as_agent(agent, "narrative", seed)
    adventure = load_adventure(scenario, settings)
    search_games = _search_games(games, search_games, adventure.scenario.total_scenes)
    max_states = checked_max_states(max_states)
    subject = Subject(
        adventure, strategies, frozenset(_SCRIPTED), games, seed, max_states, search_games, sources, pool
    )
    questions = _questions(_sweeps(subject, sweep))
    played = what_was_played(NarrativeRules(adventure)) | {"seed": seed}
    with claimed(out) as folder, pool:
        subject, answers, advance = subject.retuned(GRID), [], progress_meter(len(questions), on_progress)
        for question in questions:
            answers.append(question(subject))
            advance(1)
        # A table is empty if its question does not arise, as that of a party does not for one adventurer.
        answers = [answer for answer in answers if answer.rows]
        path = write_report(folder, report.of_study(subject, answers, played))
    return played | {
        "agent": subject.best,
        "objective": subject.objective,
        "report": path,
        "tables": {answer.name: answer.rows for answer in answers},
    }
