"""The suite's result in sentences, for the terminal and the report."""

from collections.abc import Iterator
from typing import Any

from morpork.envs.internal.board_game import CHRYSOPRASE, DRAGON_KING, VETINARI, VIMES
from morpork.evaluation._board.goals import GOAL_NAMES, POOLED_LORDS
from morpork.evaluation._board.suite.tables import HABITS
from morpork.evaluation._reporting.tables import Row, groups

_AIMS = {  # the measure that each goal is about
    GOAL_NAMES[VETINARI]: "occupied",
    POOLED_LORDS: "controlled",
    GOAL_NAMES[DRAGON_KING]: "trouble",
    GOAL_NAMES[CHRYSOPRASE]: "worth",
    GOAL_NAMES[VIMES]: "deck",
}


def _with_interval(figure: dict[str, Any]) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(figure["win_rate"], *figure["ci95"])


def illegal_answers_in_words(result: dict[str, Any]) -> Iterator[str]:
    """Of any match, if it counted them."""
    if "illegal_answers" in result:
        others = f", as were {count:,} of the others'" if (count := result["others_illegal_answers"]) else ""
        yield (
            f"{result['illegal_answers']:,} of its {result['decisions']:,} answers were illegal, and were "
            f"replaced by random moves{others}."
        )


def headlines(result: dict[str, Any]) -> Iterator[str]:
    yield (
        f"Suite {result['suite']}: {result['agent']} wins {_with_interval(result)} of {result['games']:,} "
        f"games. Par is {result['par']:.1%}."
    )
    yield from illegal_answers_in_words(result)
    if "champion" not in result:
        return
    points, interval = 100 * result["difference"]["win_rate"], result["difference"]["ci95"]
    bounds = " ({:+.1f} to {:+.1f})".format(*(100 * each for each in interval)) if interval else ""
    yield (
        f"On the same deals the champion wins {_with_interval(result['champion'])}, so the difference is "
        f"{points:+.1f} points{bounds}."
    )
    behind = [
        row for row in result["tables"]["personalities"] if not row["within_noise"] and row["difference"] < 0
    ]
    for row in sorted(behind, key=lambda row: row["difference"]):
        yield " ".join(_why_behind(row, result["tables"]))
    if not behind:
        yield "With no personality is it behind the champion by more than noise."


def _why_behind(row: Row, tables: dict[str, list[Row]]) -> Iterator[str]:
    def rows_of(table: str) -> list[Row]:
        return groups(tables[table], "goal").get(row["goal"], [])

    goal = row["goal"].replace("The three", "one of the three")
    yield f"As {goal} it wins {row['agent']:.0%} (the champion: {row['champion']:.0%})."
    if stops := rows_of("stops"):
        met, stopped = (f"{each['agent']:.0%} ({each['champion']:.0%})" for each in stops)
        yield f"It meets its goal in {met} of the games, and is stopped in {stopped}."
    for each in rows_of("turns"):
        if each["change_in"] == HABITS[_AIMS[row["goal"]]] and each["difference"] is not None:
            change = f"{each['agent']:+.2f} ({each['champion']:+.2f})"
            yield f"Its average turn changes the {each['change_in']} by {change}."
