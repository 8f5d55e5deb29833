"""A comparison in words, for the terminal and the report."""

from collections.abc import Iterator
from typing import Any

from morpork.evaluation._endings import OUT_OF_SCENES
from morpork.evaluation._narrative.study.objectives import AIMS, MEASURES
from morpork.evaluation._reporting.tables import Grid, Row, table_in_words, versions

Result = dict[str, Any]

TITLES = {
    "overall": "Over all games",
    "personalities": "Win rate by the personality dealt",
    "seats": "Win rate by seat",
    "score": "The score",
    "objectives": "The finale, and survival",
    "deaths": "Deaths",
    "narrativium": "Narrativium in a game",
    "length": "The length of a game",
    "endings": "How games end",
}


def is_share(result: Result, table: str) -> bool:
    return (
        result["figure"] == "win_rate"
        if table == "overall"
        else table not in ("score", "narrativium", "length")
    )


def _change(amount: float, of_share: bool) -> str:
    return f"{100 * amount:+.1f}" if of_share else f"{amount:+.3f}"


def _difference(row: Row, of_share: bool) -> str:
    text = _change(row["difference"], of_share) + " points" * of_share
    if row["ci95_low"] is None:
        return text
    return f"{text} ({_change(row['ci95_low'], of_share)} to {_change(row['ci95_high'], of_share)})"


def _objective(side: Result) -> str:
    return side.get("scenario", {}).get("score", {}).get("objective", "score")


def _aims(result: Result) -> str:
    aims = {letter: _objective(result[letter.lower()]) for letter in "AB"}
    return "".join(
        f" {letter} plays for {AIMS[aim]}, so its mean score is the {MEASURES[aim]}."
        for letter, aim in aims.items()
        if aim != "score"
    )


def setting(result: Result) -> str:
    a, b = result["a"], result["b"]
    who, players = result["agent"] or "Each", [side["runs"][0]["agent"] for side in (a, b)]
    if result["agent"] and players[0] != players[1]:
        who = f"The best player within reach, which is {players[0]} in A and {players[1]} in B,"
    who += f", as {result['personality']}," * bool(result["personality"])
    if result["against"]:
        who += (
            f" plays {'against' if result['figure'] == 'win_rate' else 'with'} {', '.join(result['against'])}"
        )
    else:
        who += " plays against itself" if result["personality"] else " takes every seat"
    counts = " and ".join(dict.fromkeys(str(side["num_players"]) for side in (a, b)))
    each = "run" if len(a["runs"]) + len(b["runs"]) > 2 else "side"
    table = f"under {table_in_words(result)}" if result["vary"] == "agent" else f"({versions(result)})"
    return (
        f"A is {a['name']}, and B is {b['name']}. {who}, at a table of {counts} {table}, "
        f"in {result['games']:,} games a {each} on the deals of seed {result['seed']}. Intervals are 95%."
        + _aims(result)
    )


def _judged(row: Row, subject: str, of_share: bool, rows: int = 1) -> str:
    text = f"B less A is {_difference(row, of_share)} in {subject}"
    if row["ci95_low"] is None:
        return f"{text}, but too few deals differ to tell that from noise."
    if row["ci95_low"] == row["ci95_high"] == 0:
        return f"A and B did not differ in {subject} on any deal."
    if not row["within_noise"]:
        return f"{text}: B's is {'higher' if row['difference'] > 0 else 'lower'}, beyond noise."
    text += ", which is within noise" + f" for the largest of {rows} differences" * (rows > 1) + "."
    if row["games_to_settle"]:
        runs = f"{row['runs_to_settle']:,} runs of " if row["runs_to_settle"] else ""
        enough = f"{runs}{row['games_to_settle']:,} games"
        text += f" If it is really that large, about {enough} a side would settle it."
    return text


def deciding_row(result: Result) -> Row | None:
    """With one agent in every seat the win rate is par, so it is then the personality that moved most."""
    if not result["every_seat"]:
        return result["tables"]["overall"][0]
    rows = (row for row in result["tables"].get("personalities", []) if row["difference"] is not None)
    return max(rows, key=lambda row: (not row["within_noise"], abs(row["difference"])), default=None)


def _truncation(result: Result) -> str:
    for row in result["tables"]["endings"]:
        shares = f"{row['a']:.1%} of A's games and {row['b']:.1%} of B's"
        if row["name"] == OUT_OF_SCENES:
            return f" {shares} ran out of scenes before the adventure's end."
        if row["name"] == "truncated":
            fate = "count for no personality or seat" + ", and overall as shared wins" * (
                not result["every_seat"]
            )
            return f" {shares} stalled and were cut short. They {fate}."
    return ""


def verdict(result: Result) -> str:
    row = deciding_row(result)
    if row is None:
        text = "Too few games ended for any personality's win rate to be compared."
    elif result["every_seat"]:
        rows = len(result["tables"]["personalities"])
        text = f"Of {rows} win rates by personality, {row['name']} moves most. "
        text += _judged(row, "that win rate", of_share=True, rows=rows)
    else:
        text = _judged(row, result["figure"].replace("_", " "), is_share(result, "overall"))
    return text + _truncation(result)


def clear_rows(rows: list[Row]) -> str:
    names = [row["name"] for row in rows if row["within_noise"] is False]
    found = f"Beyond noise: {'; '.join(names)}." if names else "No difference here is beyond noise."
    return found + f" That allows for there being {len(rows)} rows." * (len(rows) > 1)


def _says_nothing(row: Row, of_share: bool) -> bool:
    """It is the same in every game of both sides."""
    is_constant = row["a"] == 0 or (of_share and row["a"] == 1)
    is_constant |= all(row[f"{side}_ci95_low"] == row[f"{side}_ci95_high"] == row[side] for side in "ab")
    return row["a"] == row["b"] and is_constant


def shown_tables(result: Result) -> dict[str, list[Row]]:
    shown = {
        name: [row for row in rows if name == "overall" or not _says_nothing(row, is_share(result, name))]
        for name, rows in result["tables"].items()
    }
    if result["every_seat"]:
        del shown["overall"]
    if not _aims(result):
        shown.pop("score", None)  # the overall figure is that already
    return {name: rows for name, rows in shown.items() if rows}


def grids(result: Result) -> Iterator[Grid]:
    for table, rows in shown_tables(result).items():
        of_share = is_share(result, table)
        lines = [
            [
                row["name"],
                *(
                    "" if row[side] is None else format(row[side], ".1%" if of_share else ".3f")
                    for side in "ab"
                ),
                "" if row["difference"] is None else _difference(row, of_share).replace(" points", ""),
                {True: "within", False: "beyond", None: ""}[row["within_noise"]],
            ]
            for row in rows
        ]
        yield Grid(TITLES[table], ["", "A", "B", "B less A", "Noise"], lines)
