"""`morpork balance`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from morpork._cli import flags
from morpork._cli.output import exit_if_stopped, print_json, print_report_path, printing_aside


def balance(
    tune: Annotated[
        list[str], Option(metavar="KEY=LOW..HIGH", help="A number of the ruleset, and its range. Repeatable.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder for the ruleset and the report.")],
    rules: flags.Rules = None,
    num_players: flags.Players = None,
    agent: flags.Agent = "champion",
    styles: Annotated[
        list[str] | None,
        Option("--style", metavar="AGENT", help="Who else checks. Repeatable. Default: heuristic and eager."),
    ] = None,
    tolerance: Annotated[float, Option(metavar="SHARE", help="How far from par a goal may be.")] = 0.04,
    max_changes: Annotated[int, Option(metavar="N", help="The most numbers to change.")] = 4,
    trials: Annotated[int, Option(metavar="N", help="The most candidates to try.")] = 60,
    games: Annotated[int, Option(metavar="N", help="How many for each candidate.")] = 2000,
    finalists: Annotated[int, Option(metavar="N", help="How many the agent is tuned to.")] = 3,
    decisions: Annotated[int, Option(metavar="N", help="Of tuning, for each finalist. 0: none.")] = 2_000_000,
    check_games: Annotated[
        int, Option(metavar="N", help="How many for each finalist and each check.")
    ] = 8000,
    seed: flags.Seed = 0,
    resume: flags.Resume = False,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Search for the smallest change of the rules that brings every goal to par. Ctrl-C saves and exits."""
    from morpork import evaluation

    with printing_aside():
        result = evaluation.balance(
            tune,
            out,
            rules=rules,
            num_players=num_players,
            agent=agent,
            styles=styles,
            tolerance=tolerance,
            max_changes=max_changes,
            trials=trials,
            games=games,
            finalists=finalists,
            decisions=decisions,
            check_games=check_games,
            seed=seed,
            resume=resume,
            workers=workers,
        )
    if as_json:
        print_json(result)
    elif result["finished"]:
        print(*result["summary"], f"The ruleset is {result['ruleset']}", sep="\n")
        print_report_path(result)
    exit_if_stopped(result)
