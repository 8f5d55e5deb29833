"""What a search has measured so far, kept in its folder so that it can be resumed."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from morpork.agents.internal import renamed, was_a_search, was_the_champion, was_weakened
from morpork.common import (
    InputError,
    Model,
    claimed,
    listed,
    quoted,
    read_file,
    user_path,
    validated,
    write_atomically,
)
from morpork.evaluation._reporting.tables import Row

FILE = "balance.json"
_MAX_BYTES = 16_000_000


class GoalRate(Model):
    goal: str
    win_rate: float
    ci95_low: float
    ci95_high: float
    seats: int
    # The share of all the games. Before version 3 those counted as shared wins.
    truncated: float | None = None


class JournalFile(Model):
    version: Literal[1, 2, 3] = 3
    deals: Literal["evaluation", "environment"] = "environment"  # as before version 3, which had no others
    request: dict[str, Any]
    players: dict[str, str] = {}  # noqa: RUF012  (who plays for a name of the request, if another does)
    measured: dict[str, list[GoalRate]]  # by what was played


class Journal:
    def __init__(self, folder: Path, file: JournalFile) -> None:
        self.folder, self._file = folder, file
        self.has_own_deals = file.deals == "evaluation"

    def player(self, name: str) -> str:
        return self._file.players.get(name, name)

    def measured(self, what: str, measure: Callable[[], list[Row]]) -> list[Row]:
        """Measures it, unless that has been done."""
        if what not in self._file.measured:
            self._file.measured[what] = [GoalRate(**row) for row in measure()]
            self.save()
        return [rate.model_dump() for rate in self._file.measured[what]]

    def forget(self, what: str) -> None:
        del self._file.measured[what]

    def save(self) -> None:
        write_atomically(self.folder / FILE, self._file.model_dump_json(indent=1).encode())


def _upgraded(file: JournalFile, folder: Path) -> JournalFile:
    """From version 1, so that no row mixes the figures of two players with one name."""
    agent, styles = str(file.request.get("agent")), listed(file.request.get("styles"))
    players, measured = {}, file.measured
    for name in dict.fromkeys([agent, *map(str, styles)]):
        own = f" by {name}: "
        if was_the_champion(name):
            players[name] = renamed(name, "champion-2")
            measured = {what.replace(own, f" by {players[name]}: "): rows for what, rows in measured.items()}
        elif (was_weakened(name) or was_a_search(name)) and any(own in what for what in measured):
            if name == agent:
                raise InputError(
                    f"the search in {folder} was played by an earlier release's {name}, which is gone. Its "
                    "figures cannot be mixed with those of today's, so start again in another folder"
                )
            print(f"morpork: {name} is another player now, so its check is played again.", file=sys.stderr)
            measured = {what: rows for what, rows in measured.items() if own not in what}
    return JournalFile(request=file.request, players=players, measured=measured)


def _read(path: Path) -> JournalFile:
    return validated(JournalFile, read_file("search", path, "JSON", _MAX_BYTES), str(path))


def stored_request(out: str | os.PathLike[str]) -> dict[str, Any]:
    """Empty if the folder has no search."""
    path = user_path(out) / FILE
    return _read(path).request if path.is_file() else {}


def _resumed(path: Path, request: dict[str, Any]) -> JournalFile:
    file = _read(path)
    if file.version == 1:
        file = _upgraded(file, path.parent)
    for key, value in request.items():
        if file.request.get(key) != value:
            raise InputError(
                f"the search in {path.parent} has {key} = {quoted(file.request.get(key))}, "
                f"not {quoted(value)}. Resume it with the same arguments, or choose another folder"
            )
    for name, player in file.players.items():
        print(f"morpork: when this search began, {name} was {player}, which plays on.", file=sys.stderr)
    return file.model_copy(update={"version": 3})


@contextmanager
def journal_in(out: str | os.PathLike[str], request: dict[str, Any], resume: bool) -> Iterator[Journal]:
    """Keeps other searches out of the folder. `request` is all that decides the result, ready for JSON."""
    with claimed(out, resumed_from=FILE, resume=resume) as folder:
        new = JournalFile(deals="evaluation", request=request, measured={})
        journal = Journal(folder, _resumed(folder / FILE, request) if resume else new)
        journal.save()
        yield journal
