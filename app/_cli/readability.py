"""`morpork readability`."""

from typing import Annotated, Any

from typer import Option

from morpork._cli import flags
from morpork._cli.output import interval_cell, print_json, print_table, progress


def readability(
    agent: flags.Agent,
    against: Annotated[
        list[str] | None,
        Option(metavar="AGENT", help="Who takes the other seats. Repeatable. Default: the agent."),
    ] = None,
    num_players: flags.Players = None,
    rules: flags.Rules = None,
    games: Annotated[int, Option(metavar="N", help="How many in which the reader guesses.")] = 2000,
    fit_games: Annotated[int, Option(metavar="N", help="How many others the reader learns from.")] = 4000,
    seed: flags.Seed = 0,
    reader: Annotated[
        list[str] | None,
        Option(metavar="MODULE:NAME", help="A reader of your own, to score beside ours. Repeatable."),
    ] = None,
    workers: flags.Workers = None,
    as_json: flags.AsJson = False,
) -> None:
    """Measure how soon an agent gives its goal away, to a reader that has studied it."""
    from morpork import evaluation
    from morpork.evaluation.internal import table_in_words

    with progress() as show:
        result = evaluation.readability(
            agent,
            against,
            num_players=num_players,
            rules=rules,
            games=games,
            fit_games=fit_games,
            seed=seed,
            reader={path: path for path in reader or ()},
            workers=workers,
            on_progress=show,
        )
    if as_json:
        print_json(result)
        return
    played = f"{result['num_players']} players, {result['games']:,} games of seed {seed}"
    print(f"{agent}, {played}, under {table_in_words(result)}")
    for title, scores in {"Our reader": result, **result["readers"]}.items():
        rows = {"All goals": scores, **scores["by_goal"]}
        print_table(
            [title, "Readability", "95% interval", "Read by turn"], (_row(*each) for each in rows.items())
        )
    if "win_rate" in result:
        interval = interval_cell(result["win_rate_ci95"], ".1%")
        print(f"It won {result['win_rate']:.1%} ({interval}) of those games.")


def _row(name: str, score: dict[str, Any]) -> list[str]:
    figure = "none" if score["readability"] is None else f"{score['readability']:.1%}"
    return [name, figure, interval_cell(score["ci95"], ".1%"), str(score["read_by_turn"] or "never")]
