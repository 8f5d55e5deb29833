"""The exact value of a scenario, its best policy, and how far other policies fall short."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from morpork.agents._loading import as_agent
from morpork.agents._narrative.solver import MAX_STATES, Solution, solved
from morpork.envs._core.files import refuse_to_overwrite
from morpork.envs._core.inputs import InputError, user_path
from morpork.envs._narrative import book, view
from morpork.envs._narrative.adventure import ScenarioSource, load_adventure
from morpork.envs._narrative.engine import layout
from morpork.envs._narrative.names import action_name
from morpork.evaluation._arguments import by_label, listed
from morpork.evaluation._reporting.tables import Row, write_csv
from morpork.evaluation._study.plays import USES, exact_flow


def _policy_rows(solution: Solution) -> Iterator[Row]:
    adventure, flow = solution.rules.adventure, solution.best_flow
    plots, heroes = (view.fields(solution.records(flow.positions, part)) for part in ("plot", "party"))
    for position, action, chance, plot, hero in zip(
        flow.positions, flow.actions.tolist(), flow.chances, plots, heroes, strict=True
    ):
        sheet = view.adventurer(adventure, hero)
        yield {
            "scenes_played": plot["scenes_played"],
            "phase": view.PHASES[plot["phase"]],
            "scenes_in_sight": "; ".join(
                adventure.scenario.scenes[kind].title for kind in plot["scenes"] if kind != layout.NONE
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
            "action": action_name(adventure, action, plot["phase"], 0, 1),
            "value": float(solution.values[position]),
            "chance_reached": float(chance),
        }


def solve(
    scenario: ScenarioSource,
    *,
    settings: Mapping[str, Any] | None = None,
    agents: Any = None,
    policy: str | os.PathLike[str] | None = None,
    max_states: int = MAX_STATES,
) -> dict[str, Any]:
    """Solves a scenario for one adventurer, and gives the exact value of `agents` (names or objects).

    `policy` is a new CSV file to write, with a row for each position that the best policy can reach.
    """
    adventure = load_adventure(scenario, settings)
    if adventure.scenario.num_players != 1:
        raise InputError(
            f"the solver takes one adventurer, and the scenario has {adventure.scenario.num_players}; "
            "use --set num_players=1"
        )
    if policy is not None:
        refuse_to_overwrite(user_path(policy))
    players = {name: as_agent(agent, "narrative", 0) for name, agent in by_label(listed(agents)).items()}
    solution = solved(adventure, max_states)
    flow = solution.best_flow
    values = [(name, exact_flow(solution, player).value) for name, player in players.items()]
    if policy is not None:
        write_csv(user_path(policy), list(_policy_rows(solution)))
    return {
        "value": solution.value,
        "states": solution.num_states,
        "points_spent": {
            use: float(np.dot(costs[flow.actions], flow.chances)) for use, costs in USES.items()
        },
        "agents": [
            {"agent": name, "value": value, "regret": max(solution.value - value, 0.0)}
            for name, value in values
        ],
    }
