"""Tidy tables, and writing them as CSV."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from morpork.common import write_atomically

Row = dict[str, Any]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Finding:
    """A section of the report. `name` is that of its CSV file and of its plot."""

    name: str
    title: str
    explanation: str
    rows: list[Row]


def findings_of(
    sections: Mapping[str, tuple[Any, ...]], result: Mapping[str, Any], **more: Any
) -> list[Finding]:
    """For each of the result's tables that has rows.

    A section begins with its title and its explanation, a template of the result's keys and of `more`.
    """
    return [
        Finding(name, title, explanation.format(**result, **more), rows)
        for name, (title, explanation, *_) in sections.items()
        if (rows := result["tables"][name])
    ]


class Grid(NamedTuple):
    """A table in short, as text to print."""

    caption: str
    headings: list[str]
    rows: list[list[str]]


def seat_name(seat: int) -> str:
    """In every table. Seat 0 starts."""
    return f"Seat {seat}"


def versions(played: Mapping[str, Any]) -> str:
    return f"Morpork {played['morpork_version']}, {played['environment']}"


def house_rules_in_words(rules: Mapping[str, Any] | None) -> str:
    """Nothing for the standard rules."""
    changed = ", ".join(key for key in rules or () if key != "version")
    return changed and f"house rules for {changed}"


def table_in_words(played: Mapping[str, Any]) -> str:
    """The rules or the scenario of a result, and the versions."""
    if "scenario" in played:
        return f"{played['scenario']['title']} ({versions(played)})"
    return f"{house_rules_in_words(played.get('rules')) or 'the standard rules'} ({versions(played)})"


def percent(row: Row, key: str = "win_rate") -> str:
    """With its interval, if it has one."""
    if row["ci95_low"] is None:
        return f"{row[key]:.1%}"
    return f"{row[key]:.1%} ({100 * row['ci95_low']:.1f} to {100 * row['ci95_high']:.1f})"


def column(rows: list[Row], key: str) -> list[Any]:
    return [row[key] for row in rows]


def groups(rows: list[Row], key: str) -> dict[Any, list[Row]]:
    return {value: [row for row in rows if row[key] == value] for value in dict.fromkeys(column(rows, key))}


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def as_csv(rows: list[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]) if rows else [])
    writer.writeheader()
    writer.writerows({key: _inert(value) for key, value in row.items()} for row in rows)
    # Excel misreads UTF-8 that has no byte-order mark. ASCII is spared one, which can trip a script.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def write_csv(path: Path, rows: list[Row]) -> None:
    write_atomically(path, as_csv(rows))
