"""Goes on through one query's hits, however they have shifted since the last page."""

from collections.abc import Collection
from dataclasses import dataclass, field

from agy_slack.errors import Unavailable
from agy_slack.parse.times import Window
from agy_slack.records.positions import Bookmark
from agy_slack.workspace.slack_search import LAST_PAGE, PAGE_SIZE, Hit, Hits
from agy_slack.workspace.sources import Sources

_PAGES_A_CALL, _MOST_PAGES_BACK, _LANDMARKS = 10, 4, 5


class MessageHits:
    """What a stream goes through."""

    def __init__(self, sources: Sources, *, newest: bool) -> None:
        self.sources = sources
        self.page_size = PAGE_SIZE
        self.is_by_time = newest
        """Whether hits are certain to come newest first."""

    async def page(self, query: str, number: int) -> Hits:
        return await self.sources.search.page(query, number, newest=self.is_by_time)

    async def allowed(self, hits: list[Hit]) -> list[Hit]:
        conversations = {hit.conversation.id: hit.conversation for hit in hits}
        readable = {item.id for item in await self.sources.rules.readable(conversations.values())}
        return [hit for hit in hits if hit.conversation.id in readable]


@dataclass
class HitStream:
    sources: Sources
    index: MessageHits
    query: str
    window: Window
    bookmark: Bookmark | None
    """Where the hits that were not fetched begin. None when there are none."""
    hits: dict[Hit, Bookmark] = field(default_factory=dict)
    """Those that may be shown and have not been, each with the bookmark that leads back to it."""
    reached: int | None = None
    """The time of the last hit that was passed."""
    total: int = 0
    failure: Unavailable | None = None
    _just_passed: tuple[str, ...] = ()

    async def fetch(self, wanted: int, shown: Collection[str]) -> None:
        if self.bookmark is None:
            return
        try:
            number, page = await self._page_to_resume(self.bookmark)
            for pages_left in reversed(range(_PAGES_A_CALL)):
                await self._take(number, page, shown)
                # Under rules, a cursor with nothing behind it would tell of hidden hits, so one more is looked for.
                has_enough = len(self.hits) >= (wanted + 1 if self.sources.rules.limit_reads else wanted)
                if self.bookmark is None or has_enough or number == LAST_PAGE or not pages_left:
                    return
                number += 1
                page = await self.index.page(self.query, number)
        except Unavailable as failure:
            self.failure = failure

    async def _page_to_resume(self, bookmark: Bookmark) -> tuple[int, Hits]:
        number = max(bookmark.offset - 1, 0) // self.index.page_size + 1
        page = await self.index.page(self.query, number)
        for _ in range(_MOST_PAGES_BACK):
            if number == 1 or any(hit.key in bookmark.just_passed for hit in page.hits):
                break
            number -= 1
            page = await self.index.page(self.query, number)
        return number, page

    async def _take(self, number: int, page: Hits, shown: Collection[str]) -> None:
        wanted = [hit for hit in page.hits if hit.key not in shown and self.window.holds(hit.message.at)]
        allowed = set(await self.index.allowed(wanted))
        self.total = page.total
        here = Bookmark((number - 1) * self.index.page_size, self._just_passed)
        for hit in page.hits:
            if hit in allowed:
                self.hits.setdefault(hit, here)
            here = Bookmark(here.offset + 1, (*here.just_passed, hit.key)[-_LANDMARKS:])
            self.reached = hit.message.at
        self._just_passed = here.just_passed
        is_past_window = self.index.is_by_time and page.reaches(self.window.since or 0)
        self.bookmark = None if page.is_last or is_past_window else here._replace(offset=number * self.index.page_size)

    def bookmark_after(self, shown: Collection[str]) -> Bookmark | None:
        return next((bookmark for hit, bookmark in self.hits.items() if hit.key not in shown), self.bookmark)
