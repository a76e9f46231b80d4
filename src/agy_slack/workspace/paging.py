"""Fetches one page of a conversation: its messages, and every reply in the window, even under old parents."""

from dataclasses import dataclass, field
from typing import NamedTuple

from agy_slack import budget
from agy_slack.errors import Problem, Unavailable
from agy_slack.models import Conversation, Message
from agy_slack.parse.times import Window
from agy_slack.records.pages import Limits
from agy_slack.workspace.history import END_OF_TIME, History, ReplyRange, fetch_replies
from agy_slack.workspace.old_threads import OldThreads, find_old_threads
from agy_slack.workspace.sources import Sources

_HISTORY_PAGE, _LARGEST_HISTORY_PAGE = 300, 999
_TYPICAL_REPLY_SIZE, _TYPICAL_NEW_REPLIES = 110, 3


def least_size(message: Message, limits: Limits) -> int:
    """A low estimate of the characters that a message will take, from before its names are known."""
    if message.is_notice:
        return 0
    return 20 + min(len(message.raw.get("text") or ""), limits.longest_body) * 3 // 4


class Position(NamedTuple):
    """What is still to be shown of a conversation."""

    channel: str
    window: Window
    latest: int | None
    """Top-level messages up to here. None when there are no more."""
    replies_left: tuple[ReplyRange, ...] = ()
    with_replies: bool = True
    is_one_thread: bool = False


@dataclass
class Thread:
    """A message with its replies, or replies alone. Pages are cut between these where they can be."""

    at: int
    parent: Message | None = None
    shows_parent: bool = False
    """Otherwise the parent is only context, from before the window or from an earlier page."""
    to_fetch: list[ReplyRange] = field(default_factory=list)
    replies: list[Message] = field(default_factory=list)
    missing: list[ReplyRange] = field(default_factory=list)

    def by_priority(self) -> list[Message]:
        """The parent, then the newest replies."""
        parent = [self.parent] if self.parent and self.shows_parent else []
        return [*parent, *reversed(self.replies)]

    def fetched_size(self, limits: Limits) -> int:
        return sum(least_size(message, limits) for message in self.by_priority())

    def unfetched_size(self) -> int:
        if not self.to_fetch:
            return 0
        replies = self.parent.reply_count if self.parent and self.shows_parent else _TYPICAL_NEW_REPLIES
        return replies * _TYPICAL_REPLY_SIZE

    def replies_left_after(self, kept: int) -> list[ReplyRange]:
        left = [message.at for message in self.by_priority()[kept:] if message is not self.parent]
        not_kept = [ReplyRange(self.at, min(left), max(left))] if left else []
        return [*self.to_fetch, *self.missing, *not_kept]


@dataclass
class Fetched:
    start: Position
    threads: list[Thread] = field(default_factory=list)
    """Newest first."""
    ready: int = 0
    """How many threads have had their replies asked for."""
    latest: int | None = None
    """Where top-level messages go on, after these threads."""
    old_threads: OldThreads = field(default_factory=OldThreads)
    is_limited_by_plan: bool = False
    failure: Problem | None = None

    def messages(self) -> list[Message]:
        """In the order in which they earn a place in the result."""
        return [message for thread in self.threads[: self.ready] for message in thread.by_priority()]

    def rest(self, kept: int) -> Position | None:
        """What remains once the first `kept` of `messages()` have been shown."""
        replies_left: list[ReplyRange] = []
        unreached = []
        for index, thread in enumerate(self.threads):
            size = len(thread.by_priority())
            if index < self.ready and (kept > 0 or not size):
                replies_left += thread.replies_left_after(kept)
                kept = max(0, kept - size)
            else:
                unreached.append(thread)

        latest = self.latest
        if first_unshown := next((thread for thread in unreached if thread.shows_parent), None):
            # The walk will come by these again, and finds the old threads when it does.
            latest, old = first_unshown.at, self.old_threads.parents
            replies_left = [replies for replies in replies_left if replies.root not in old]
            unreached = [thread for thread in unreached if not thread.shows_parent and thread.at not in old]
        replies_left += [replies for thread in unreached for replies in thread.replies_left_after(0)]
        if latest is None and not replies_left:
            return None
        return self.start._replace(latest=latest, replies_left=tuple(replies_left))


class PageFetcher:
    def __init__(
        self, sources: Sources, conversation: Conversation, start: Position, limit: int | None, limits: Limits
    ) -> None:
        self._sources = sources
        self._conversation = conversation
        self._limit = limit
        self._limits = limits
        self._start = start
        self._page = Fetched(start, latest=start.latest)
        # A few more than the limit, since join notices do not count.
        size = _HISTORY_PAGE if start.window.since is not None or not limit else min(limit + 10, _LARGEST_HISTORY_PAGE)
        self._history = History(sources.api, conversation.id, start.latest or 0, size)
        self._before_window: list[Message] = []

    async def fetch(self) -> Fetched:
        page, start = self._page, self._start
        unfinished: dict[int, Thread] = {}
        for replies in start.replies_left:
            unfinished.setdefault(replies.root, Thread(replies.root)).to_fetch.append(replies)
        page.threads = sorted(unfinished.values(), key=lambda thread: -thread.at)
        with budget.leaving_time_for_names():
            if start.latest is not None:
                await self._walk()
                reached_window_start = page.latest is None
                if reached_window_start and start.with_replies and start.window.since:
                    await self._add_old_threads()
            await self._fetch_replies()
        if page.failure and not page.messages():
            raise page.failure
        return page

    def _replies_in_window(self, root: int) -> ReplyRange:
        return ReplyRange(root, self._start.window.since or 0, self._start.window.latest or END_OF_TIME)

    async def _walk(self) -> None:
        page, since = self._page, self._start.window.since or 0
        size = counted = 0

        def is_full() -> bool:
            return size > self._limits.room or counted == self._limit

        while not self._before_window and not self._history.exhausted:
            if is_full():
                return
            try:
                batch = await self._history.more()
            except Unavailable as failure:
                page.failure = failure
                return
            for message in batch:
                if message.at < since:
                    self._before_window.append(message)
                    continue
                if is_full():
                    return
                wants_replies = self._start.with_replies and message.reply_count
                to_fetch = [self._replies_in_window(message.at)] if wants_replies else []
                page.threads.append(Thread(message.at, message, shows_parent=True, to_fetch=to_fetch))
                page.latest = message.at - 1
                size += least_size(message, self._limits)
                if not message.is_notice:
                    counted += 1
        page.latest = None
        page.is_limited_by_plan = self._history.limited and not self._before_window

    async def _add_old_threads(self) -> None:
        page = self._page
        in_window = [thread.parent for thread in page.threads if thread.parent and thread.shows_parent]
        finding = find_old_threads(
            self._sources, self._conversation, self._start.window, self._history, in_window, self._before_window
        )
        _, page.old_threads = await budget.both(self._fetch_replies(), finding)
        for root, parent in sorted(page.old_threads.parents.items(), reverse=True):
            page.threads.append(Thread(root, parent, to_fetch=[self._replies_in_window(root)]))

    async def _fetch_replies(self) -> None:
        """Newest thread first, for as many threads as look likely to fit."""
        page, limits = self._page, self._limits
        room = limits.room - sum(thread.fetched_size(limits) for thread in page.threads[: page.ready])
        while room > 0 and page.ready < len(page.threads):
            batch, expected = [], 0
            for thread in page.threads[page.ready :]:
                if expected >= room:
                    break
                batch.append(thread)
                expected += thread.fetched_size(limits) + thread.unfetched_size()
            await budget.together(*(self._fetch_thread(thread) for thread in batch if thread.to_fetch))
            page.ready += len(batch)
            room -= sum(thread.fetched_size(limits) for thread in batch)

    async def _fetch_thread(self, thread: Thread) -> None:
        # Only the newest range, so that what is left over of it is again one unbroken range.
        *thread.missing, newest = sorted(thread.to_fetch, key=lambda replies: replies.first)
        thread.to_fetch = []
        found = await fetch_replies(self._sources.api, self._conversation.id, newest)
        thread.parent = thread.parent or found.parent
        # A reply that was also sent to the channel comes with the channel's own messages.
        thread.replies = [reply for reply in found.messages if self._start.is_one_thread or not reply.is_broadcast]
        if found.missing:
            thread.missing.append(found.missing)
            self._page.failure = found.failure
