"""The output that commands share."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from typing import Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_SECONDS_BETWEEN_LINES = 60
_WIDTH_OF_A_FILE = 10_000  # so that each row of a table stays on one line
_INTERRUPTED = 130  # what a shell reports for Ctrl-C


def is_first_rank() -> bool:
    """Under `torchrun`, only the first process reports."""
    return os.environ.get("RANK", "0") == "0"


def exit_if_stopped(run: dict[str, Any], is_kept: bool = True) -> None:
    if not run["finished"]:
        if is_first_rank():
            print(
                "Stopped early." + " Run the same command with --resume to go on." * is_kept, file=sys.stderr
            )
        raise typer.Exit(_INTERRUPTED)


def printing_aside() -> AbstractContextManager[Any]:
    """Keeps what a user's agent or a library prints out of the result."""
    return redirect_stdout(sys.stderr)


@contextmanager
def progress() -> Iterator[Callable[[float], None]]:
    """A bar in a terminal, and at most a line a minute in a log. It also does `printing_aside`."""
    from rich.progress import Progress

    console, noted = Console(stderr=True, quiet=not is_first_rank()), time.monotonic()
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("playing", total=1.0)

    def show(fraction: float) -> None:
        nonlocal noted
        bar.update(task, completed=fraction)
        if bar.disable and time.monotonic() > noted + _SECONDS_BETWEEN_LINES:
            noted = time.monotonic()
            console.print(f"{fraction:.0%} played")

    with printing_aside(), bar:
        yield show


def interval_cell(bounds: Iterable[float] | None, style: str, otherwise: str = "none") -> str:
    return " to ".join(format(bound, style) for bound in bounds or ()) or otherwise


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2))


def print_table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))  # as Text, so that brackets in a name are not read as markup
    Console(width=None if sys.stdout.isatty() else _WIDTH_OF_A_FILE).print(table)


def print_grids(grids: Iterable[tuple[str, list[str], list[list[str]]]]) -> None:
    for caption, headings, rows in grids:
        print(caption)
        print_table(headings, rows)


def print_report_path(result: dict[str, Any]) -> None:
    if result["report"]:
        print(f"The report is {result['report']}")
