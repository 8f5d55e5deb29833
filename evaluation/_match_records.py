"""A match's folder of records, from which it can be resumed.

Each record carries all that resuming needs under its key `match`, so the folder holds nothing but records,
and is whole whenever the match is killed.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt

from morpork.agents.internal import Finished
from morpork.common import (
    InputError,
    Model,
    claimed,
    quoted,
    read_file,
    refuse_to_overwrite,
    user_path,
    validated,
    write_atomically,
)
from morpork.envs import Record
from morpork.envs.internal import MAX_RECORD_BYTES, Rules

_FILES = "game-*.json"
_Count = Annotated[StrictInt, Field(ge=0, lt=2**31)]


class _Note(Model):
    version: Literal[1] = 1
    asked: dict[str, Any]  # the same in all the match's records
    illegal_answers: tuple[_Count, _Count]


@contextmanager
def claimed_outputs(out: Any = None, records: Any = None, resume: bool = False) -> Iterator[Path | None]:
    """Claims the folders that are given, and yields `out`, the report's.

    That one may hold the records, and then need not be empty on resuming.
    """
    if resume and records is None:
        raise InputError("--resume needs the folder that was given as --records")
    folder, kept = (None if each is None else user_path(each) for each in (out, records))
    with ExitStack() as stack:
        holds_records = folder and kept and kept.resolve().is_relative_to(folder.resolve())
        if resumable := folder if holds_records else kept:
            stack.enter_context(claimed(resumable, **_resuming(resumable) if resume else {}))
        if folder and not holds_records:
            stack.enter_context(claimed(folder))
        yield folder


def _resuming(folder: Path) -> dict[str, Any]:
    """For `claimed`. A match that was stopped before any game ended has left its folder empty."""
    if not folder.is_dir():
        raise InputError(f"there is no match to resume in {folder}: there is no such folder")
    found = next(folder.rglob(_FILES), None)
    return {"resumed_from": str(found.relative_to(folder)), "resume": True} if found else {}


class MatchRecords:
    """Those of one block. A game is known by its place in the block."""

    def __init__(self, folder: Path, block: range, asked: Mapping[str, Any], rules: Rules) -> None:
        self._folder, self._block, self._rules = folder, block, rules
        self._asked = json.loads(json.dumps(asked))  # as a file gives it back
        self._saved_steps: dict[int, list[str]] = {}

    def check_any(self) -> None:
        if found := next(self._folder.glob(_FILES), None):
            self._read(found)

    def finished(self) -> dict[int, Finished]:
        games = {}
        for place in range(len(self._block)):
            if (path := self._path(place)).exists():
                record, note = self._read(path)
                actions = [option for game, option in record.positions() if not game.is_chance]
                games[place] = Finished(actions, note.illegal_answers)
                self._saved_steps[place] = record.to_json()["steps"]
        return games

    def keep(self, place: int, record: Record, game: Finished) -> None:
        """Saves a new game. One that was finished before must have gone as it did then."""
        path, data = self._path(place), record.to_json()
        if place not in self._saved_steps:
            refuse_to_overwrite(path)
            note = _Note.model_validate({"asked": self._asked, "illegal_answers": game.illegal_answers})
            text = json.dumps(data | {"match": note.model_dump()}, indent=1, ensure_ascii=False)
            write_atomically(path, f"{text}\n".encode())
        elif data["steps"] != self._saved_steps[place]:
            raise InputError(f"{path} is not game {self._block[place]} of this match; move it away")

    def _path(self, place: int) -> Path:
        return self._folder / _FILES.replace("*", f"{self._block[place]:05d}")

    def _read(self, path: Path) -> tuple[Record, _Note]:
        record, data = Record.load(path), read_file("record", path, "JSON", MAX_RECORD_BYTES)
        if not data.get("match"):
            raise InputError(f"{path} does not say which match it is of, so that cannot be resumed")
        note = validated(_Note, data["match"], f"{path}: match")
        found = note.asked | record.to_json()["options"]
        wanted = self._asked | self._rules.options()
        for key in wanted | found:
            if found.get(key) != wanted.get(key):
                raise InputError(
                    f"{path} is of a match with {key} = {quoted(found.get(key))}, not "
                    f"{quoted(wanted.get(key))}. Resume it as it began, or choose another folder"
                )
        return record, note
