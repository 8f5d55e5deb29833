"""The flags and the output that commands share."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

AGENT_HELP = "A built-in name, a run folder, or package.module:Class."
_SECONDS_BETWEEN_LINES = 60
_INTERRUPTED = 130  # what a shell reports for Ctrl-C

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the folder's last checkpoint.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Replace a value of the file. Repeatable."),
]


def is_first_rank() -> bool:
    """Under `torchrun`, only the first process reports."""
    return os.environ.get("RANK", "0") == "0"


def exit_if_stopped(run: dict[str, Any]) -> None:
    if not run["finished"]:
        if is_first_rank():
            print("Stopped early. Run the same command with --resume to go on.", file=sys.stderr)
        raise typer.Exit(_INTERRUPTED)


@contextmanager
def progress(in_logs: bool) -> Iterator[Callable[[float], None]]:
    """A bar in a terminal, and if asked a line a minute in a log. What agents print stays out of results."""
    from rich.progress import Progress

    console, noted = Console(stderr=True), time.monotonic()
    bar = Progress(console=console, transient=True, disable=not (console.is_terminal and is_first_rank()))
    task = bar.add_task("playing", total=1.0)

    def show(fraction: float) -> None:
        nonlocal noted
        bar.update(task, completed=fraction)
        if in_logs and bar.disable and time.monotonic() > noted + _SECONDS_BETWEEN_LINES:
            noted = time.monotonic()
            console.print(f"{fraction:.0%} played")

    with redirect_stdout(sys.stderr), bar:
        yield show


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2))


def print_table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="right" if place else "left")
    for row in rows:
        table.add_row(*map(Text, row))  # as Text, so that brackets in a name are not read as markup
    Console().print(table)
