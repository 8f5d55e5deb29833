"""The SQLite file of hosted games: its schema, reading it, and writing many changes with one sync."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from fastapi import HTTPException

from morpork.common import InputError, MorporkError, refuse_newer

_APPLICATION_ID = int.from_bytes(b"Mrpk")
# Each takes a database to the next version, the first from an empty file.
_MIGRATIONS = (
    (
        """CREATE TABLE games (
            id TEXT PRIMARY KEY,
            game TEXT NOT NULL,
            revision INTEGER NOT NULL,  -- rises with each change
            changed REAL NOT NULL,  -- in seconds since 1970
            seats TEXT NOT NULL,  -- JSON, as in a state
            record TEXT NOT NULL  -- JSON, as `morpork replay` reads it
        )""",
        "CREATE INDEX games_by_age ON games (changed)",
        """CREATE TABLE tokens (
            game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
            seat INTEGER NOT NULL,
            sha256 TEXT NOT NULL,
            PRIMARY KEY (game_id, seat)
        )""",
        """CREATE TABLE notes (
            game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
            turn INTEGER NOT NULL,
            seat INTEGER NOT NULL,
            thoughts TEXT NOT NULL,  -- JSON: a bot's beliefs and win estimate, or a built-in agent to ask
            PRIMARY KEY (game_id, turn, seat)
        )""",
        f"PRAGMA application_id = {_APPLICATION_ID}",
    ),
    (
        "ALTER TABLE games ADD COLUMN finished INTEGER NOT NULL DEFAULT 0",
        "UPDATE games SET finished = json_type(record, '$.result') IS 'object' WHERE json_valid(record)",
        "CREATE INDEX games_by_stage ON games (finished, changed)",
        """CREATE TABLE spectators (
            game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
            sha256 TEXT NOT NULL,
            may_join INTEGER NOT NULL,  -- an invitation
            PRIMARY KEY (game_id, sha256)
        )""",
    ),
    (
        # Both are JSON: the seed and the stand-ins' agent; the lines of the log that tell of the seats.
        "ALTER TABLE games ADD COLUMN terms TEXT NOT NULL DEFAULT '{}'",
        "ALTER TABLE games ADD COLUMN notices TEXT NOT NULL DEFAULT '[]'",
    ),
)
VERSION = len(_MIGRATIONS)
# Failures of the machine, where any other means that the file is the wrong one.
_MISHAPS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_NOMEM", "SQLITE_BUSY")

Result = TypeVar("Result")
Change = Callable[[sqlite3.Connection], Result]


def _failure(error: sqlite3.Error) -> HTTPException:
    """Such as a full disk, or a damaged file."""
    return HTTPException(503, f"the database failed, and nothing was changed: {error}")


class Database:
    """For the event loop. Reads never wait in WAL mode, so they run on it. Writes have a thread."""

    def __init__(self, path: Path) -> None:
        if str(path) == ":memory:":
            raise InputError("games are kept in a file, not in :memory:; for a trial, name a temporary one")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)  # it holds everybody's hands
        file = path.absolute()  # SQLite may read a name that begins with "file:" as a URI
        try:
            self._writer = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
            self._prepare(path)
            self._reader = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        except sqlite3.Error as error:
            failure = MorporkError if error.sqlite_errorname.startswith(_MISHAPS) else InputError
            raise failure(f"cannot keep games in {path}: {error}") from None
        self._thread = ThreadPoolExecutor(1, "database")
        self._queued: list[tuple[Change[Any], asyncio.Future[Any]]] = []
        self._flushing: asyncio.Task[None] | None = None

    def _prepare(self, path: Path) -> None:
        execute = self._writer.execute
        with self._writer:
            execute("BEGIN IMMEDIATE")
            is_empty = execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,)
            if not is_empty and execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
                raise InputError(f"cannot keep games in {path}: it is another program's database")
            (version,) = (0,) if is_empty else execute("PRAGMA user_version").fetchone()
            refuse_newer(path, version, VERSION)
            for reached, statements in enumerate(_MIGRATIONS[version:], version + 1):
                for statement in (*statements, f"PRAGMA user_version = {reached}"):
                    execute(statement)
        # Without fullfsync, macOS leaves a synced change in the drive's cache.
        for setting in ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON"):
            execute(f"PRAGMA {setting}")

    def close(self) -> None:
        """The last connection to close moves the write-ahead log into the file itself."""
        self._thread.shutdown()
        self._reader.close()
        self._writer.close()

    def read(self, query: str, *values: Any) -> list[Any]:
        try:
            return self._reader.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise _failure(error) from None

    async def write(self, change: Change[Result]) -> Result:
        """Returns once the change is on the disk. One that raises leaves no trace, and fails no other."""
        done: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._queued.append((change, done))
        if self._flushing is None or self._flushing.done():
            self._flushing = asyncio.create_task(self._flush())
        return await done

    async def _flush(self) -> None:
        """All that was queued during one sync shares the next."""
        loop = asyncio.get_running_loop()
        while self._queued:
            group, self._queued = self._queued, []
            outcomes = await loop.run_in_executor(self._thread, self._commit, [each for each, _ in group])
            for (_, done), outcome in zip(group, outcomes, strict=True):
                if not done.cancelled():
                    (done.set_exception if isinstance(outcome, Exception) else done.set_result)(outcome)

    def _commit(self, changes: list[Change[Any]]) -> list[Any]:
        """What each returned or raised. If any of a group raises, each is tried again by itself."""
        try:
            with self._writer:
                self._writer.execute("BEGIN IMMEDIATE")
                return [change(self._writer) for change in changes]
        except Exception as error:
            if len(changes) > 1 and not isinstance(error, sqlite3.OperationalError):
                return [self._commit([change])[0] for change in changes]
            return [_failure(error) if isinstance(error, sqlite3.DatabaseError) else error for _ in changes]
