"""One page of a conversation: its messages, and every reply in the window, even under old parents."""

from dataclasses import dataclass, field, replace

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Problem, Unavailable
from agy_slack.markup.fence import ROOM
from agy_slack.markup.messages import least_size
from agy_slack.models import Conversation, Message
from agy_slack.parse.times import Window, moment_of
from agy_slack.workspace.messages import END_OF_TIME, History, Stretch, fetch_replies
from agy_slack.workspace.search import LONGEST_LAG, days_around, term_for
from agy_slack.workspace.workspace import Workspace

_HISTORY_PAGE = 300
_OLDER_PARENTS, _OLDER_PARENTS_WITHOUT_SEARCH = 100, 1000
_SEARCH_PAGES = 5
_TYPICAL_REPLY = 110


@dataclass(frozen=True)
class Position:
    """What is still to be shown."""

    window: Window
    latest: int | None
    """Top-level messages up to here. None when there are no more."""
    owed: tuple[Stretch, ...] = ()
    threads: bool = True
    one_thread: bool = False


@dataclass
class Unit:
    """A message with its replies, or replies alone: pages are cut between these where they can be."""

    at: int
    parent: Message | None = None
    parent_is_new: bool = False
    """Otherwise it is only context, from before the window or from an earlier page."""
    stretches: list[Stretch] = field(default_factory=list)
    replies: list[Message] = field(default_factory=list)
    missing: list[Stretch] = field(default_factory=list)

    def in_priority(self) -> list[Message]:
        return [*([self.parent] if self.parent and self.parent_is_new else []), *reversed(self.replies)]

    def size(self, *, expected: bool = False) -> int:
        unfetched = (self.parent.reply_count if self.parent and self.parent_is_new else 3) if self.stretches else 0
        return sum(map(least_size, self.in_priority())) + (unfetched * _TYPICAL_REPLY if expected else 0)

    def owed_after(self, kept: int) -> list[Stretch]:
        left = [message.at for message in self.in_priority()[kept:] if message is not self.parent]
        return [*self.stretches, *self.missing, *([Stretch(self.at, min(left), max(left))] if left else [])]


@dataclass
class Page:
    start: Position
    units: list[Unit] = field(default_factory=list)
    """Newest first."""
    ready: int = 0
    """How many units have had their replies asked for."""
    latest: int | None = None
    """Where top-level messages go on, after these units."""
    old_roots: list[Unit] = field(default_factory=list)
    scanned_to: int | None = None
    """Set when older parents exist that were not looked at directly."""
    search_gap: str = ""
    limited: bool = False
    failure: Problem | None = None

    def messages(self) -> list[Message]:
        """In the order in which they earn a place in the result."""
        return [message for unit in self.units[: self.ready] for message in unit.in_priority()]

    def rest(self, kept: int) -> Position | None:
        """What remains once the first `kept` of `messages()` have been shown."""
        latest, owed = self.latest, list[Stretch]()
        unreached = []
        for index, unit in enumerate(self.units):
            size = len(unit.in_priority())
            if index < self.ready and (kept > 0 or not size):
                owed += unit.owed_after(kept)
                kept = max(0, kept - size)
            else:
                unreached.append(unit)
        resume = next((unit for unit in unreached if unit.parent_is_new), None)
        if resume:
            # The walk will come by these again, and finds the old parents when it does.
            latest, old = resume.at, {unit.at for unit in self.old_roots}
            owed = [stretch for stretch in owed if stretch.root not in old]
            unreached = [unit for unit in unreached if not unit.parent_is_new and unit.at not in old]
        owed += [stretch for unit in unreached for stretch in unit.owed_after(0)]
        return replace(self.start, latest=latest, owed=tuple(owed)) if latest is not None or owed else None


class PageReader:
    def __init__(self, workspace: Workspace, conversation: Conversation, start: Position, limit: int | None) -> None:
        self._workspace, self._conversation, self._limit = workspace, conversation, limit
        self._window = start.window
        self._page = Page(start, latest=start.latest)
        size = _HISTORY_PAGE if start.window.since is not None else min((limit or 0) + 10, 999)
        self._history = History(workspace.api, conversation.id, start.latest or 0, size)
        self._older: list[Message] = []

    async def read(self) -> Page:
        page = self._page
        owed: dict[int, Unit] = {}
        for stretch in page.start.owed:
            owed.setdefault(stretch.root, Unit(stretch.root)).stretches.append(stretch)
        page.units = sorted(owed.values(), key=lambda unit: -unit.at)
        with budget.within(budget.remaining() - 2):  # Names are looked up afterwards.
            if page.latest is not None:
                await self._walk()
            if page.start.latest is not None and page.latest is None and page.start.threads and self._window.since:
                await budget.together(self._fill(), self._find_old_parents(self._window.since))
                page.units += page.old_roots
            await self._fill()
        if page.failure and not page.messages():
            raise page.failure
        return page

    def _stretch(self, root: int) -> Stretch:
        return Stretch(root, self._window.since or 0, self._window.latest or END_OF_TIME)

    async def _walk(self) -> None:
        page, since = self._page, self._window.since or 0
        size = shown = 0
        while not self._older and not self._history.exhausted:
            if size > ROOM or shown == self._limit:
                return
            try:
                batch = await self._history.more()
            except Unavailable as failure:
                page.failure = failure
                return
            for message in batch:
                if message.at < since:
                    self._older.append(message)
                    continue
                if size > ROOM or shown == self._limit:
                    return
                stretches = [self._stretch(message.at)] if page.start.threads and message.reply_count else []
                page.units.append(Unit(message.at, message, True, stretches))
                page.latest = message.at - 1
                size += least_size(message)
                shown += not message.is_notice
        page.latest = None
        page.limited = self._history.limited and not self._older

    async def _fill(self) -> None:
        """Fetch replies, newest thread first, for as many units as look likely to fit."""
        page = self._page
        while page.ready < len(page.units):
            room = ROOM - sum(unit.size() for unit in page.units[: page.ready])
            end = page.ready
            while room > 0 and end < len(page.units):
                room -= page.units[end].size(expected=True)
                end += 1
            if end == page.ready:
                return
            await budget.together(*(self._fetch(unit) for unit in page.units[page.ready : end] if unit.stretches))
            page.ready = end

    async def _fetch(self, unit: Unit) -> None:
        stretches, unit.stretches = sorted(unit.stretches, key=lambda stretch: stretch.first), []
        # One stretch at a time, so that what is left over is again one unbroken stretch.
        unit.missing = stretches[:-1]
        found = await fetch_replies(self._workspace.api, self._conversation.id, stretches[-1])
        unit.parent = unit.parent or found.parent
        # A reply that was also sent to the channel comes with the channel's own messages.
        unit.replies = [reply for reply in found.messages if self._page.start.one_thread or not reply.is_broadcast]
        if found.missing:
            unit.missing.append(found.missing)
            self._page.failure = found.failure

    async def _find_old_parents(self, since: int) -> None:
        page = self._page
        roots: dict[int, Message | None] = {}
        await self._scan(_OLDER_PARENTS)
        if not self._history.exhausted:
            roots = dict.fromkeys(await self._search(since))
            if page.search_gap:
                await self._scan(_OLDER_PARENTS_WITHOUT_SEARCH)
        if not self._history.exhausted:
            page.scanned_to = self._history.latest + 1
        broadcasts = (unit.parent for unit in page.units if unit.parent and unit.parent.is_broadcast)
        roots |= dict.fromkeys(reply.root for reply in broadcasts if reply.root < since)
        roots |= {message.at: message for message in self._older if message.replied_since(since)}
        page.old_roots = [Unit(at, roots[at], False, [self._stretch(at)]) for at in sorted(roots, reverse=True)]

    async def _scan(self, parents: int) -> None:
        with budget.within(6, patience=0.5, frugal=True):
            for _ in range(10):
                if len(self._older) >= parents or self._history.exhausted:
                    return
                try:
                    self._older += await self._history.more()
                except Unavailable:
                    return

    async def _search(self, since: int) -> set[int]:
        """The parents from before the window of the replies that search finds inside it."""
        query = f"{term_for(self._conversation)} {days_around(self._window, self._workspace.zone)}"
        try:
            with budget.within(10, patience=4):
                # Asking for threads alone takes fewer pages, and no reply is merged into a nearby top-level hit.
                hits = await self._hits(f"{query} is:thread", since) or await self._hits(query, since, pages=1)
        except SLACK_FAILURES as failure:
            self._page.search_gap = failure.what
            return set()
        settled = moment_of(self._workspace.now()) - LONGEST_LAG
        posted = (unit.parent for unit in self._page.units if unit.parent and unit.parent_is_new)
        if not hits and any(message.at < settled and not message.is_notice for message in posted):
            self._page.search_gap = "Search found none of this conversation's messages."
        return {hit.root for hit in hits if hit.root < since and self._window.holds(hit.at)}

    async def _hits(self, query: str, since: int, pages: int = _SEARCH_PAGES) -> list[Message]:
        hits: list[Message] = []
        for number in range(1, pages + 1):
            try:
                found = await self._workspace.search.page(query, number)
            except Unavailable as failure:
                if not hits:
                    raise
                self._page.search_gap = failure.what
                return hits
            hits += [hit.message for hit in found.hits if hit.conversation.id == self._conversation.id]
            if number >= found.pages or any(hit.at < since for hit in hits):
                return hits
        if any(hit.is_reply for hit in hits):
            self._page.search_gap = "The window has more replies than search could go through; try a shorter one."
        return hits
