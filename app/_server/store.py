"""Hosted games in SQLite. A method that writes returns only once the change is on the disk."""

import hashlib
import hmac
import json
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from fastapi import HTTPException

from morpork.envs._core.inputs import InputError, refuse_newer

KEEP_DAYS = 30

_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"Mrpk")
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS games (
    id TEXT PRIMARY KEY,
    game TEXT NOT NULL,
    revision INTEGER NOT NULL,  -- rises with each change
    changed REAL NOT NULL,  -- in seconds since 1970
    seats TEXT NOT NULL,  -- JSON: the name and agent of each
    record TEXT NOT NULL  -- JSON, as `morpork replay` reads it
);
CREATE INDEX IF NOT EXISTS games_by_age ON games (changed);
CREATE TABLE IF NOT EXISTS tokens (
    game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    PRIMARY KEY (game_id, seat)
);
CREATE TABLE IF NOT EXISTS notes (
    game_id TEXT NOT NULL REFERENCES games ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    thoughts TEXT NOT NULL,  -- JSON: a bot's beliefs and win estimate, for the review
    PRIMARY KEY (game_id, turn, seat)
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {_VERSION};
COMMIT;
"""

Notes = Mapping[tuple[int, int], Any]  # by turn and seat


class Summary(NamedTuple):
    game: str
    revision: int
    seats: list[dict[str, Any]]


def no_access() -> HTTPException:
    """The same whether or not the game exists."""
    detail = "this needs the header Authorization: Bearer TOKEN, with a token of this game"
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Store:
    def __init__(self, path: Path, max_games: int) -> None:
        self._max_games = max_games
        self._in_use = threading.Lock()  # the connection is shared, and held for one transaction at a time
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)  # it holds everybody's hands
        try:
            self._connection = sqlite3.connect(path, check_same_thread=False)
            self._prepare(path)
        except sqlite3.Error as error:
            raise InputError(f"cannot keep games in {path}: {error}") from None

    def _prepare(self, path: Path) -> None:
        execute = self._connection.execute
        if execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,):
            self._connection.executescript(_SCHEMA)
        if execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
            raise InputError(f"cannot keep games in {path}: it is another program's database")
        (version,) = execute("PRAGMA user_version").fetchone()
        refuse_newer(path, version, _VERSION)
        for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
            execute(f"PRAGMA {setting}")

    def close(self) -> None:
        with self._in_use:
            self._connection.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._in_use, self._connection:
                yield self._connection
        except sqlite3.OperationalError as error:  # such as a full disk
            raise HTTPException(503, f"the database failed, and nothing was changed: {error}") from None

    def make_room(self) -> None:
        with self._transaction() as database:
            self._make_room(database)

    def _make_room(self, database: sqlite3.Connection) -> None:
        database.execute("DELETE FROM games WHERE changed < ?", [time.time() - KEEP_DAYS * 24 * 3600])
        if database.execute("SELECT count(*) FROM games").fetchone()[0] >= self._max_games:
            raise HTTPException(
                429,
                f"too many games: this server keeps at most {self._max_games:,}. A game goes once its "
                f"people have left it with DELETE, or {KEEP_DAYS} days after its last move",
            )

    def add(
        self, game_id: str, summary: Summary, tokens: list[str | None], record: Any, notes: Notes
    ) -> None:
        row = [
            game_id,
            summary.game,
            summary.revision,
            time.time(),
            *map(json.dumps, (summary.seats, record)),
        ]
        hashes = [(game_id, seat, _digest(token)) for seat, token in enumerate(tokens) if token]
        with self._transaction() as database:
            self._make_room(database)
            database.execute("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?)", row)
            database.executemany("INSERT INTO tokens VALUES (?, ?, ?)", hashes)
            _add_notes(database, game_id, notes)

    def update(self, game_id: str, revision: int, record: Any, notes: Notes) -> None:
        """Stores what follows that revision, unless another server on the same file was quicker."""
        values = [revision + 1, time.time(), json.dumps(record), game_id, revision]
        with self._transaction() as database:
            change = "UPDATE games SET revision = ?, changed = ?, record = ? WHERE id = ? AND revision = ?"
            if not database.execute(change, values).rowcount:
                raise HTTPException(409, "the game has changed meanwhile; fetch it again")
            _add_notes(database, game_id, notes)

    def seat_of(self, game_id: str, token: str) -> int:
        digest = _digest(token)
        with self._transaction() as database:
            rows = database.execute("SELECT seat, sha256 FROM tokens WHERE game_id = ?", [game_id]).fetchall()
        for seat, stored in rows:
            if hmac.compare_digest(stored, digest):
                return seat
        raise no_access()

    def leave(self, game_id: str, seat: int) -> None:
        """Ends the seat's token, and with the last token the game."""
        with self._transaction() as database:
            database.execute("DELETE FROM tokens WHERE game_id = ? AND seat = ?", [game_id, seat])
            if not database.execute("SELECT 1 FROM tokens WHERE game_id = ?", [game_id]).fetchall():
                database.execute("DELETE FROM games WHERE id = ?", [game_id])

    def summary(self, game_id: str) -> Summary:
        game, revision, seats = self._columns(game_id, "game, revision, seats")
        return Summary(game, revision, json.loads(seats))

    def record(self, game_id: str) -> tuple[int, Any]:
        """With its revision."""
        revision, record = self._columns(game_id, "revision, record")
        return revision, json.loads(record)

    def _columns(self, game_id: str, names: str) -> tuple[Any, ...]:
        with self._transaction() as database:
            rows = database.execute(f"SELECT {names} FROM games WHERE id = ?", [game_id]).fetchall()
        if not rows:
            raise no_access()
        return rows[0]

    def notes(self, game_id: str) -> Notes:
        with self._transaction() as database:
            rows = database.execute("SELECT turn, seat, thoughts FROM notes WHERE game_id = ?", [game_id])
            return {(turn, seat): json.loads(thoughts) for turn, seat, thoughts in rows}


def _add_notes(database: sqlite3.Connection, game_id: str, notes: Notes) -> None:
    # A turn may span several requests, and its first note is the one to keep.
    rows = [(game_id, turn, seat, json.dumps(thoughts)) for (turn, seat), thoughts in notes.items()]
    database.executemany("INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?)", rows)
