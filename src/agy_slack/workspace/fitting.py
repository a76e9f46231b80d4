"""Makes a record of as much of a fetched page as the front end takes."""

from dataclasses import replace

from agy_slack.models import Message
from agy_slack.records.messages import Reading, Remainder, ShownMessage
from agy_slack.records.pages import Gap, Limits
from agy_slack.records.positions import Position
from agy_slack.workspace.showing import show
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.threads import Fetched, least_size


class PageFitter:
    def __init__(self, sources: Sources, blank: Reading, fetched: Fetched) -> None:
        self._sources = sources
        self._blank = blank
        self._fetched = fetched
        self._shown: dict[Message, ShownMessage] = {}
        self._parents: dict[int, Message] = {}
        """By their moment, for replies that may be shown without them."""

    async def most_that_fit(self, limits: Limits, most: int | None = None) -> int:
        fetched = self._fetched
        messages = fetched.messages()[:most]
        sizes = [least_size(message, limits) for message in messages]
        messages = messages[: limits.most_of_size(len(messages), lambda kept: sum(sizes[:kept]))]
        self._find_parents(messages)
        parents = self._parents.values()
        wanted = (each for each in (*messages, *parents) if each not in self._shown and self._is_listed(each))
        lacks_replies = not self._blank.with_replies or self._blank.scope == "neighbours"
        self._shown |= await show(self._sources, dict.fromkeys(wanted, self._blank.place), closed=lacks_replies)
        return limits.most_that_fit(len(messages), self.record)

    def _find_parents(self, messages: list[Message]) -> None:
        fetched = {thread.at: thread.parent for thread in self._fetched.threads if not thread.shows_parent}
        for reply in (message for message in messages if message.is_reply and message.root not in self._parents):
            if parent := fetched.get(reply.root) or reply.quoted_parent:
                self._parents[reply.root] = parent

    def _is_listed(self, message: Message) -> bool:
        asked_for = self._blank.asked_for
        return not message.is_notice or (asked_for is not None and message.at == asked_for.at)

    def record(self, kept: int) -> Reading:
        fetched = self._fetched
        messages = fetched.messages()[:kept]
        listed = tuple(self._shown[message] for message in messages if self._is_listed(message))
        roots = {message.root for message in listed} - {message.at for message in listed}
        context = (parent for root, parent in self._parents.items() if root in roots)
        return replace(
            self._blank,
            messages=listed,
            parents=tuple(self._shown[parent] for parent in context if parent in self._shown),
            notices=len(messages) - len(listed),
            looked_through=fetched.looked_through,
            threads_with_gaps=frozenset(thread.at for thread in fetched.threads if thread.missing and fetched.failure),
        )

    def result(self, kept: int) -> tuple[Reading, Position | None]:
        fetched, old = self._fetched, self._fetched.old_threads
        record, rest = self.record(kept), fetched.rest(kept)
        gaps = [Gap("free_plan")] if fetched.is_limited_by_plan else []
        will_look_again = rest is not None and rest.resume_at is not None and not record.oldest_first
        if old.scanned_to and not will_look_again:
            if old.retry:
                gaps.append(Gap("failure", old.search_problem))
            elif old.search_problem:
                gaps.append(Gap("older_parents", old.search_problem, moment=old.scanned_to))
            else:
                record = replace(record, parents_checked_to=old.scanned_to)
        if fetched.failure:
            gaps.append(Gap("failure", fetched.failure))
        if rest:
            threads = len({replies.root for replies in rest.replies_left})
            remainder = Remainder(threads, rest.resume_at, has_older_parents=rest.older_parents is not None)
            totals = fetched.totals and fetched.totals._replace(older_threads=len(old.parents))
            record = replace(record, remainder=remainder, totals=totals)
        return replace(record, gaps=tuple(gaps)), rest
