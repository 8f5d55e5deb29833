"""`morpork tournament` and `morpork tactics`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from morpork._cli.common import AsJson, print_json, print_table

_AGENT_HELP = "A built-in name, a run folder, or package.module:Class."
_SECONDS_BETWEEN_LINES = 60


@contextmanager
def _progress() -> Iterator[Callable[[float], None]]:
    """A bar in a terminal, and a line now and then in a log. What an agent prints stays out of the result."""
    from rich.console import Console
    from rich.progress import Progress

    console, noted = Console(stderr=True), time.monotonic()
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("playing", total=1.0)

    def show(fraction: float) -> None:
        nonlocal noted
        bar.update(task, completed=fraction)
        if bar.disable and time.monotonic() > noted + _SECONDS_BETWEEN_LINES:
            noted = time.monotonic()
            console.print(f"{fraction:.0%} played")

    with redirect_stdout(sys.stderr), bar:
        yield show


def tournament(
    agents: Annotated[
        list[str] | None,
        typer.Option(
            "--agent", help=f"{_AGENT_HELP} Repeatable. Default: random, eager, heuristic and the levels."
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

    with _progress() as show:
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
    agent: Annotated[str, typer.Option(help=_AGENT_HELP)],
    positions: Annotated[int, typer.Option(help="Of each kind.")] = 200,
    source: Annotated[str, typer.Option(help="The agent whose self-play gives the positions.")] = "heuristic",
    players: int = 4,
    seed: int = 0,
    as_json: AsJson = False,
) -> None:
    """Test whether an agent reaches its goal, and breaks the next player's, when one card allows that."""
    from morpork import evaluation

    with _progress() as show:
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
