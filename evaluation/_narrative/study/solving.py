"""The exact value of a scenario, its best policy, and how far other policies fall short."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from morpork.agents import Agent
from morpork.agents.internal import as_agent
from morpork.agents.internal.narrative import (
    MAX_STATES,
    Optimal,
    Solution,
    UnsolvableError,
    checked_max_states,
    fails_on_purpose,
    solved,
)
from morpork.common import listed, refuse_to_overwrite, user_path, whole_number
from morpork.envs.internal.narrative import (
    ScenarioSource,
    action_name,
    book,
    layout,
    load_adventure,
    story,
    view,
)
from morpork.evaluation._arguments import by_label, required_seed
from morpork.evaluation._narrative.study.figures import Figure, mean_of
from morpork.evaluation._narrative.study.objectives import price_of_failing
from morpork.evaluation._narrative.study.plays import (
    MAX_GAMES,
    USES,
    UnsteadyError,
    exact_course,
    regret_by_play,
    sampled,
)
from morpork.evaluation._narrative.study.subject import Subject
from morpork.evaluation._reporting.tables import Row, write_csv
from morpork.evaluation._setting import what_was_played

_GAMES_FOR_FINALE = 4000  # if play for the finale must be estimated


def _policy_rows(solution: Solution) -> Iterator[Row]:
    adventure, course = solution.rules.adventure, solution.best_course
    steps = np.flatnonzero(course.is_decision[course.owners])
    places, actions = course.owners[steps], course.options[steps]
    positions, values = (
        course.positions[places],
        course.expected(course.payoffs[adventure.scenario.score.objective]),
    )
    throws = fails_on_purpose(Optimal(solution=solution), solution.rules, positions, actions).tolist()
    parties = map(view.fields, positions["party"][:, : solution.rules.num_players])
    for place, action, is_thrown, plot, party in zip(
        places, actions.tolist(), throws, view.fields(positions["plot"]), parties, strict=True
    ):
        actor, hero = plot["actor"], party[plot["actor"]]
        sheet = view.adventurer(adventure, hero)
        others = (
            story.sheet(adventure, seat, view.adventurer(adventure, each))
            for seat, each in enumerate(party)
            if seat != actor
        )
        yield {
            "scenes_played": plot["scenes_played"],
            "phase": view.PHASES[plot["phase"]],
            "scenes_in_sight": "; ".join(
                adventure.scenario.scenes[kind].label for kind in plot["scenes"] if kind != layout.NONE
            ),
            "ease": " ".join(map(str, plot["ease"])),
            "goal": None if hero["goal"] == layout.NONE else adventure.goals[hero["goal"]],
            **{key: sheet[key] for key in ("narrativium", "status", "species", "guild")},
            **{key: "; ".join(sheet[key]) for key in ("vices", "triumphs")},
            **dict(zip(book.ATTRIBUTES, hero["attributes"], strict=True)),
            **{
                key: "; ".join(f"{name} {points}" for name, points in sheet[key].items() if points)
                for key in ("skills", "spells", "tracks", "injuries")
            },
            "action": action_name(adventure, action, plot["phase"], actor, len(party)),
            "value": float(values[place]),
            "chance_reached": float(course.reached[place]),
            **({"character": adventure.who(actor), "others": " ".join(others)} if len(party) > 1 else {}),
            "fails_on_purpose": is_thrown,
        }


def _regret(solution: Solution, agent: Agent, games: int, seed: int) -> Figure:
    """In the most precise way that is within reach."""
    with suppress(UnsteadyError, UnsolvableError):
        return Figure(max(solution.value - exact_course(solution, agent).value, 0.0))
    with suppress(UnsolvableError):  # poor play can lead to far more states than the best does
        return regret_by_play(solution, agent, games, seed)
    returns = sampled(solution.rules.adventure, [agent], games, seed).returns
    assert returns is not None
    return mean_of(solution.value - returns.mean(axis=1))


def _shortfall(solution: Solution, agent: Agent, games: int, seed: int) -> Row:
    regret = _regret(solution, agent, games, seed)
    return {"value": solution.value - regret.value, "regret": regret.value, "regret_ci95": regret.interval}


def solve(
    scenario: ScenarioSource,
    *,
    settings: Mapping[str, Any] | None = None,
    agents: Any = None,
    policy: str | os.PathLike[str] | None = None,
    max_states: int = MAX_STATES,
    games: int = 200,
    seed: int = 0,
) -> dict[str, Any]:
    """Solves a scenario, and gives the exact value of `agents` (names or objects).

    A `value` is of the scenario's `objective`, and `earned` has what the best policy gets of each objective.
    If it fails on purpose on the way to a written finale, `fails_on_purpose` says where, and at what price.

    `policy` is a new CSV file to write, with a row for each position that the best policy can reach. One row
    stands for all that differ from it only in what can no longer matter. An agent that has no exact value,
    such as `search`, plays `games` deals of `seed` for an estimate.

    A value is exact if the agent is deterministic or has `probabilities`. One that reads views is shown each
    position without its story or its score so far. An estimated regret is the mean sum of what each choice
    lost, with a 95% interval.
    """
    adventure = load_adventure(scenario, settings)
    games, seed = whole_number("games", games, 2, MAX_GAMES), required_seed(seed)
    if policy is not None:
        refuse_to_overwrite(user_path(policy))
    players = {name: as_agent(agent, "narrative", seed) for name, agent in by_label(listed(agents)).items()}
    solution = solved(adventure, checked_max_states(max_states), adventure.scenario.num_players)
    subject = Subject(adventure, {}, frozenset(), _GAMES_FOR_FINALE, seed, solution.max_states)
    play = subject.plays[subject.best]
    rows = [{"agent": name, **_shortfall(solution, player, games, seed)} for name, player in players.items()]
    if policy is not None:
        write_csv(user_path(policy), list(_policy_rows(solution)))
    return {
        **what_was_played(solution.rules),
        "objective": subject.objective,
        "value": solution.value,
        "earned": {objective: figure.value for objective, figure in play.earned.items()},
        "fails_on_purpose": price_of_failing(subject),
        "states": solution.num_states,
        "points_spent": {use: play.decisions.spent_on(use).value for use in USES},
        "agents": rows,
    }
