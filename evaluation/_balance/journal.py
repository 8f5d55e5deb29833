"""What a search has measured so far, kept in its folder so that it can be resumed."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import filelock

from morpork.common import InputError, Model, quoted, read_file, user_path, validated, write_atomically
from morpork.evaluation._arguments import empty_folder
from morpork.evaluation._reporting.tables import Row

FILE = "balance.json"
_MAX_BYTES = 16_000_000


class GoalRate(Model):
    goal: str
    win_rate: float
    ci95_low: float
    ci95_high: float
    seats: int


class JournalFile(Model):
    version: Literal[1] = 1
    request: dict[str, Any]
    measured: dict[str, list[GoalRate]]  # by what was played


class Journal:
    def __init__(self, folder: Path, file: JournalFile) -> None:
        self.folder, self._file = folder, file

    def measured(self, what: str, measure: Callable[[], list[Row]]) -> list[Row]:
        """Measures it, unless that has been done."""
        if what not in self._file.measured:
            self._file.measured[what] = [GoalRate(**row) for row in measure()]
            self.save()
        return [rate.model_dump() for rate in self._file.measured[what]]

    def save(self) -> None:
        write_atomically(self.folder / FILE, self._file.model_dump_json(indent=1).encode())


def _resumed(path: Path, request: dict[str, Any]) -> JournalFile:
    file = validated(JournalFile, read_file("search", path, "JSON", _MAX_BYTES), str(path))
    for key, value in request.items():
        if file.request.get(key) != value:
            raise InputError(
                f"the search in {path.parent} has {key} = {quoted(file.request.get(key))}, "
                f"not {quoted(value)}. Resume it with the same arguments, or choose another folder"
            )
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
