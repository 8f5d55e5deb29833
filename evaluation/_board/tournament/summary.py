"""The ladder and the personalities in short, for the terminal and as Markdown."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from morpork.evaluation._board.beliefs import SCORED_TURN
from morpork.evaluation._board.tournament.ratings import ANCHOR_RATING
from morpork.evaluation._reporting.tables import Grid, Row, groups, percent, table_in_words


def featured(result: dict[str, Any], table: str) -> list[Row]:
    return [row for row in result["tables"][table] if row["agent"] == result["featured"]]


def grids(result: dict[str, Any]) -> Iterator[Grid]:
    counts = result["num_players"]

    def grid(caption: str, rows: list[Row], key: str, cell: Callable[[Row], str]) -> Grid:
        lines = [
            [name, *(" ".join(cell(row) for row in group if row["players"] == count) for count in counts)]
            for name, group in groups(rows, key).items()
        ]
        return Grid(caption, [key.capitalize(), *(f"{count} players" for count in counts)], lines)

    def rating(row: Row) -> str:
        interval = f" ({row['ci95_low']:.0f} to {row['ci95_high']:.0f})"
        return f"{row['rating']:.0f}" + interval * (row["agent"] != result["anchor"])

    slow = f", or {result['slow_games']:,} with {' or '.join(result['slow_agents'])}"
    yield grid(
        f"Ratings with 95% intervals, where {result['anchor']} is {ANCHOR_RATING}. Seed {result['seed']}; "
        f"a match has {result['games']:,} games{slow * bool(result['slow_agents'])}, "
        f"under {table_in_words(result)}.",
        result["tables"]["ladder"],
        "agent",
        rating,
    )
    yield grid(
        f"Win rate by the personality dealt when {result['featured']} takes every seat, with 95% intervals.",
        sorted(featured(result, "personalities"), key=lambda row: (-row["players"], -row["win_rate"])),
        "personality",
        percent,
    )


def closing_lines(result: dict[str, Any]) -> Iterator[str]:
    for row in result["tables"]["endings"]:
        if row["ending"] == "truncated":
            yield (
                f"In {row['players']}-player self-play of {row['agent']}, {row['share']:.1%} of games "
                "stalled and were cut short. The ratings count such a game as a shared win."
            )
    for row in featured(result, "belief"):
        yield (
            f"In {row['players']}-player self-play of {row['agent']}, after a player's turn {SCORED_TURN}, "
            f"the belief's log loss is {row['log_loss']:.3f} and counting's {row['counting_log_loss']:.3f}: "
            f"a reduction of {percent(row, 'reduction')}, over {row['samples']:,} guesses."
        )


def _plain(text: str) -> str:
    """An agent's name could otherwise be read as a tag, a link or the end of a cell."""
    return re.sub(r"[\\`*_<>\[\]|&~$]", r"\\\g<0>", text)


def markdown(result: dict[str, Any]) -> str:
    blocks = []
    for caption, headings, rows in grids(result):
        lines = ["| " + " | ".join(map(_plain, cells)) + " |" for cells in (headings, *rows)]
        lines.insert(1, "|---" * len(headings) + "|")
        blocks += [_plain(caption), "\n".join(lines)]
    return "\n\n".join(blocks) + "\n"
