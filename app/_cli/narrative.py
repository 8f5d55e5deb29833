"""`morpork solve` and `morpork study`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from morpork._cli.common import AsJson, Settings, print_json, print_table

Scenario = Annotated[
    str, typer.Argument(help="A shipped scenario's name, or a TOML file.", show_default=False)
]
Agents = Annotated[
    list[str] | None,
    typer.Option(
        "--agent", help="A player to compare: a name, a run folder or package.module:Class. Repeatable."
    ),
]
MaxStates = Annotated[int | None, typer.Option(help="The most states to solve. By default 2,000,000.")]


def _limit(max_states: int | None) -> dict[str, Any]:
    return {} if max_states is None else {"max_states": max_states}


def solve(
    scenario: Scenario,
    settings: Settings = None,
    agents: Agents = None,
    policy: Annotated[Path | None, typer.Option(help="Write the best policy to this CSV file.")] = None,
    max_states: MaxStates = None,
    as_json: AsJson = False,
) -> None:
    """Solve a narrative scenario exactly, for one adventurer."""
    from morpork import evaluation
    from morpork.envs._core.inputs import parse_settings

    with redirect_stdout(sys.stderr):  # what a user's agent prints must not get into the report
        result = evaluation.solve(
            scenario, parse_settings(settings or []), agents=agents or [], policy=policy, **_limit(max_states)
        )
    if as_json:
        print_json(result)
        return
    print(f"The best expected score is {result['value']:.10f}, exactly, over {result['states']:,} states.")
    spent = ", ".join(f"{use} {points:.2f}" for use, points in result["points_spent"].items())
    print(f"Points that the best policy spends in a game: {spent}.")
    if result["agents"]:
        print_table(
            ("agent", "exact score", "regret"),
            ((row["agent"], f"{row['value']:.6f}", f"{row['regret']:.6f}") for row in result["agents"]),
        )


def _parse_sweep(text: str) -> tuple[str, list[Any]]:
    from morpork.envs._core.inputs import InputError, parse_settings, quoted

    key, equals, listed = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"a sweep is written key=a,b,c, not {quoted(text)}")
    values = parse_settings([f"values=[{listed}]"])["values"]
    if isinstance(values, str):  # not TOML, so some are bare words
        values = [parse_settings([f"value={word}"])["value"] for word in listed.split(",")]
    return key.strip(), values


def study(
    scenario: Scenario,
    out: Annotated[Path, typer.Option(help="A new or empty folder for the report.", show_default=False)],
    settings: Settings = None,
    agents: Agents = None,
    sweep: Annotated[
        str | None, typer.Option(metavar="KEY=A,B,C", help="Scenario values to compare.")
    ] = None,
    games: Annotated[int, typer.Option(help="For each figure that cannot be exact.")] = 4000,
    seed: Annotated[int, typer.Option(help="Of the deals.")] = 0,
    max_states: MaxStates = None,
    as_json: AsJson = False,
) -> None:
    """Report on when to spend narrativium in a scenario, and on what."""
    from morpork import evaluation
    from morpork.envs._core.inputs import parse_settings

    with redirect_stdout(sys.stderr):  # what a user's agent prints must not get into the report
        result = evaluation.study(
            scenario,
            out,
            parse_settings(settings or []),
            agents=agents or [],
            sweep=None if sweep is None else _parse_sweep(sweep),
            games=games,
            seed=seed,
            progress=True,
            **_limit(max_states),
        )
    if as_json:
        print_json(result)
        return

    def precision(row: dict[str, Any]) -> str:
        return f"{row['ci95_low']:.2f} to {row['ci95_high']:.2f}" if row["games"] else "exact"

    print_table(
        ("strategy", "score", "95% interval", "regret"),
        (
            (row["strategy"], f"{row['score']:.2f}", precision(row), f"{row['regret']:.2f}")
            for row in result["tables"]["strategies"]
        ),
    )
    print(f"The report is {result['report']}")
