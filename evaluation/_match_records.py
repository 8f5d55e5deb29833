"""A match's folder of records, from which it can be resumed.

Each record carries all that resuming needs under its key `match`, so the folder holds nothing but records,
and is whole whenever the match is killed.
"""

import json
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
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


def claimed_for_records(folder: str | os.PathLike[str] | None, resume: bool) -> AbstractContextManager[Any]:
    """A match that was stopped before any game ended has left its folder empty."""
    if folder is None:
        if resume:
            raise InputError("--resume needs the folder that was given as --records")
        return nullcontext()
    path = user_path(folder)
    if resume and not path.is_dir():
        raise InputError(f"there is no match to resume in {path}: there is no such folder")
    if resume and (found := next(path.rglob(_FILES), None)):
        return claimed(path, resumed_from=str(found.relative_to(path)), resume=True)
    return claimed(path)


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
