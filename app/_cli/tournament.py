"""`morpork tournament` and `morpork tactics`."""

from pathlib import Path
from typing import Annotated

import typer

from morpork._cli.common import AGENT_HELP, AsJson, print_json, print_table, progress


def tournament(
    agents: Annotated[
        list[str] | None,
        typer.Option(
            "--agent", help=f"{AGENT_HELP} Repeatable. Default: random, eager, heuristic and the levels."
        ),
    ] = None,
    players: Annotated[list[int] | None, typer.Option(help="Repeatable. Default: 2, 3 and 4.")] = None,
    games: Annotated[int, typer.Option(help="In each match. Each deal is played from each seat.")] = 1200,
    slow_games: Annotated[int, typer.Option(help="In each match of an agent that has no act_batch.")] = 48,
    seed: int = 0,
    out: Annotated[Path | None, typer.Option(help="A new or empty folder for the report.")] = None,
    as_json: AsJson = False,
) -> None:
    """Rate agents of the board game, and report on personalities, seats, endings and beliefs."""
    from morpork import evaluation
    from morpork.evaluation._tournament import summary

    with progress(in_logs=True) as show:
        result = evaluation.tournament(
            agents, out, num_players=players, games=games, slow_games=slow_games, seed=seed, on_progress=show
        )
    if as_json:
        print_json(result)
        return
    for caption, headings, rows in summary.grids(result):
        print(caption)
        print_table(headings, rows)
    for line in summary.belief_lines(result):
        print(line)
    if result["report"]:
        print(f"The report is {result['report']}")


def tactics(
    agent: Annotated[str, typer.Option(help=AGENT_HELP)],
    positions: Annotated[int, typer.Option(help="Of each kind.")] = 200,
    source: Annotated[str, typer.Option(help="The agent whose self-play gives the positions.")] = "heuristic",
    players: int = 4,
    seed: int = 0,
    as_json: AsJson = False,
) -> None:
    """Test whether an agent reaches its goal, and breaks the next player's, when one card allows that."""
    from morpork import evaluation

    with progress(in_logs=True) as show:
        result = evaluation.tactics(
            agent, positions, seed, source=source, num_players=players, on_progress=show
        )
    if as_json:
        print_json(result)
        return
    print(f"{agent} in positions from {players}-player self-play of {source}, seed {seed}")
    print_table(
        ["", "Positions", "Solved", "95% interval"],
        (
            [name, f"{row['positions']:,}", f"{row['rate']:.1%}", "{:.1%} to {:.1%}".format(*row["ci95"])]
            for task in ("reach", "block")
            for name, row in {
                task.capitalize(): result[task],
                **{f"  {goal}": row for goal, row in result[task]["by_goal"].items()},
            }.items()
        ),
    )
