"""Walks one of Slack's directories into the cache, in the background, page by page and resumably."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from agy_slack import budget
from agy_slack.config.locks import lock_beside
from agy_slack.errors import NotLoaded, Problem, SlackRefusal, StillLoading, Unavailable
from agy_slack.models import Conversation, Person
from agy_slack.slack.methods import TIER_2
from agy_slack.store.cache import Cache, Load, Table

FetchPage = Callable[[str | None, int], Awaitable[tuple[Sequence[Person | Conversation], str | None]]]

_POLL_SECONDS = 0.02
_WAIT_SECONDS = 8.0
_QUICK_PAGES = 5
_LARGEST_PAGE, _SMALLEST_PAGE = 999, 200
# A refresh costs a call a page, so a larger directory is refreshed less often.
_FRESH_SECONDS, _FRESH_SECONDS_A_PAGE = 3600, 360
# A directory of a few pages is refreshed on the spot before it decides a name.
_DECISIVE_SECONDS = 120
_TRUSTED_SECONDS = 2 * 86_400


class Loader:
    def __init__(self, cache: Cache, table: Table, fetch_page: FetchPage) -> None:
        self._cache, self._table, self._fetch_page = cache, table, fetch_page
        self._page_size = _LARGEST_PAGE
        self._task: asyncio.Task[None] | None = None
        self._failure: Problem | None = None
        self._outdated_round_end = -math.inf

    @property
    def state(self) -> Load:
        return self._cache.load(self._table)

    @property
    def complete(self) -> bool:
        return self.state.finished is not None

    @property
    def is_trusted(self) -> bool:
        """Whether it is recent enough to choose whom a write reaches."""
        return self._cache.clock() - (self.state.finished or 0) < _TRUSTED_SECONDS

    @property
    def is_recent(self) -> bool:
        return self._cache.clock() - (self.state.finished or 0) < _FRESH_SECONDS

    @property
    def is_small(self) -> bool:
        """Whether it is small enough to be refreshed while someone waits."""
        return self.complete and self.state.size <= _QUICK_PAGES

    def mark_outdated(self) -> None:
        """Slack has contradicted it."""
        self._outdated_round_end = self.state.finished or -math.inf

    @property
    def _is_running(self) -> bool:
        return self._task is not None and not self._task.done()

    def start(self, *, urgent: bool = False) -> None:
        refused_for_good = isinstance(self._failure, SlackRefusal) and not urgent
        if not self._is_running and not refused_for_good and self._is_due(urgent):
            self._failure = None
            self._task = budget.background(self._load(urgent))

    def _is_due(self, urgent: bool) -> bool:
        state = self.state
        if state.finished is None or state.cursor:
            return True
        if state.finished <= self._outdated_round_end:
            return True
        age = abs(self._cache.clock() - state.finished)
        if urgent and self.is_small:
            return age > _DECISIVE_SECONDS
        fresh_seconds = max(_FRESH_SECONDS, _FRESH_SECONDS_A_PAGE * state.size)
        return age > min(fresh_seconds, _TRUSTED_SECONDS / 2)

    async def settle(self, until: Callable[[], object] = lambda: False, seconds: float = _WAIT_SECONDS) -> None:
        """Wait for a load that will end soon. Past the first minute's allowance of pages, it will not."""
        self.start(urgent=True)
        deadline = budget.clock() + min(seconds, budget.remaining() / 2)
        while self._is_running and budget.clock() < deadline and not until():
            if self.state.pages >= TIER_2 or (self.is_trusted and not self.is_small):
                return
            await asyncio.sleep(_POLL_SECONDS)

    def unfinished(self, consequence: str, fix: str = "") -> StillLoading:
        """Why the directory cannot answer yet."""
        if self._failure:
            what = f"The list of {self._table} did not load, so {consequence}."
            return NotLoaded(what, *self._failure.phrase, f" {fix}".rstrip())
        return StillLoading(f"The list of {self._table} is still loading, so {consequence}.", fix)

    async def _load(self, urgent: bool) -> None:
        try:
            async with self._turn(urgent):
                while self._is_due(urgent):
                    await self._load_page()
        except Problem as problem:
            self._failure = problem
            if isinstance(problem, Unavailable):  # Slack answers HTTP 500 to a page that is too heavy for it.
                self._page_size = max(_SMALLEST_PAGE, self._page_size // 2)

    async def _load_page(self) -> None:
        state = self.state
        try:
            items, cursor = await self._fetch_page(state.cursor, self._page_size)
        except SlackRefusal as refusal:
            if refusal.code != "invalid_cursor" or not state.cursor:
                raise
            self._cache.advance(self._table, state, replace(state, cursor=None, pages=0), [])
            return
        pages = state.pages + 1
        if cursor:
            after = replace(state, cursor=cursor, pages=pages)
        else:
            after = Load(round=state.round + 1, finished=self._cache.clock(), size=pages)
        self._cache.advance(self._table, state, after, items)

    @asynccontextmanager
    async def _turn(self, urgent: bool) -> AsyncIterator[None]:
        """One process loads at a time."""
        lock = lock_beside(f"{self._cache.path}.{self._table}", patience=0)
        while self._is_due(urgent) and self._cache.path:
            try:
                lock.acquire()
                break
            except TimeoutError:
                await asyncio.sleep(0.2)
            except OSError:
                break
        try:
            yield
        finally:
            lock.release()

    async def close(self) -> None:
        if self._task:
            await budget.stop(self._task)
