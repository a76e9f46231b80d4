"""Northstar for `--demo`. Its writes go into a journal that every process replays, so they last for the day."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from filelock import FileLock

from agy_slack.fake.northstar import edition, northstar
from agy_slack.fake.request import METHODS
from agy_slack.wire import Download, Json, Moved, Reply

_LOCK_SECONDS = 10


class DemoTransport:
    """With no folder, or one that cannot be written, its writes last only as long as the process."""

    def __init__(self, folder: Path | None, zone: ZoneInfo, now: Callable[[], float] = time.time) -> None:
        self._folder = folder and folder / "writes"
        self._zone = zone
        self._now = now
        self._frozen_at: float | None = None
        self._entries: list[Json] = []
        self._journal_seen: object = None
        self._build(now())

    async def call(self, method: str, params: Mapping[str, str]) -> Reply:
        if method in METHODS and METHODS[method].writes:
            reply = self._write({"method": method, "params": dict(params)})
        else:
            self._catch_up()
            reply = self._slack.handle(self._token, method, params)
        return replace(reply, body=json.loads(json.dumps(reply.body)))

    async def upload(self, url: str, data: bytes, moved: Moved) -> int:
        return self._write({"upload": url}, data).status

    async def download(self, url: str, limit: int, moved: Moved) -> Download:
        self._catch_up()
        download = self._slack.download(self._token, url)
        return replace(download, data=download.data[: limit + 1])

    async def close(self) -> None:
        """There is no connection to close."""

    def _build(self, at: float) -> None:
        with self._frozen(at):
            self._slack, self._token = northstar(lambda: self._frozen_at or self._now(), self._zone, record=False)
        self._edition = edition(at, self._zone)
        self._entries = []

    @contextmanager
    def _frozen(self, at: float) -> Iterator[None]:
        """Each process must give a write the same ts."""
        self._frozen_at = at
        try:
            yield
        finally:
            self._frozen_at = None

    def _todays_path(self, folder: Path, suffix: str) -> Path:
        """Northstar's week is dated in one zone, so each has a journal of its own."""
        today = datetime.fromtimestamp(self._now(), self._zone).date()
        return folder / f"{today}.{str(self._zone).replace('/', '-')}.{suffix}"

    def _catch_up(self) -> None:
        if self._folder is None:
            return
        entries = self._journal(self._todays_path(self._folder, "jsonl"))
        # The day's first write fixes the times of its messages, which until then move as the morning goes on.
        begun = entries[0]["at"] if entries else self._now()
        if edition(begun, self._zone) != self._edition or entries[: len(self._entries)] != self._entries:
            self._build(begun)
        for entry in entries[len(self._entries) :]:
            data = b""
            if "upload" in entry:
                with suppress(OSError):
                    data = self._todays_path(self._folder, f"{len(self._entries)}.bin").read_bytes()
            self._apply(entry, data)

    def _journal(self, path: Path) -> list[Json]:
        try:
            facts = path.stat()
            if (path, facts.st_mtime_ns, facts.st_size) == self._journal_seen:
                return self._entries
            self._journal_seen = (path, facts.st_mtime_ns, facts.st_size)
            lines = path.read_bytes().splitlines()
        except OSError:
            return []
        entries = []
        for line in lines:
            with suppress(ValueError):  # One that is still being written, or was cut short.
                entries.append(json.loads(line))
        return entries

    def _apply(self, entry: Json, data: bytes) -> Reply:
        self._entries.append(entry)
        with self._frozen(entry["at"]):
            if "upload" in entry:
                return Reply(self._slack.upload(entry["upload"], data), None)
            return self._slack.handle(self._token, entry["method"], entry["params"])

    def _write(self, request: Json, data: bytes = b"") -> Reply:
        with ExitStack() as turn:
            entry = request | {"at": self._now()}
            if folder := self._folder:
                try:
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                    turn.enter_context(FileLock(folder.parent / "writes.lock", timeout=_LOCK_SECONDS, mode=0o600))
                    self._catch_up()
                    self._record(folder, entry, data)
                except OSError:
                    self._folder = None
            return self._apply(entry, data)

    def _record(self, folder: Path, entry: Json, data: bytes) -> None:
        journal = self._todays_path(folder, "jsonl")
        today = journal.name.partition(".")[0]
        for path in folder.iterdir():
            if not path.name.startswith(today) and path.stat().st_mtime < self._now() - 86_400:
                path.unlink()
        if data:
            self._todays_path(folder, f"{len(self._entries)}.bin").write_bytes(data)
        with journal.open("a", encoding="utf-8") as file:
            file.write(f"\n{json.dumps(entry)}")
