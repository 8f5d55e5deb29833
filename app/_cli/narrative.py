"""`morpork solve` and `morpork study`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from morpork._cli import flags
from morpork._cli.output import (
    interval_cell,
    print_json,
    print_report_path,
    print_table,
    printing_aside,
    progress,
)

_MAX_STATES = 2_000_000  # the solver's own default, which would be slow to import

Scenario = Annotated[str, typer.Argument(help=flags.SCENARIO_HELP)]
Agents = Annotated[
    list[str] | None,
    typer.Option("--agent", metavar="AGENT", help=f"A player to compare. {flags.AGENT_HELP} Repeatable."),
]
MaxStates = Annotated[int, typer.Option(metavar="N", help="The most states to solve.")]


def _shortfall(row: dict[str, Any]) -> list[str]:
    interval = interval_cell(row["regret_ci95"], ".3f", "exact")
    return [row["agent"], f"{row['value']:.6f}", f"{row['regret']:.6f}", interval]


def solve(
    scenario: Scenario,
    settings: flags.Settings = None,
    agents: Agents = None,
    policy: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new CSV file for the best policy.")
    ] = None,
    max_states: MaxStates = _MAX_STATES,
    games: Annotated[int, typer.Option(metavar="N", help="How many for an agent with no exact score.")] = 200,
    seed: flags.Seed = 0,
    as_json: flags.AsJson = False,
) -> None:
    """Solve a narrative scenario exactly."""
    from morpork import evaluation
    from morpork.common import parse_settings

    with printing_aside():
        result = evaluation.solve(
            scenario,
            settings=parse_settings(settings or []),
            agents=agents,
            policy=policy,
            games=games,
            seed=seed,
            max_states=max_states,
        )
    if as_json:
        print_json(result)
        return
    names = {"score": "expected score", "finale": "chance of the finale", "survival": "share of survivors"}
    own = result["objective"]
    print(f"The best {names[own]} is {result['value']:.10f}, exactly, over {result['states']:,} states.")
    others = (f"its {names[each]} is {value:.4f}" for each, value in result["earned"].items() if each != own)
    print(f"In that play, {' and '.join(others)}.")
    if result["fails_on_purpose"]:
        print(result["fails_on_purpose"])
    spent = ", ".join(f"{use} {points:.2f}" for use, points in result["points_spent"].items())
    print(f"Points that the best policy spends in a game: {spent}.")
    if result["agents"]:
        print_table(("Agent", "Score", "Regret", "Its 95% interval"), map(_shortfall, result["agents"]))


def _parse_sweep(text: str) -> tuple[str, list[Any]]:
    from morpork.common import InputError, parse_settings, quoted

    key, equals, listed = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"a sweep is written key=a,b,c, not {quoted(text)}")
    values = parse_settings([f"values=[{listed}]"])["values"]
    if isinstance(values, str):  # not TOML, so some are bare words
        values = [parse_settings([f"value={word}"])["value"] for word in listed.split(",")]
    return key.strip(), values


def study(
    scenario: Scenario,
    out: Annotated[Path, typer.Option(metavar="DIR", help=flags.REPORT_HELP)],
    settings: flags.Settings = None,
    agents: Agents = None,
    sweep: Annotated[
        list[str] | None, typer.Option(metavar="KEY=A,B,C", help="Scenario values to compare. Repeatable.")
    ] = None,
    games: Annotated[
        int, typer.Option(metavar="N", help="How many for each figure that cannot be exact.")
    ] = 4000,
    search_games: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many of them search plays, or 0. Default: by their length."),
    ] = None,
    seed: flags.Seed = 0,
    max_states: MaxStates = _MAX_STATES,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Report on when to spend narrativium in a scenario, and on what."""
    from morpork import evaluation
    from morpork.common import parse_settings

    with progress() as show:
        result = evaluation.study(
            scenario,
            out,
            settings=parse_settings(settings or []),
            agents=agents,
            sweep=[_parse_sweep(each) for each in sweep] if sweep else None,
            search_games=search_games,
            games=games,
            seed=seed,
            max_states=max_states,
            workers=workers,
            on_progress=show,
        )
    if as_json:
        print_json(result)
        return

    def precision(row: dict[str, Any]) -> str:
        return f"{row['ci95_low']:.2f} to {row['ci95_high']:.2f}" if row["games"] else "exact"

    print_table(
        ("Strategy", "Score", "95% interval", "Regret"),
        (
            (row["strategy"], f"{row['score']:.2f}", precision(row), f"{row['regret']:.2f}")
            for row in result["tables"]["strategies"]
        ),
    )
    print_report_path(result)
