"""Hosted games and their tokens. A method that writes returns only once the change is on the disk."""

import hashlib
import hmac
import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from fastapi import HTTPException

from morpork._server.database import Database

KEEP_DAYS = 30
MAX_SPECTATORS = 20
MAX_FINISHED = 1000
MAX_MEGABYTES = 1000
_MEGABYTES_USED = """SELECT (page_count - freelist_count) * page_size / 1e6
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""

Notes = Mapping[tuple[int, int], Any]  # by turn and seat


class StoredGame(NamedTuple):
    id: str
    game: str
    revision: int
    changed: float  # as far as all can see
    finished: bool
    # These are JSON.
    seats: str
    record: str
    terms: str
    notices: str


class Access(NamedTuple):
    """What a token allows."""

    game_id: str
    digest: str
    seat: int | None  # None for a spectator
    may_join: bool


def no_access() -> HTTPException:
    """The same whether or not the game exists."""
    detail = "this needs the header Authorization: Bearer TOKEN, with a token of this game"
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Store:
    """Keeps the latest `max_finished` finished games, and all others. It adds none past `max_megabytes`."""

    def __init__(
        self, path: Path, max_finished: int = MAX_FINISHED, max_megabytes: float = MAX_MEGABYTES
    ) -> None:
        self._database = Database(path)
        self._max_finished = max_finished
        self._max_megabytes = max_megabytes

    def close(self) -> None:
        self._database.close()

    def counts(self) -> tuple[int, int]:
        """Of the unfinished games, and of the finished."""
        count = "SELECT count(*) FROM games WHERE finished ="
        return self._database.read(f"SELECT ({count} 0), ({count} 1)")[0]

    def megabytes(self) -> float:
        return self._database.read(_MEGABYTES_USED)[0][0]

    def has(self, game_id: str) -> bool:
        return bool(self._database.read("SELECT 1 FROM games WHERE id = ?", game_id))

    def access(self, game_id: str, token: str) -> Access | None:
        return self._access(game_id, _digest(token))

    def is_valid(self, access: Access) -> bool:
        return self._access(access.game_id, access.digest) is not None

    def _access(self, game_id: str, digest: str) -> Access | None:
        query = """SELECT sha256, seat, 0 FROM tokens WHERE game_id = ?1
            UNION ALL SELECT sha256, NULL, may_join FROM spectators WHERE game_id = ?1"""
        for stored, seat, may_join in self._database.read(query, game_id):
            if hmac.compare_digest(stored, digest):
                return Access(game_id, digest, seat, bool(may_join))
        return None

    def seats_with_tokens(self, game_id: str) -> set[int]:
        return {seat for (seat,) in self._database.read("SELECT seat FROM tokens WHERE game_id = ?", game_id)}

    def revision(self, game_id: str) -> int:
        return self._columns(game_id, "revision")[0]

    def game(self, game_id: str) -> StoredGame:
        return StoredGame(*self._columns(game_id, ", ".join(StoredGame._fields)))

    def _columns(self, game_id: str, names: str) -> tuple[Any, ...]:
        rows = self._database.read(f"SELECT {names} FROM games WHERE id = ?", game_id)
        if not rows:
            raise no_access()
        return rows[0]

    def notes(self, game_id: str) -> Notes:
        rows = self._database.read("SELECT turn, seat, thoughts FROM notes WHERE game_id = ?", game_id)
        return {(turn, seat): json.loads(thoughts) for turn, seat, thoughts in rows}

    async def make_room(self) -> None:
        await self._database.write(self._make_room)

    def _make_room(self, database: Connection) -> None:
        """Deletes no more games than it must, and the longest idle first."""
        idlest = "SELECT rowid FROM games WHERE changed < ? ORDER BY changed LIMIT 1"
        long_ago = time.time() - KEEP_DAYS * 24 * 3600
        while database.execute(_MEGABYTES_USED).fetchone()[0] >= self._max_megabytes:
            if not database.execute(f"DELETE FROM games WHERE rowid IN ({idlest})", [long_ago]).rowcount:
                raise HTTPException(
                    429,
                    f"too many games: this server's database has reached its {self._max_megabytes:,} MB. A "
                    f"game makes room once its people have left it, or {KEEP_DAYS} days after its last move",
                )

    async def add(
        self, game: StoredGame, tokens: Sequence[str | None], invitation: str | None, notes: Notes
    ) -> None:
        def change(database: Connection) -> None:
            places = ", ".join("?" * len(game))
            database.execute(f"INSERT INTO games ({', '.join(game._fields)}) VALUES ({places})", game)
            if invitation:
                database.execute("INSERT INTO spectators VALUES (?, ?, 1)", [game.id, _digest(invitation)])
            self._write_rest(database, game, notes, dict(enumerate(tokens)))

        await self._database.write(change)

    async def update(self, game: StoredGame, notes: Notes, tokens: Mapping[int, str | None]) -> None:
        """Stores the next revision, unless another server on the same file was quicker.

        `tokens` are new ones by seat, or None to end a seat's.
        """

        def change(database: Connection) -> None:
            update = """UPDATE games SET revision = :revision, changed = :changed, finished = :finished,
                seats = :seats, record = :record, notices = :notices
                WHERE id = :id AND revision = :revision - 1"""
            if not database.execute(update, game._asdict()).rowcount:
                raise HTTPException(409, "the game has changed meanwhile; fetch it again")
            self._write_rest(database, game, notes, tokens)

        await self._database.write(change)

    def _write_rest(
        self, database: Connection, game: StoredGame, notes: Notes, tokens: Mapping[int, str | None]
    ) -> None:
        for seat, token in tokens.items():
            database.execute("DELETE FROM tokens WHERE game_id = ? AND seat = ?", [game.id, seat])
            if token:
                database.execute("INSERT INTO tokens VALUES (?, ?, ?)", [game.id, seat, _digest(token)])
        if notes:  # a turn may span several requests, and its first note is the one to keep
            rows = [(game.id, turn, seat, json.dumps(thoughts)) for (turn, seat), thoughts in notes.items()]
            database.executemany("INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?)", rows)
        if game.finished:
            oldest = "SELECT rowid FROM games WHERE finished = 1 ORDER BY changed DESC LIMIT -1 OFFSET ?"
            database.execute(f"DELETE FROM games WHERE rowid IN ({oldest})", [self._max_finished])

    async def add_spectator(self, game_id: str, token: str) -> None:
        def change(database: Connection) -> None:
            count = "SELECT count(*) FROM spectators WHERE game_id = ? AND NOT may_join"
            if database.execute(count, [game_id]).fetchone()[0] >= MAX_SPECTATORS:
                raise HTTPException(
                    429, f"a game has at most {MAX_SPECTATORS} spectators' tokens; several may share one"
                )
            insert = "INSERT INTO spectators SELECT id, ?, 0 FROM games WHERE id = ?"
            if not database.execute(insert, [_digest(token), game_id]).rowcount:
                raise no_access()

        await self._database.write(change)

    async def end_token(self, access: Access) -> None:
        """A game goes with the last of its seats' tokens."""

        def change(database: Connection) -> None:
            for table in ("tokens", "spectators"):
                ending = f"DELETE FROM {table} WHERE game_id = ? AND sha256 = ?"
                database.execute(ending, [access.game_id, access.digest])
            unheld = (
                "DELETE FROM games WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM tokens WHERE game_id = ?1)"
            )
            database.execute(unheld, [access.game_id])

        await self._database.write(change)

    async def delete(self, game_id: str) -> None:
        await self._database.write(
            lambda database: database.execute("DELETE FROM games WHERE id = ?", [game_id])
        )
