"""Fetches one page of a conversation: its messages, and every reply in the window, even under old parents."""

from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import Unavailable
from agy_slack.models import Conversation, Message
from agy_slack.records.messages import Totals
from agy_slack.records.pages import Limits
from agy_slack.records.positions import END_OF_TIME, Position, ReplyRange
from agy_slack.workspace.history import LARGEST_HISTORY_PAGE, USUAL_HISTORY_PAGE, ForwardHistory, History, fetch_replies
from agy_slack.workspace.old_threads import find_old_threads
from agy_slack.workspace.showing import holding
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.threads import Fetched, Thread

_PAGES_FOR_TOTALS = 5
# One page of `find` looks through this much, which leaves some of a minute's allowance.
_MESSAGES_FOR_FIND, _THREADS_FOR_FIND = 5000, 40


class PageFetcher:
    """`walk` fetches the top-level messages, and `finish` as many of their replies as there is room for."""

    def __init__(
        self, sources: Sources, conversation: Conversation, start: Position, limit: int | None, limits: Limits
    ) -> None:
        self._sources = sources
        self._conversation = conversation
        self._limit = limit
        self._limits = limits
        self._start = start
        self._selection = start.selection
        self._window = start.selection.window
        self._page = Fetched(start, resume_at=start.resume_at)
        self._history = self._new_history()
        self._in_window: list[Message] = []
        self._before_window: list[Message] = []

    def _new_history(self) -> History | ForwardHistory:
        size = USUAL_HISTORY_PAGE
        if self._selection.find:
            size = LARGEST_HISTORY_PAGE
        elif self._limit and self._window.since is None:
            size = min(self._limit + 10, LARGEST_HISTORY_PAGE)  # A few more, since join notices do not count.
        api, channel, edge = self._sources.api, self._conversation.id, self._start.resume_at or 0
        if self._selection.oldest_first:
            return ForwardHistory(api, channel, edge, self._window.latest or END_OF_TIME, size)
        asked = self._sources.head_start.newest_pages.pop(channel, None) if edge == END_OF_TIME else None
        return History(api, channel, edge, size, first_page=asked)

    async def walk(self) -> int:
        """Returns about how much room it would all take."""
        page = self._page
        unfinished: dict[int, Thread] = {}
        for replies in self._start.replies_left:
            unfinished.setdefault(replies.root, Thread(replies.root)).to_fetch.append(replies)
        page.threads = list(unfinished.values())
        if self._start.resume_at is not None:
            try:
                await self._walk()
            except Unavailable as failure:
                page.failure = failure
        return sum(thread.fetched_size(self._limits) + thread.unfetched_size() for thread in page.threads)

    async def finish(self, room: int) -> Fetched:
        page, selection = self._page, self._selection
        has_reached_start = self._start.resume_at is not None and page.resume_at is None
        is_at_start = self._start.is_first if selection.oldest_first else has_reached_start
        if page.failure and selection.oldest_first and is_at_start and not self._in_window:
            raise page.failure

        async def replies() -> None:
            if self._start.older_parents or (is_at_start and selection.with_replies and self._window.since):
                await self._add_old_threads(room)
            await self._fetch_replies(room)

        await budget.both(replies(), self._count())
        has_found_nothing_so_far = selection.find and page.looked_through
        if page.failure and not page.messages() and not has_found_nothing_so_far:
            raise page.failure
        return page

    async def _wanted(self, messages: list[Message]) -> list[Message]:
        return await holding(self._sources, messages, self._selection.find) if self._selection.find else messages

    async def _walk(self) -> None:
        page, selection = self._page, self._selection
        size = counted = 0
        threads = len(page.threads)

        def is_full() -> bool:
            if selection.find and (page.looked_through >= _MESSAGES_FOR_FIND or threads >= _THREADS_FOR_FIND):
                return True
            return size > self._limits.room or counted == self._limit

        while not self._before_window and not self._history.exhausted:
            if is_full():
                return
            fetched = await self._history.more()
            batch = [message for message in fetched if self._window.holds(message.at)]
            self._in_window += batch
            self._before_window += fetched[len(batch) :]
            wanted = set(await self._wanted(batch))
            for message in batch:
                if is_full():
                    return
                thread = Thread(message.at, message, is_top_level=True, shows_parent=message in wanted)
                if selection.with_replies and message.reply_count:
                    thread.to_fetch.append(ReplyRange.within(message.at, self._window))
                    threads += 1
                page.threads.append(thread)
                page.resume_at = message.at + (1 if selection.oldest_first else -1)
                page.looked_through += 1
                size += thread.fetched_size(self._limits)
                counted += thread.shows_parent and not message.is_notice
        page.resume_at = None
        page.is_limited_by_plan = self._history.limited and not self._before_window

    async def _count(self) -> None:
        """The whole window, in case it does not fit."""
        if not self._start.is_first or not self._window.since or self._selection.find or self._limits.wants_all:
            return
        messages, walked = list(self._in_window), self._history
        rest = History(self._sources.api, self._conversation.id, walked.latest, LARGEST_HISTORY_PAGE)
        rest.oldest = max(walked.oldest, self._window.since)
        rest.exhausted = walked.exhausted or bool(self._before_window)
        with suppress(Unavailable), budget.if_spare():
            for _ in range(_PAGES_FOR_TOTALS):
                if not rest.exhausted and not self._page.failure:
                    messages += await rest.more()
        listed = [message for message in messages if not message.is_notice and not message.is_reply]
        end = self._window.latest or END_OF_TIME
        has_later_replies = end < END_OF_TIME and any(message.replied_since(end + 1) for message in listed)
        replies = sum(message.reply_count for message in listed)
        self._page.totals = Totals(len(listed), replies, rest.exhausted, has_later_replies)

    async def _add_old_threads(self, room: int) -> None:
        page, history = self._page, self._history
        earlier = self._start.older_parents
        if earlier or isinstance(history, ForwardHistory):
            before = earlier.before if earlier else self._window.since or 0
            history = History(self._sources.api, self._conversation.id, before - 1)
        finding = find_old_threads(
            self._sources, self._conversation, self._window, history, self._in_window, self._before_window, earlier
        )
        if self._selection.oldest_first:
            page.old_threads = await finding
        else:
            _, page.old_threads = await budget.both(self._fetch_replies(room), finding)
        old = [
            Thread(root, parent, to_fetch=[ReplyRange.within(root, self._window)])
            for root, parent in sorted(page.old_threads.parents.items())
        ]
        page.threads = [*old, *page.threads] if self._selection.oldest_first else [*page.threads, *reversed(old)]

    async def _fetch_replies(self, room: int) -> None:
        """For as many threads as look likely to fit."""
        page, limits = self._page, self._limits
        room -= sum(thread.fetched_size(limits) for thread in page.threads[: page.ready])
        while room > 0 and page.ready < len(page.threads):
            batch, expected = [], 0
            for thread in page.threads[page.ready :]:
                if expected >= room:
                    break
                batch.append(thread)
                expected += thread.fetched_size(limits) + (0 if self._selection.find else thread.unfetched_size())
            await budget.together(*(self._fetch_thread(thread) for thread in batch if thread.to_fetch))
            page.ready += len(batch)
            room -= sum(thread.fetched_size(limits) for thread in batch)

    async def _fetch_thread(self, thread: Thread) -> None:
        # Only the range that comes first, so that what is left over of it is again one unbroken range.
        oldest_first = self._selection.oldest_first
        first, *thread.missing = sorted(thread.to_fetch, key=lambda replies: replies.first, reverse=not oldest_first)
        thread.to_fetch = []
        found = await fetch_replies(self._sources.api, self._conversation.id, first)
        thread.parent = thread.parent or found.parent
        # A reply that was also sent to the channel comes with the channel's own messages.
        replies = [reply for reply in found.messages if self._start.is_one_thread or not reply.is_broadcast]
        self._page.looked_through += len(replies)
        replies = await self._wanted(replies)
        thread.replies = replies if oldest_first else replies[::-1]
        if found.missing:
            thread.missing.append(found.missing)
            self._page.failure = found.failure
