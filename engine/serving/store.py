"""Chats and bookings in a SQLite file, which several processes may share."""

import hashlib
import json
import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import lock_descriptor, unlock_descriptor
from platformdirs import user_data_path

from dqchat.engine.serving.limits import Limits, NoSuchChat, OverLimit
from dqchat.kb.errors import InputError

APPLICATION, FORMAT = int.from_bytes(b"dqch"), 1
WAIT_SECONDS = 30

_STAMP = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS chats (id TEXT PRIMARY KEY, agent TEXT, expires REAL, turns INTEGER);
CREATE INDEX IF NOT EXISTS chats_by_expiry ON chats (expires);
CREATE TABLE IF NOT EXISTS turns (
    chat TEXT REFERENCES chats ON DELETE CASCADE, number INTEGER, key TEXT, record BLOB, answer TEXT,
    UNIQUE (chat, number), UNIQUE (chat, key)
);
CREATE TABLE IF NOT EXISTS events (number INTEGER PRIMARY KEY, at TEXT, agent TEXT, booking TEXT);
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def default_database() -> Path:
    return user_data_path("dqchat") / "server.sqlite"


@contextmanager
def _locked(path: Path, refusal: str) -> Iterator[None]:
    """Keep other threads and processes out. A `FileLock` would cost as much as storing the turn."""
    path.parent.mkdir(exist_ok=True)
    descriptor, deadline = os.open(path, os.O_RDWR | os.O_CREAT, 0o600), time.monotonic() + WAIT_SECONDS
    try:
        while not lock_descriptor(descriptor, blocking=False):
            if time.monotonic() > deadline:
                raise OverLimit(refusal)
            time.sleep(0.005)
        try:
            yield
        finally:
            unlock_descriptor(descriptor)  # closing is not enough if a hook has forked
    finally:
        os.close(descriptor)


class Store:
    def __init__(self, path: Path, agent: str = "", limits: Limits | None = None) -> None:
        """A chat goes on only with the `agent` that began it, so one file can serve several."""
        self._agent, self._limits = agent, limits or Limits()
        self._locks = path.with_name(f"{path.name}-locks")
        self._guard = threading.Lock()  # around the one connection
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))  # it will hold customers' words
        try:
            self._db = db = sqlite3.connect(path, WAIT_SECONDS, check_same_thread=False)
            application, version, tables = db.execute(_STAMP).fetchone()
            if tables and (application, version) != (APPLICATION, FORMAT):
                raise InputError(f"this is not a dqchat database of format {FORMAT}", path)
            if not tables:
                # SQLite does not wait for others when it changes its journal.
                with _locked(self._locks / "schema", "the database is still being made"):
                    db.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        except sqlite3.Error as error:
            raise InputError(f"cannot use it as a dqchat database: {error}", path) from None

    def close(self) -> None:
        self._db.close()

    def new_chat(self) -> str:
        chat, limits = secrets.token_urlsafe(24), self._limits
        with self._guard, self._db as db:
            if db.execute("SELECT count(*) FROM chats").fetchone()[0] >= limits.chats:
                raise OverLimit(f"the server holds its limit of {limits.chats:,} chats; try again later")
            row = chat, self._agent, time.time() + limits.unused_seconds
            db.execute("INSERT INTO chats VALUES (?, ?, ?, 0)", row)
        return chat

    def length(self, chat: str) -> int:
        query = "SELECT turns FROM chats WHERE id = ? AND agent = ? AND expires > ?"
        if not (found := self._rows(query, chat, self._agent, time.time())):
            raise NoSuchChat
        return int(found[0][0])

    @contextmanager
    def holding(self, chat: str) -> Iterator[int]:
        """Keep every other thread and process off a chat, and give its length. A kill frees the lock."""
        self.length(chat)  # so that a made-up id leaves no file behind
        with _locked(self._lock_file(chat), "this chat is still busy with an earlier turn"):
            yield self.length(chat)

    def turns(self, chat: str, first: int = 0) -> list[tuple[bytes, str, str | None]]:
        """The record, answer and key of each turn from the `first` on."""
        query = "SELECT record, answer, key FROM turns WHERE chat = ? AND number >= ? ORDER BY number"
        return self._rows(query, chat, first)

    def answer_to(self, chat: str, key: str) -> str | None:
        found = self._rows("SELECT answer FROM turns WHERE chat = ? AND key = ?", chat, key)
        return found[0][0] if found else None

    def add_turn(
        self,
        chat: str,
        number: int,
        key: str | None,
        record: bytes,
        answer: str,
        event: dict[str, Any] | None,
    ) -> None:
        """The turn and its booking reach the disk together, or neither does."""
        with self._guard, self._db as db:
            expires = time.time() + self._limits.idle_seconds
            db.execute("UPDATE chats SET turns = ?, expires = ? WHERE id = ?", (number + 1, expires, chat))
            db.execute("INSERT INTO turns VALUES (?, ?, ?, ?, ?)", (chat, number, key, record, answer))
            if event:
                now = datetime.now(UTC).isoformat(timespec="seconds")
                db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?)", (now, self._agent, json.dumps(event)))

    def delete(self, chat: str) -> None:
        """Its bookings stand."""
        with self._guard, self._db as db:
            db.execute("DELETE FROM chats WHERE id = ?", (chat,))
        self._forget(chat)

    def expire(self) -> None:
        with self._guard, self._db as db:
            # A turn that began just in time is left to finish.
            cutoff = time.time() - WAIT_SECONDS
            gone = [chat for (chat,) in db.execute("SELECT id FROM chats WHERE expires < ?", (cutoff,))]
            db.executemany("DELETE FROM chats WHERE id = ?", [(chat,) for chat in gone])
        self._forget(*gone)

    def events(self) -> list[dict[str, Any]]:
        """Each making, amending and cancelling of a booking, oldest first."""
        rows = self._rows("SELECT at, agent, booking FROM events ORDER BY number")
        return [{**json.loads(booking), "recorded": at, "agent": agent} for at, agent, booking in rows]

    def bookings(self) -> list[dict[str, Any]]:
        """Those that stand, as last amended."""
        latest = {event["id"]: event for event in self.events()}
        return [booking for booking in latest.values() if booking["status"] != "cancelled"]

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        with self._guard:
            return self._db.execute(query, parameters).fetchall()

    def _lock_file(self, chat: str) -> Path:
        return self._locks / hashlib.sha256(chat.encode()).hexdigest()[:32]

    def _forget(self, *chats: str) -> None:
        for chat in chats:
            with suppress(OSError):
                self._lock_file(chat).unlink()
        if chats:
            self._rows("PRAGMA wal_checkpoint(TRUNCATE)")  # or the log would still hold their words
