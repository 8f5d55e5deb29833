"""`morpork compare`."""

from typing import Annotated

import typer

from morpork._cli import flags
from morpork._cli.output import print_grids, print_json, print_report_path, progress


def compare(
    a: Annotated[
        str | None,
        typer.Argument(help="An agent, a ruleset or a scenario. Several runs: runs/a1,runs/a2 or 'runs/a*'."),
    ] = None,
    b: Annotated[
        str | None, typer.Argument(help="Another of the same kind. The difference is B less A.")
    ] = None,
    vary: Annotated[
        str, typer.Option(metavar="WHAT", help="What A and B are: agent, rules or scenario.")
    ] = "agent",
    agent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="Who plays under both rulesets or scenarios. Default: heuristic, or for each scenario "
            "the best player within reach. If agents are compared, "
            "give it twice in place of A and B.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="Who takes the other seats. Repeatable. Default: heuristic if agents of the board game are "
            "compared, and otherwise the agent.",
        ),
    ] = None,
    game: flags.MeasuredGame = None,
    num_players: flags.Players = None,
    scenario: flags.Scenario = None,
    rules: flags.Rules = None,
    personality: flags.Personality = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Replace a value of B's file. Repeatable."),
    ] = None,
    games: Annotated[int, typer.Option(metavar="N", help="How many for each side, or each run.")] = 1000,
    seed: flags.Seed = 0,
    records: flags.Records = None,
    out: flags.ReportFolder = None,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Play two agents, rulesets or scenarios on the same deals, and say whether they differ."""
    from morpork import evaluation
    from morpork.common import parse_settings
    from morpork.evaluation.internal import comparison_wording as wording

    if a is None and agent and vary.strip().casefold() == "agent":
        sides, agent = agent, None
    else:
        sides = [side for side in (a, b) if side is not None]
    if len(sides) != 2:
        raise typer.BadParameter(f"name two things to compare, not {len(sides)}")
    with progress() as show:
        result = evaluation.compare(
            sides[0],
            sides[1],
            vary,
            agent=agent,
            against=against,
            game=game,
            num_players=num_players,
            scenario=scenario,
            rules=rules,
            personality=personality,
            settings=parse_settings(settings or []),
            games=games,
            seed=seed,
            records=records,
            out=out,
            workers=workers,
            on_progress=show,
        )
    if as_json:
        print_json(result)
        return
    print(wording.setting(result), end="\n\n")
    print_grids(wording.grids(result))
    print(result["verdict"])
    print_report_path(result)
