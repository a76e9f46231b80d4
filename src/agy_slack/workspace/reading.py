"""A window of a conversation, or one message with its thread or its neighbours."""

from collections.abc import Sequence
from dataclasses import replace

from agy_slack import budget
from agy_slack.models import Message, Place
from agy_slack.records.messages import Reading, Readings, Target, Totals
from agy_slack.records.pages import Limits
from agy_slack.records.positions import Position, ReplyRange, Selection
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.fitting import PageFitter
from agy_slack.workspace.history import fetch_replies, neighbours
from agy_slack.workspace.paging import PageFetcher
from agy_slack.workspace.several import Part, read_together
from agy_slack.workspace.showing import holding
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.threads import Fetched, Thread, least_size

_LATEST = 30
_LONG_PARENT = 3000


class Windows:
    """Each method gives what fits, and where the rest begins."""

    def __init__(self, sources: Sources, conversations: Conversations) -> None:
        self._sources = sources
        self._conversations = conversations

    def start(self, place: Place, selection: Selection) -> Position:
        if self._conversations.has_no_dm(place):
            return Position("", selection, None)
        return Position.first(self._conversations.existing(place).id, selection)

    def _blank(self, place: Place, start: Position, links: bool) -> Reading:
        selection = start.selection
        blank = Reading(
            now=self._sources.now(),
            place=place,
            scope="thread" if start.is_one_thread else "conversation",
            window=selection.window,
            with_replies=selection.with_replies,
            oldest_first=selection.oldest_first,
            find=selection.find,
            with_links=links,
            is_continued=not start.is_first,
        )
        return blank if start.channel else replace(blank, scope="no_dm")

    async def _fetcher(self, place: Place, start: Position, limit: int | None, limits: Limits) -> PageFetcher:
        if limit is None and start.selection.window.since is None and not start.is_one_thread:
            limit = limits.page_size(_LATEST)
        return PageFetcher(self._sources, await self._conversations.readable(place), start, limit, limits)

    async def page(
        self, place: Place, start: Position, *, limit: int | None, links: bool, limits: Limits
    ) -> tuple[Reading, Position | None]:
        blank = self._blank(place, start, links)
        if blank.scope == "no_dm":
            return blank, None
        fetcher = await self._fetcher(place, start, limit, limits)
        with budget.leaving_time_for_names():
            await fetcher.walk()
            fitter = PageFitter(self._sources, blank, await fetcher.finish(limits.room))
        return fitter.result(await fitter.most_that_fit(limits))

    async def pages(
        self, starts: Sequence[tuple[Place, Position]], *, limit: int | None, links: bool, limits: Limits
    ) -> tuple[Readings, list[Position]]:
        """Of several conversations. One that fails does not stop the others."""
        parts = []
        for place, start in starts:
            fetcher = await self._fetcher(place, start, limit, limits) if start.channel else None
            parts.append(Part(self._blank(place, start, links), start, fetcher))
        return await read_together(self._sources, parts, limits)

    async def around(
        self, target: Target, selection: Selection, *, limit: int | None, links: bool, limits: Limits
    ) -> tuple[Reading, Position | None]:
        message = target.message
        channel = (await self._conversations.readable(target.place)).id
        fetched = Fetched(Position(channel, selection, None, is_one_thread=True, is_first=True))
        is_thread = message.is_reply or message.reply_count or selection.find
        blank = self._blank(target.place, fetched.start, links)
        blank = replace(blank, scope="thread" if is_thread else "neighbours", asked_for=target.shown)
        fitter = PageFitter(self._sources, blank, fetched)
        most = None if limit is None else limit + 1  # The message itself, or its parent, does not count.
        if is_thread:
            return fitter.result(await self._fetch_thread(message, fitter, fetched, most, limits))

        others = await neighbours(self._sources.api, channel, message)
        others = [other for other in others if other is message or selection.window.holds(other.at)]
        nearest_first = sorted(others, key=lambda other: abs(other.at - message.at))
        fetched.threads = [Thread(other.at, other, shows_parent=True) for other in nearest_first]
        fetched.ready = len(others)
        kept = await fitter.most_that_fit(limits, most)
        del fetched.threads[kept:]
        return fitter.result(kept)

    async def _fetch_thread(
        self, message: Message, fitter: PageFitter, fetched: Fetched, most: int | None, limits: Limits
    ) -> int:
        """Returns how many of its messages to show."""
        selection = fetched.start.selection
        window = selection.window
        whole = ReplyRange.within(message.root, window)
        found = await fetch_replies(self._sources.api, fetched.start.channel, whole)
        parent = found.parent or (None if message.is_reply else message)
        everything = [parent, *found.messages] if parent else found.messages
        wanted = await holding(self._sources, everything, selection.find) if selection.find else everything
        replies = [each for each in wanted if each is not parent]
        thread = Thread(
            message.root, parent, shows_parent=parent in wanted, missing=[found.missing] if found.missing else []
        )
        thread.replies = replies if selection.oldest_first else replies[::-1]
        fetched.threads, fetched.ready, fetched.failure = [thread], 1, found.failure
        fetched.looked_through = len(everything)
        fetched.totals = Totals(1, parent.reply_count, is_exact=True) if parent else None
        kept = await fitter.most_that_fit(limits, most)
        is_shown = any(other.at == message.at for other in fetched.messages()[:kept])
        is_wanted = message.is_reply and window.holds(message.at) and not (selection.find or selection.oldest_first)
        if is_shown or not is_wanted:
            return kept

        # The newest replies crowd the message out, so this page ends at it and the cursor has the others.
        thread.missing = [whole._replace(first=message.at + 1)]
        if found.missing and found.missing.first < message.at:
            thread.missing.append(whole._replace(last=message.at - 1))
            thread.replies = [message]
        else:
            thread.replies = [message, *(reply for reply in thread.replies if reply.at < message.at)]
        thread.shows_parent = parent is not None and least_size(parent, limits) < _LONG_PARENT
        return await fitter.most_that_fit(limits, most)
