"""What a search has measured so far, kept in its folder so that it can be resumed."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import filelock

from morpork.common import InputError, Model, Names, quoted, read_file, user_path, validated, write_atomically
from morpork.evaluation._arguments import empty_folder, listed
from morpork.evaluation._reporting.tables import Row

FILE = "balance.json"
_MAX_BYTES = 16_000_000
# In version 1, these names meant other players. The first were champion-2, and the others have no copy.
_FROZEN_SINCE = Names("agent", ["champion", "hard"])
_REPLACED_SINCE = Names("agent", ["easy", "medium", "search", "expert"])


class GoalRate(Model):
    goal: str
    win_rate: float
    ci95_low: float
    ci95_high: float
    seats: int


class JournalFile(Model):
    version: Literal[1, 2] = 2
    request: dict[str, Any]
    players: dict[str, str] = {}  # noqa: RUF012  (who plays for a name of the request, if another does)
    measured: dict[str, list[GoalRate]]  # by what was played


class Journal:
    def __init__(self, folder: Path, file: JournalFile) -> None:
        self.folder, self._file = folder, file

    def player(self, name: str) -> str:
        return self._file.players.get(name, name)

    def measured(self, what: str, measure: Callable[[], list[Row]]) -> list[Row]:
        """Measures it, unless that has been done."""
        if what not in self._file.measured:
            self._file.measured[what] = [GoalRate(**row) for row in measure()]
            self.save()
        return [rate.model_dump() for rate in self._file.measured[what]]

    def save(self) -> None:
        write_atomically(self.folder / FILE, self._file.model_dump_json(indent=1).encode())


def _upgraded(file: JournalFile, folder: Path) -> JournalFile:
    """From version 1, so that no row mixes the figures of two players with one name."""
    agent, styles = str(file.request.get("agent")), listed(file.request.get("styles"))
    players, measured = {}, file.measured
    for name in dict.fromkeys([agent, *map(str, styles)]):
        bare, bracket, settings = name.partition("(")
        own = f" by {name}: "
        if _FROZEN_SINCE.knows(bare):
            players[name] = f"champion-2{bracket}{settings}"
            measured = {what.replace(own, f" by {players[name]}: "): rows for what, rows in measured.items()}
        elif _REPLACED_SINCE.knows(bare) and any(own in what for what in measured):
            if name == agent:
                raise InputError(
                    f"the search in {folder} was played by an earlier release's {name}, which is gone. Its "
                    "figures cannot be mixed with those of today's, so start again in another folder"
                )
            print(f"morpork: {name} is another player now, so its check is played again.", file=sys.stderr)
            measured = {what: rows for what, rows in measured.items() if own not in what}
    return JournalFile(request=file.request, players=players, measured=measured)


def _resumed(path: Path, request: dict[str, Any]) -> JournalFile:
    file = validated(JournalFile, read_file("search", path, "JSON", _MAX_BYTES), str(path))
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
    return file


@contextmanager
def journal_in(out: str | os.PathLike[str], request: dict[str, Any], resume: bool) -> Iterator[Journal]:
    """Keeps other searches out of the folder. `request` is all that decides the result, ready for JSON."""
    folder = user_path(out)
    path = folder / FILE
    if resume and not path.is_file():
        raise InputError(f"there is no search to resume in {folder}: it has no {FILE}")
    if not resume and not path.exists():
        empty_folder(folder)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another process is searching in {folder}") from None
    with lock:
        if not resume and path.exists():
            raise InputError(
                f"{folder} already holds a search. Go on with --resume, or choose another folder"
            )
        journal = Journal(
            folder, _resumed(path, request) if resume else JournalFile(request=request, measured={})
        )
        journal.save()
        yield journal
