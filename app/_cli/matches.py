"""`morpork eval` and `morpork exploit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from morpork._cli import flags
from morpork._cli.output import (
    exit_if_stopped,
    interval_cell,
    is_first_rank,
    print_json,
    print_report_path,
    print_table,
    printing_aside,
    progress,
)

_FIXED_BY_A_SUITE = ("against", "game", "num_players", "scenario", "rules", "personality", "games", "seed")


def evaluate(
    context: typer.Context,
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
    personality: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Always deal the agent this one, or any. Repeat it for the seats on its left. "
            "Default: as trained.",
        ),
    ] = None,
    games: Annotated[
        int, typer.Option(metavar="N", help="How many. Each deal is played once from each seat.")
    ] = 1000,
    seed: flags.Seed = 0,
    suite: Annotated[
        str | None, typer.Option(metavar="NAME", help="Play the fixed matches of this suite instead: v1.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new or empty folder for the suite's report.")
    ] = None,
    illegal: Annotated[
        str, typer.Option(metavar="MODE", help="raise, or random to count an illegal answer and play on.")
    ] = "raise",
    records: flags.Records = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the games in --records.")] = False,
    per_game: Annotated[
        bool, typer.Option("--per-game", help="With --json, add how each game went.")
    ] = False,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Measure an agent against others, with 95% intervals."""
    from morpork import evaluation
    from morpork.common import has_several_ranks

    shared: dict[str, Any] = {"illegal": illegal, "records": records, "resume": resume, "workers": workers}
    if suite is not None:
        _refuse_with_a_suite(context)
        with progress() as show:
            result = evaluation.suite(agent, out, name=suite, on_progress=show, **shared)
        (print_json if as_json else _print_suite)(result)
        return
    if out is not None:
        raise typer.BadParameter("--out is for the report of a --suite")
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
            per_game=per_game,
            distributed=has_several_ranks(),
            on_progress=show,
            **shared,
        )
    if is_first_rank():
        (print_json if as_json else _print_result)(result)


def _refuse_with_a_suite(context: typer.Context) -> None:
    for flag in context.command.params:
        source = context.get_parameter_source(flag.name or "")
        if flag.name in (*_FIXED_BY_A_SUITE, "per_game") and source and source.name != "DEFAULT":
            raise typer.BadParameter(f"leave out {flag.opts[0]}, since a suite is fixed")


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


def _row(name: str, summary: dict[str, Any]) -> list[str]:
    figure, style = ("win_rate", ".1%") if "win_rate" in summary else ("mean_score", ".3f")
    return [
        name,
        f"{summary['games']:,}",
        format(summary[figure], style),
        interval_cell(summary["ci95"], style),
    ]


def _print_suite(result: dict[str, Any]) -> None:
    from morpork.evaluation.internal import suite_headlines, table_in_words

    print(f"{result['agent']} in the suite {result['suite']}, under {table_in_words(result)}")
    rows = [_row(f"{each['against']}, {each['num_players']} players", each) for each in result["matches"]]
    print_table(["Against", "Games", "Win rate", "95% interval"], rows)
    print(*suite_headlines(result), sep="\n")
    print_report_path(result)


def _print_result(result: dict[str, Any]) -> None:
    from morpork.evaluation.internal import illegal_answers_in_words, seat_name, table_in_words

    rows = [_row("All games", result)]
    seats = {seat_name(seat): summary for seat, summary in enumerate(result["by_seat"].values())}
    for groups, wording in (
        (result.get("by_personality", {}), "As {}"),
        (result["by_ending"], "Ended by {}"),
        (seats, "{}"),
    ):
        if len(groups) > 1 or groups.keys() & {"truncated", "out of scenes"}:
            rows += [[], *(_row(wording.format(name), summary) for name, summary in groups.items())]
    others = f" {'against' if 'par' in result else 'with'} {', '.join(result['against'])}"
    table = f"{others}, {result['num_players']} players" if result["num_players"] > 1 else " alone"
    par = f" (par is {result['par']:.1%})" if "par" in result else ""
    role = f" as {result['personality']}" * bool(result["personality"])
    if rivals := result.get("personalities", [])[1:]:
        par += f", with {' and then '.join(name or 'any' for name in rivals)} on its left"
    print(f"{result['agent']}{role}{table}{par}, seed {result['seed']}, under {table_in_words(result)}")
    print_table(["", "Games", "Win rate" if "win_rate" in result else "Mean score", "95% interval"], rows)
    for line in illegal_answers_in_words(result):
        print(line)
