"""`morpork tournament` and `morpork tactics`."""

from typing import Annotated

import typer

from morpork._cli import flags
from morpork._cli.output import (
    interval_cell,
    print_grids,
    print_json,
    print_report_path,
    print_table,
    progress,
)


def tournament(
    agents: Annotated[
        list[str] | None,
        typer.Option(
            "--agent",
            metavar="AGENT",
            help=f"{flags.AGENT_HELP} Repeatable. Default: random, eager, heuristic and the levels.",
        ),
    ] = None,
    out: flags.ReportFolder = None,
    num_players: Annotated[
        list[int] | None,
        typer.Option(
            "--players", metavar="N", help="How many seats. Repeatable. Default: as trained, or 2, 3 and 4."
        ),
    ] = None,
    rules: flags.Rules = None,
    games: Annotated[
        int, typer.Option(metavar="N", help="How many in a match. Each deal is played once from each seat.")
    ] = 1200,
    slow_games: Annotated[
        int, typer.Option(metavar="N", help="How many in a match with a search, or an agent with only act.")
    ] = 48,
    positions: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many in which to try each card and area. Default: games / 4."),
    ] = None,
    seed: flags.Seed = 0,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Rate agents of the board game, and report on personalities, seats, endings and beliefs."""
    from morpork import evaluation
    from morpork.evaluation.internal import summary

    with progress() as show:
        result = evaluation.tournament(
            agents,
            out,
            num_players=num_players,
            rules=rules,
            games=games,
            slow_games=slow_games,
            positions=positions,
            seed=seed,
            workers=workers,
            on_progress=show,
        )
    if as_json:
        print_json(result)
        return
    print_grids(summary.grids(result))
    for line in summary.closing_lines(result):
        print(line)
    print_report_path(result)


def tactics(
    agent: flags.Agent,
    source: Annotated[
        str, typer.Option(metavar="AGENT", help="The agent whose self-play gives the positions.")
    ] = "heuristic",
    num_players: flags.Players = None,
    rules: flags.Rules = None,
    personality: flags.Personality = None,
    positions: Annotated[int, typer.Option(metavar="N", help="How many of each kind.")] = 200,
    seed: flags.Seed = 0,
    as_json: flags.AsJson = False,
) -> None:
    """Test whether an agent reaches its goal, and breaks the next player's, when one card allows that."""
    from morpork import evaluation
    from morpork.evaluation.internal import table_in_words

    with progress() as show:
        result = evaluation.tactics(
            agent,
            source=source,
            num_players=num_players,
            rules=rules,
            personality=personality,
            positions=positions,
            seed=seed,
            on_progress=show,
        )
    if as_json:
        print_json(result)
        return
    role = f" as {result['personality']}" * bool(result["personality"])
    played = f"{result['num_players']}-player self-play of {source}, seed {seed}"
    print(f"{agent}{role} in positions from {played}, under {table_in_words(result)}")
    print_table(
        ["", "Positions", "Solved", "95% interval"],
        (
            [name, f"{row['positions']:,}", f"{row['rate']:.1%}", interval_cell(row["ci95"], ".1%")]
            for task in ("reach", "block")
            for name, row in {
                task.capitalize(): result[task],
                **{f"  {goal}": row for goal, row in result[task]["by_goal"].items()},
            }.items()
        ),
    )
