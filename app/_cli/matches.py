"""`morpork eval` and `morpork exploit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from morpork._cli import flags
from morpork._cli.output import (
    exit_if_stopped,
    is_first_rank,
    print_json,
    print_table,
    printing_aside,
    progress,
)


def evaluate(
    agent: flags.Agent,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="Who takes the other seats. Repeatable. Default: heuristic; in a party, the agent.",
        ),
    ] = None,
    game: flags.MeasuredGame = None,
    num_players: flags.Players = None,
    scenario: flags.Scenario = None,
    rules: flags.Rules = None,
    personality: flags.Personality = None,
    games: Annotated[
        int, typer.Option(metavar="N", help="How many. Each deal is played once from each seat.")
    ] = 1000,
    seed: flags.Seed = 0,
    records: flags.Records = None,
    per_game: Annotated[
        bool, typer.Option("--per-game", help="With --json, add how each game went.")
    ] = False,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Measure an agent against others, with 95% intervals."""
    from morpork import evaluation
    from morpork.common import has_several_ranks

    with progress() as show:
        result = evaluation.evaluate(
            agent,
            against,
            game,
            num_players,
            games,
            seed,
            scenario=scenario,
            rules=rules,
            personality=personality,
            records=records,
            per_game=per_game,
            distributed=has_several_ranks(),
            workers=workers,
            on_progress=show,
        )
    if is_first_rank():
        (print_json if as_json else _print_result)(result)


def exploit(
    agent: Annotated[str | None, typer.Argument(help=flags.AGENT_HELP)] = None,
    agent_flag: flags.AgentFlag = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new or empty folder in which to keep the learner.")
    ] = None,
    resume: flags.Resume = False,
    init: flags.Init = None,
    minutes: Annotated[float, typer.Option(metavar="N", help="How long the learner trains.")] = 30,
    num_players: flags.Players = None,
    rules: flags.Rules = None,
    games: Annotated[
        int, typer.Option(metavar="N", help="How many are played after training, on new deals.")
    ] = 4000,
    seed: flags.Seed = 0,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Train a learner against frozen copies of a board-game agent, and report its gain over par."""
    from morpork import evaluation

    with printing_aside():
        result = evaluation.exploit(
            flags.one_agent(agent, agent_flag),
            out,
            minutes=minutes,
            init=init,
            rules=rules,
            num_players=num_players,
            games=games,
            seed=seed,
            resume=resume,
            workers=workers,
        )
    if is_first_rank():
        (print_json if as_json else _print_gain)(result)
    exit_if_stopped(result, is_kept=out is not None)


def _print_gain(result: dict[str, Any]) -> None:
    _print_result(result)
    low, high = (100 * bound for bound in result["gain_ci95"])
    print(
        f"After {result['decisions']:,} decisions it gains {100 * result['gain']:+.1f} points over par "
        f"({low:+.1f} to {high:+.1f}). That is only a lower bound: another learner may gain more."
    )


def _print_result(result: dict[str, Any]) -> None:
    from morpork.evaluation.internal import seat_name, table_in_words

    figure, style = ("win_rate", ".1%") if "win_rate" in result else ("mean_score", ".3f")

    def row(name: str, summary: dict[str, Any]) -> list[str]:
        interval = " to ".join(format(bound, style) for bound in summary["ci95"] or ()) or "none"
        return [name, f"{summary['games']:,}", format(summary[figure], style), interval]

    rows = [row("All games", result)]
    seats = {seat_name(seat): summary for seat, summary in enumerate(result["by_seat"].values())}
    for groups, wording in (
        (result.get("by_personality", {}), "As {}"),
        (result["by_ending"], "Ended by {}"),
        (seats, "{}"),
    ):
        if len(groups) > 1 or "truncated" in groups:
            rows += [[], *(row(wording.format(name), summary) for name, summary in groups.items())]
    others = f" {'against' if 'par' in result else 'with'} {', '.join(result['against'])}"
    table = f"{others}, {result['num_players']} players" if result["num_players"] > 1 else " alone"
    par = f" (par is {result['par']:.1%})" if "par" in result else ""
    role = f" as {result['personality']}" * bool(result["personality"])
    print(f"{result['agent']}{role}{table}{par}, seed {result['seed']}, under {table_in_words(result)}")
    print_table(["", "Games", figure.replace("_", " ").capitalize(), "95% interval"], rows)
