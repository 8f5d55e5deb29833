"""`morpork review`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from morpork._cli import flags
from morpork._cli.output import print_json, print_table, printing_aside


def review(
    record: Annotated[Path, typer.Argument(help="A board game that play, serve or eval wrote.")],
    seat: Annotated[
        int | None,
        typer.Option(metavar="N", help="Whose decisions. Default: the first seat that a person played."),
    ] = None,
    worlds: Annotated[
        int, typer.Option(metavar="N", help="In how many sampled worlds each move is tried.")
    ] = 16,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes those worlds.")] = 0,
    as_json: flags.AsJson = False,
) -> None:
    """Find where a seat lost its chance to win."""
    from morpork import evaluation
    from morpork.envs.internal import player

    with printing_aside():
        reviewed = evaluation.review(record, seat=seat, worlds=worlds, seed=seed)
    if as_json:
        print_json(reviewed)
        return
    decisions = reviewed["decisions"]
    mistakes = sorted((each for each in decisions if each["is_mistake"]), key=lambda each: -each["loss"])
    print(f"{player(reviewed['seat'])}: {len(decisions)} decisions, {len(mistakes)} of them mistakes.")
    if mistakes:
        print("\nThe mistakes, costliest first:")
        print_table(_HEADINGS, map(_row, mistakes))
    print("\nEvery decision. A loss in brackets is within noise:")
    print_table(_HEADINGS, map(_row, decisions))


_HEADINGS = ["Turn", "Chosen", "Best", "Chance", "Lost"]


def _row(decision: dict[str, Any]) -> list[str]:
    from morpork.envs.internal import with_players

    chosen, best = (with_players(decision[key]["name"]) for key in ("chosen", "best"))
    loss = f"{decision['loss']:.1%}" if decision["is_mistake"] else f"({decision['loss']:.1%})"
    return [
        str(decision["turn"]),
        chosen,
        best * (best != chosen),
        f"{decision['chance']:.0%}",
        loss * (best != chosen),
    ]
