"""The disposable SQLite cache of IDs, names and titles that several processes share. It holds no message text."""

import json
import logging
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Literal

from agy_slack.config.locks import lock_beside
from agy_slack.models import Conversation, Person
from agy_slack.parse.names import fold, search_words, title_key

Table = Literal["people", "channels"]

_log = logging.getLogger(__name__)
# Each page of people touches a thousand scattered index leaves. Small pages and rare checkpoints keep that cheap.
_SCHEMA = """
PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
PRAGMA wal_autocheckpoint = 32000; PRAGMA cache_size = -12000;
CREATE TABLE IF NOT EXISTS people (
    id TEXT PRIMARY KEY, handle TEXT, real_name TEXT, display_name TEXT, deleted INT, bot INT, external INT,
    is_me INT, title TEXT, handle_key TEXT, real_key TEXT, display_key TEXT, title_key TEXT, round INT);
CREATE INDEX IF NOT EXISTS by_handle ON people (handle_key);
CREATE INDEX IF NOT EXISTS by_real ON people (real_key);
CREATE INDEX IF NOT EXISTS by_display ON people (display_key);
CREATE TABLE IF NOT EXISTS channels (id TEXT PRIMARY KEY, name TEXT, archived INT, key TEXT, round INT);
CREATE INDEX IF NOT EXISTS by_name ON channels (key);
CREATE TABLE IF NOT EXISTS loads (name TEXT PRIMARY KEY, round INT, cursor TEXT, pages INT, finished REAL, size INT);
CREATE TABLE IF NOT EXISTS notes (kind TEXT, key TEXT, expires REAL, value TEXT, PRIMARY KEY (kind, key));
"""
_NOTES_KEPT = 500
_PEOPLE = "SELECT id, handle, real_name, display_name, deleted, bot, external, is_me, title FROM people"
_CHANNELS = "SELECT id, name, archived FROM channels"


@dataclass(frozen=True)
class Load:
    """How far the walk through one of Slack's lists has come."""

    round: int = 0
    cursor: str | None = None
    pages: int = 0
    finished: float | None = None
    """When a whole round last ended. Until one has, the table cannot show that a name is unique or missing."""
    size: int = 0
    """The pages in that round."""


class Cache:
    """Falls back to memory when its file is corrupt, locked, full or read-only."""

    def __init__(self, path: Path | None, clock: Callable[[], float] = time.time) -> None:
        self.path, self.clock = path, clock
        self._db: sqlite3.Connection | None = None

    def _run[T](self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            with self._connection() as db:
                return work(db)
        except (sqlite3.DatabaseError, OSError) as error:
            if self.path is None:
                raise
            _log.warning("The name cache is unusable (%s), so names are kept in memory for this run.", error)
            self.close()
            if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                for suffix in ("", "-wal", "-shm"):
                    with suppress(OSError):
                        Path(f"{self.path}{suffix}").unlink()
            self.path = None
            return self._run(work)

    def _connection(self) -> sqlite3.Connection:
        if self._db is None:
            with ExitStack() as setting_up:
                if self.path and not (self.path.exists() and self.path.stat().st_size):
                    self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    # SQLite does not wait its turn to switch a new file to WAL.
                    setting_up.enter_context(lock_beside(self.path, patience=5))
                    if not self.path.exists():  # Opening and closing a database that is in use would drop its locks.
                        self.path.touch(mode=0o600)
                self._db = sqlite3.connect(self.path or ":memory:", timeout=1)
                self._db.executescript(_SCHEMA)
        return self._db

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _rows(self, sql: str, *values: object) -> list[Any]:
        return self._run(lambda db: db.execute(sql, values).fetchall())

    def _people(self, where: str, *values: object) -> list[Person]:
        rows = self._rows(f"{_PEOPLE} WHERE {where}", *values)
        return [
            Person(user_id, handle, real, display, bool(deleted), bool(bot), bool(external), bool(is_me), title)
            for user_id, handle, real, display, deleted, bot, external, is_me, title in rows
        ]

    def _channels(self, where: str, *values: object) -> list[Conversation]:
        rows = self._rows(f"{_CHANNELS} WHERE {where}", *values)
        return [
            Conversation(channel_id, name, "public", archived=bool(archived)) for channel_id, name, archived in rows
        ]

    def people(self, ids: Iterable[str]) -> list[Person]:
        return self._people("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def people_called(self, name: str) -> list[Person]:
        """A superset of the people with this handle, whole name or first name."""
        key = fold(name)
        where = "handle_key = ?1 OR (real_key >= ?1 AND real_key < ?2) OR (display_key >= ?1 AND display_key < ?2)"
        return self._people(where, key, f"{key}!")  # "!" sorts just after the space that ends a first name.

    def people_containing(self, text: str, after: str = "", limit: int = 100, *, titles: bool = False) -> list[Person]:
        """Active people with every word of `text` in their names or, with `titles`, their title. By ID."""
        words = search_words(text)
        has_word = "instr(handle_key || ' ' || real_key || ' ' || display_key, ?{0})"
        if titles:
            has_word += " OR instr(title_key, ' ' || ?{0})"
        has_words = "".join(f" AND ({has_word.format(number)})" for number in range(3, 3 + len(words)))
        key = "+id" if words else "id"  # A search reads most rows, which is quicker without the index.
        return self._people(f"NOT deleted AND {key} > ?1{has_words} ORDER BY {key} LIMIT ?2", after, limit, *words)

    def people_starting(self, prefix: str, limit: int) -> list[Person]:
        where = "NOT deleted AND handle_key >= ?1 AND handle_key < ?1 || char(1114111) ORDER BY handle_key LIMIT ?2"
        return self._people(where, fold(prefix), limit)

    def channel(self, channel_id: str) -> Conversation | None:
        return next(iter(self._channels("id = ?", channel_id)), None)

    def channels_called(self, name: str) -> list[Conversation]:
        return self._channels("key = ?", fold(name))

    def channels_containing(self, text: str, after: str = "", limit: int = 100) -> list[Conversation]:
        return self._channels("instr(key, ?) AND key > ? ORDER BY key LIMIT ?", fold(text), after, limit)

    def load(self, table: Table) -> Load:
        return self._run(lambda db: _load(db, table))

    def remember(self, table: Table, items: Sequence[Person | Conversation]) -> None:
        self._run(lambda db: _insert(db, table, items, _load(db, table).round))

    def forget(self, table: Table, item_id: str) -> None:
        self._rows(f"DELETE FROM {table} WHERE id = ?", item_id)

    def advance(self, table: Table, before: Load, after: Load, items: Sequence[Person | Conversation]) -> None:
        """Save a page, unless the load has moved since it was asked for: a gap would make names look missing."""

        def save(db: sqlite3.Connection) -> None:
            db.execute("BEGIN IMMEDIATE")
            if _load(db, table) == before:
                _insert(db, table, items, before.round)
                if after.round != before.round:
                    # Slack's list never has outsiders, so their absence from it means nothing.
                    listed = " AND NOT external" if table == "people" else ""
                    db.execute(f"DELETE FROM {table} WHERE round < ?{listed}", (before.round,))
                db.execute("REPLACE INTO loads VALUES (?, ?, ?, ?, ?, ?)", (table, *astuple(after)))

        self._run(save)

    def note(self, kind: str, key: str) -> str | None:
        rows = self._rows("SELECT value FROM notes WHERE kind = ? AND key = ? AND expires > ?", kind, key, self.clock())
        return rows[0][0] if rows else None

    def set_note(self, kind: str, key: str, value: str, seconds: float) -> None:
        newest = "SELECT rowid FROM notes WHERE kind = ?1 AND expires > ?2 ORDER BY expires DESC LIMIT ?3"
        self._rows(f"DELETE FROM notes WHERE kind = ?1 AND rowid NOT IN ({newest})", kind, self.clock(), _NOTES_KEPT)
        self._rows("REPLACE INTO notes VALUES (?, ?, ?, ?)", kind, key, self.clock() + seconds, value)


def _load(db: sqlite3.Connection, table: Table) -> Load:
    row = db.execute("SELECT round, cursor, pages, finished, size FROM loads WHERE name = ?", (table,)).fetchone()
    return Load(*row) if row else Load()


def _row(item: Person | Conversation) -> tuple[object, ...]:
    if isinstance(item, Conversation):
        return item.id, item.name, item.archived, fold(item.name)
    names = (item.handle, item.real_name, item.display_name)
    handle, real, display = map(fold, names)
    # Most display names repeat the start of the real name, and need no index entry of their own.
    display = "" if f"{real} ".startswith(f"{display} ") else display
    flags = (item.deleted, item.bot, item.external, item.is_me)
    return item.id, *names, *flags, item.title, handle, real, display, title_key(item.title)


def _insert(db: sqlite3.Connection, table: Table, items: Sequence[Person | Conversation], round_: int) -> None:
    if rows := [(*_row(item), round_) for item in items]:
        db.executemany(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
