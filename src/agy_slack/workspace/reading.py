"""A window of a conversation, or one message with its thread or its neighbours."""

from dataclasses import replace

from agy_slack.models import Message, Place
from agy_slack.parse.times import Window
from agy_slack.records.messages import Reading, Remainder, ShownMessage
from agy_slack.records.pages import Gap, Limits
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.history import END_OF_TIME, ReplyRange, fetch_replies, neighbours
from agy_slack.workspace.messages import Target
from agy_slack.workspace.paging import Fetched, PageFetcher, Position, Thread, least_size
from agy_slack.workspace.showing import show
from agy_slack.workspace.sources import Sources

__all__ = ["Position", "Windows"]

_LATEST = 30
_LONG_PARENT = 3000


class Windows:
    """Each method gives what fits, and where the rest begins."""

    def __init__(self, sources: Sources, conversations: Conversations) -> None:
        self._sources = sources
        self._conversations = conversations

    async def first_page(
        self, place: Place, window: Window, *, with_replies: bool, limit: int | None, links: bool, limits: Limits
    ) -> tuple[Reading, Position | None]:
        if self._conversations.has_no_dm(place):
            return Reading(now=self._sources.now(), place=place, window=window, scope="no_dm"), None
        channel = self._conversations.existing(place).id
        start = Position(channel, window, window.latest or END_OF_TIME, with_replies=with_replies)
        return await self.page(place, start, limit=limit, links=links, limits=limits)

    async def page(
        self, place: Place, start: Position, *, limit: int | None, links: bool, limits: Limits
    ) -> tuple[Reading, Position | None]:
        conversation = await self._conversations.readable(place)
        if limit is None and start.window.since is None and not start.is_one_thread:
            limit = limits.page_size(_LATEST)
        fetched = await PageFetcher(self._sources, conversation, start, limit, limits).fetch()
        blank = Reading(
            now=self._sources.now(),
            place=place,
            scope="thread" if start.is_one_thread else "conversation",
            window=start.window,
            with_replies=start.with_replies,
            with_links=links,
        )
        fitter = _Fitter(self._sources, blank, fetched, limits)
        return fitter.result(await fitter.most_that_fit())

    async def around(
        self, target: Target, window: Window, *, limit: int | None, links: bool, limits: Limits
    ) -> tuple[Reading, Position | None]:
        message = target.message
        channel = (await self._conversations.readable(target.place)).id
        fetched = Fetched(Position(channel, window, None, is_one_thread=True))
        blank = Reading(
            now=self._sources.now(),
            place=target.place,
            scope="thread" if message.is_reply or message.reply_count else "neighbours",
            window=window,
            asked_for=target.shown,
            with_links=links,
        )
        fitter = _Fitter(self._sources, blank, fetched, limits)
        most = None if limit is None else limit + 1  # The message itself, or its parent, does not count.
        if blank.scope == "thread":
            return fitter.result(await self._fetch_thread(message, fitter, fetched, most, limits))

        others = await neighbours(self._sources.api, channel, message)
        others = [other for other in others if other is message or window.holds(other.at)]
        nearest_first = sorted(others, key=lambda other: abs(other.at - message.at))
        fetched.threads = [Thread(other.at, other, shows_parent=True) for other in nearest_first]
        fetched.ready = len(others)
        kept = await fitter.most_that_fit(most)
        del fetched.threads[kept:]
        return fitter.result(kept)

    async def _fetch_thread(
        self, message: Message, fitter: "_Fitter", fetched: Fetched, most: int | None, limits: Limits
    ) -> int:
        """Returns how many of its messages to show."""
        window = fetched.start.window
        whole = ReplyRange(message.root, window.since or 0, window.latest or END_OF_TIME)
        found = await fetch_replies(self._sources.api, fetched.start.channel, whole)
        parent = found.parent or (None if message.is_reply else message)
        missing = [found.missing] if found.missing else []
        thread = Thread(message.root, parent, shows_parent=True, replies=found.messages, missing=missing)
        fetched.threads, fetched.ready, fetched.failure = [thread], 1, found.failure
        kept = await fitter.most_that_fit(most)
        is_shown = any(other.at == message.at for other in fetched.messages()[:kept])
        if is_shown or not message.is_reply or not window.holds(message.at):
            return kept

        # The newest replies crowd the message out, so this page ends at it and the cursor has the others.
        thread.missing = [whole._replace(first=message.at + 1)]
        if found.missing and found.missing.first < message.at:
            thread.missing.append(whole._replace(last=message.at - 1))
            thread.replies = [message]
        else:
            thread.replies = [*(reply for reply in found.messages if reply.at < message.at), message]
        thread.shows_parent = parent is not None and least_size(parent, limits) < _LONG_PARENT
        return await fitter.most_that_fit(most)


class _Fitter:
    """Makes a record of as much of what was fetched as the front end takes."""

    def __init__(self, sources: Sources, blank: Reading, fetched: Fetched, limits: Limits) -> None:
        self._sources = sources
        self._blank = blank
        self._fetched = fetched
        self._limits = limits
        self._shown: dict[Message, ShownMessage] = {}

    async def most_that_fit(self, most: int | None = None) -> int:
        fetched, limits = self._fetched, self._limits
        messages = fetched.messages()[:most]
        sizes = [least_size(message, limits) for message in messages]
        messages = messages[: limits.most_of_size(len(messages), lambda kept: sum(sizes[:kept]))]
        parents = [thread.parent for thread in fetched.threads if thread.parent and self._is_context(thread)]
        wanted = (each for each in (*messages, *parents) if each not in self._shown and self._is_listed(each))
        self._shown |= await show(self._sources, dict.fromkeys(wanted, self._blank.place))
        return limits.most_that_fit(len(messages), self._record)

    def _is_context(self, thread: Thread) -> bool:
        return not thread.shows_parent and bool(thread.replies or thread.at in self._fetched.old_threads.parents)

    def _is_listed(self, message: Message) -> bool:
        asked_for = self._blank.asked_for
        return not message.is_notice or (asked_for is not None and message.at == asked_for.at)

    def _record(self, kept: int) -> Reading:
        fetched = self._fetched
        messages = fetched.messages()[:kept]
        listed = tuple(self._shown[message] for message in messages if self._is_listed(message))
        roots = {message.root for message in listed}
        context = (thread.parent for thread in fetched.threads if thread.at in roots and self._is_context(thread))
        return replace(
            self._blank,
            messages=listed,
            parents=tuple(self._shown[parent] for parent in context if parent in self._shown and parent),
            notices=len(messages) - len(listed),
            threads_with_gaps=frozenset(thread.at for thread in fetched.threads if thread.missing and fetched.failure),
        )

    def result(self, kept: int) -> tuple[Reading, Position | None]:
        fetched, old = self._fetched, self._fetched.old_threads
        record, rest = self._record(kept), fetched.rest(kept)
        gaps = [Gap("free_plan")] if fetched.is_limited_by_plan else []
        will_look_again = rest is not None and rest.latest is not None
        if old.scanned_to and not will_look_again:
            if old.search_problem:
                gaps.append(Gap("older_parents", old.search_problem, moment=old.scanned_to))
            else:
                record = replace(record, parents_checked_to=old.scanned_to)
        if fetched.failure:
            gaps.append(Gap("failure", fetched.failure))
        remainder = Remainder(len({replies.root for replies in rest.replies_left}), rest.latest) if rest else None
        return replace(record, gaps=tuple(gaps), remainder=remainder), rest
