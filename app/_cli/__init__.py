"""The `morpork` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys
import threading
from importlib.metadata import version
from typing import Annotated

import typer

from morpork._cli import (
    advising,
    balancing,
    bench,
    collecting,
    comparing,
    exporting,
    matches,
    narrative,
    playing,
    readability,
    replaying,
    reviewing,
    serving,
    templates,
    tournament,
    training,
)
from morpork._cli.systems import tolerate_any_text

app = typer.Typer(
    help="Environments and AI players for two Discworld games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("train")(training.train)
app.command("eval")(matches.evaluate)
app.command("compare")(comparing.compare)
app.command("balance")(balancing.balance)
app.command("readability")(readability.readability)
app.command("tournament")(tournament.tournament)
app.command("tactics")(tournament.tactics)
app.command("exploit")(matches.exploit)
app.command("collect")(collecting.collect)
app.command("new")(templates.new)
app.command("advise")(advising.advise)
app.command("solve")(narrative.solve)
app.command("study")(narrative.study)
app.command("serve")(serving.serve)
app.command("play")(playing.play)
app.command("replay")(replaying.replay)
app.command("review")(reviewing.review)
app.command("export")(exporting.export)
app.command("bench")(bench.bench)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"morpork {version('morpork')}")
        raise typer.Exit


@app.callback()
def _shared_flags(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def _report_in_thread(failure: threading.ExceptHookArgs) -> None:
    # TensorBoard's writer hands a full disk on to the main thread, which reports it in one line.
    if not issubclass(failure.exc_type, OSError):
        threading.__excepthook__(failure)


def main() -> None:
    threading.excepthook = _report_in_thread
    tolerate_any_text()
    try:
        # On Windows Typer would expand patterns and variables, even in quotes. We expand ~ and patterns.
        app(prog_name="morpork", windows_expand_args=False)
    except Exception as error:
        from morpork import InputError, MorporkError

        if isinstance(error, ModuleNotFoundError) and error.name == "torch":
            sys.exit("morpork: error: this needs PyTorch, which is not installed")
        if not isinstance(error, MorporkError | OSError):
            raise
        print(f"morpork: error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
