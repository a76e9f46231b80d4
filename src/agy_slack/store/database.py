"""The state's SQLite file. Unlike the cache, it is never replaced by an empty one."""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from agy_slack.config.locks import lock_beside
from agy_slack.errors import BadConfig, Problem, Unavailable

_log = logging.getLogger(__name__)
_BUSY_SECONDS = 2


class Database:
    """Each use opens the file afresh, so it sees other processes' work, and a damaged file that was moved away.

    `migrations` are SQL scripts. The file's format version is the number of them that it has had.
    With no path, everything lasts only as long as the process.
    """

    def __init__(self, path: Path | None, migrations: Sequence[str]) -> None:
        self.path = path
        self._migrations = migrations
        self._memory: sqlite3.Connection | None = None

    def read(self, sql: str, *values: object) -> list[Any]:
        """The file's rows, then any that it could not take."""
        rows = []
        try:
            if self.path and self.path.exists():
                with self._open(self.path, only_to_read=True) as db:
                    rows += db.execute(sql, values).fetchall()
        except (sqlite3.DatabaseError, OSError) as error:
            raise self.unreadable(error) from None
        return rows + (self._memory.execute(sql, values).fetchall() if self._memory else [])

    def write(self, work: Callable[[sqlite3.Connection], object]) -> bool:
        """Runs `work` in one transaction. False if the file cannot be written, as in a read-only home."""
        if self.path is None:
            self._write_to_memory(work)
            return True
        try:
            if not self.path.exists():
                self._create(self.path)
            with self._open(self.path) as db:
                db.execute("BEGIN IMMEDIATE")
                work(db)
        except sqlite3.DatabaseError, OSError:  # Reading reports damage. Here it would hide that a post was sent.
            return False
        return True

    def remember(self, work: Callable[[sqlite3.Connection], object]) -> None:
        """Like `write`, but what the file cannot take is kept for the life of this process."""
        if not self.write(work):
            if self._memory is None:
                _log.warning("%s cannot be written, so what it should hold lasts only for this run.", self.path)
            self._write_to_memory(work)

    def forget(self, sql: str, *values: object) -> bool:
        if self._memory:
            self._write_to_memory(lambda db: db.execute(sql, values))
        return self.write(lambda db: db.execute(sql, values))

    def is_writable(self) -> bool:
        """Only a real write can show that: the disk may be full."""
        return self.write(lambda db: db.execute(f"PRAGMA user_version = {len(self._migrations)}"))

    def close(self) -> None:
        if self._memory:
            self._memory.close()
            self._memory = None

    def _write_to_memory(self, work: Callable[[sqlite3.Connection], object]) -> None:
        if self._memory is None:
            self._memory = sqlite3.connect(":memory:")
            self._migrate(self._memory, 0)
        with self._memory:
            work(self._memory)

    def _create(self, path: Path) -> None:
        """The file appears whole or not at all, so an empty one can only be a damaged one."""
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with lock_beside(path, patience=_BUSY_SECONDS):
            if path.exists():
                return
            draft = path.with_suffix(".new")
            draft.unlink(missing_ok=True)
            draft.touch(mode=0o600)
            with closing(sqlite3.connect(draft)) as db:
                self._migrate(db, 0)
            draft.replace(path)

    def _migrate(self, db: sqlite3.Connection, version: int) -> None:
        scripts = "\n".join(self._migrations[version:])
        db.executescript(f"BEGIN IMMEDIATE; {scripts} PRAGMA user_version = {len(self._migrations)}; COMMIT;")

    @contextmanager
    def _open(self, path: Path, *, only_to_read: bool = False) -> Iterator[sqlite3.Connection]:
        # A rollback journal, not WAL: that can be read where nothing can be written.
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, timeout=_BUSY_SECONDS)) as db:
            [version] = db.execute("PRAGMA user_version").fetchone()
            if version > len(self._migrations):
                what = f"{path} has format {version}, and this agy-slack reads {len(self._migrations)}."
                raise BadConfig(what, "Upgrade agy-slack.")
            if version < 1:
                raise sqlite3.DatabaseError("it has no format version")
            try:
                if version < len(self._migrations):
                    self._migrate(db, version)
            except sqlite3.OperationalError:
                if not only_to_read:
                    raise
                db.rollback()
                with closing(sqlite3.connect(":memory:")) as copy:  # An older format, where nothing can be written.
                    db.backup(copy)
                    self._migrate(copy, version)
                    yield copy
                return
            with db:
                yield db

    def unreadable(self, error: Exception) -> Problem:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            return Unavailable(f"Another program is holding {self.path}.", "Try again shortly.")
        reason = os.strerror(error.errno or 0) if isinstance(error, OSError) else str(error)
        return BadConfig(
            f"The state in {self.path} cannot be read: {reason}.",
            "Restore it, or move it away to start afresh. That forgets writes in doubt, references and locks, "
            "so first check that your channel rules name each channel as it is called now.",
        )
