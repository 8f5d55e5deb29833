"""A study of when to spend narrativium in a scenario, and on what."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from morpork.agents._loading import as_agent, load
from morpork.agents._narrative.solver import MAX_STATES
from morpork.envs._core.inputs import InputError, whole_number
from morpork.envs._narrative.adventure import ScenarioSource, load_adventure
from morpork.evaluation._arguments import OnProgress, by_label, empty_folder, listed, required_seed
from morpork.evaluation._reporting.pages import write_report
from morpork.evaluation._reporting.tables import Finding
from morpork.evaluation._study import findings
from morpork.evaluation._study.subject import OPTIMAL, Subject
from morpork.evaluation._study.tuning import GRID

MAX_GAMES = 50_000
MAX_SWEPT_VALUES = 20
_SCRIPTED = ("threshold", "hoarder", "spendthrift")


def _questions(
    subject: Subject, sweep: tuple[str, Sequence[Any]] | None
) -> list[Callable[[Subject], Finding]]:
    questions: list[Callable[[Subject], Finding]] = [
        findings.strategies,
        findings.spend_or_save,
        findings.scenes,
        findings.point_worth,
        findings.uses,
        findings.creation,
        findings.party,
    ]
    if sweep is None:
        return questions
    key, values = sweep
    whole_number("the number of values to sweep", len(values), 1, MAX_SWEPT_VALUES)
    for value in values:
        subject.varied({key: value})  # a wrong value is refused before the work starts
    return [*questions, partial(findings.sweep, key=key, values=values)]


def study(
    scenario: ScenarioSource,
    out: str | os.PathLike[str],
    *,
    settings: Mapping[str, Any] | None = None,
    agents: Any = None,
    sweep: tuple[str, Sequence[Any]] | None = None,
    games: int = 4000,
    seed: int = 0,
    max_states: int = MAX_STATES,
    on_progress: OnProgress = None,
) -> dict[str, Any]:
    """Writes report.html to `out`, with a CSV file and a PNG for each of its sections. Returns the tables.

    `agents` (names or objects) are compared with the built-in strategies. `sweep` is a dotted key of the
    scenario and the values to try. `games` and `seed` are for whatever cannot be solved exactly.
    """
    from morpork.evaluation._study import plots, report  # Matplotlib takes a while to load

    games, seed = whole_number("games", games, 2, MAX_GAMES), required_seed(seed)
    strategies = {name: load(name, "narrative", seed) for name in (*_SCRIPTED, "random")}
    for label, agent in by_label(listed(agents)).items():
        if label.casefold() in (*strategies, OPTIMAL):
            raise InputError(f"the study already has a strategy called {label!r}")
        strategies[label] = as_agent(agent, "narrative", seed)
    adventure = load_adventure(scenario, settings)
    subject = Subject(adventure, strategies, frozenset(_SCRIPTED), games, seed, max_states)
    questions, folder = _questions(subject, sweep), empty_folder(out)
    subject, answers = subject.retuned(GRID), []
    for question in questions:
        answers.append(question(subject))
        if on_progress:
            on_progress(len(answers) / len(questions))
    # A table is empty if its question does not arise, as that of a party does not for one adventurer.
    answers = [answer for answer in answers if answer.rows]
    images = {answer.name: plots.png(answer) for answer in answers}
    path = write_report(folder, answers, images, report.page(subject, answers, images))
    return {"report": path, "tables": {answer.name: answer.rows for answer in answers}}
