"""Messages as they come to a conversation or a thread, by polling."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Unavailable
from agy_slack.models import Message, Place, micros
from agy_slack.parse.times import HOUR, MINUTE, SECOND, Window, moment_of
from agy_slack.records.messages import Reading
from agy_slack.records.pages import Gap, Limits
from agy_slack.records.positions import Lookout, ReplyRange
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.history import LARGEST_HISTORY_PAGE, History, fetch_replies
from agy_slack.workspace.showing import show
from agy_slack.workspace.slack_search import days_around, query_of
from agy_slack.workspace.sources import Sources

# Thirty calls a minute, of the fifty that Slack allows.
POLL_SECONDS = 2
_SECONDS_A_POLL = 8
_BETWEEN_SEARCHES = 20 * SECOND
_RECENT_PARENTS, _MOST_SEARCH_PAGES = 100, 5
_JUST_ASKED = 10 * MINUTE
_TOP_LEVEL = 0
"""Stands for the conversation itself, where a thread's root would be."""


@dataclass
class _Poll:
    new: dict[int, list[Message]] = field(default_factory=dict)
    """By thread, and under zero for the top level."""
    parents: dict[int, Message] = field(default_factory=dict)
    latest: list[Message] = field(default_factory=list)
    """The last messages there, new or not. Newest first."""
    parents_checked_to: int | None = None

    def messages(self) -> list[Message]:
        """Oldest first. A reply that was also sent to the channel comes once."""
        by_time = {each.at: each for found in self.new.values() for each in found if not each.is_notice}
        return [by_time[at] for at in sorted(by_time)]


class Arrivals:
    def __init__(self, sources: Sources, conversations: Conversations) -> None:
        self._sources = sources
        self._conversations = conversations

    def _now(self) -> int:
        return moment_of(self._sources.now())

    async def begin(self, place: Place, root: int, since: int | None, *, after_my_last: bool) -> Lookout:
        """With `after_my_last`, an answer to what the user has just posted counts even if it has already come."""
        conversation = await self._conversations.readable(place)
        # In a DM, an answer comes beside a message as often as under it.
        lookout = Lookout(conversation.id, 0 if conversation.is_direct else root, self._now())
        if since is not None:
            return replace(lookout, after=since - 1)
        just_now = self._now() - _JUST_ASKED
        recent = await self._poll(place, replace(lookout, after=just_now, searched_at=self._now()))
        mine = [each.at for each in recent.messages() if each.user == self._sources.me.id]
        if mine and after_my_last:
            return replace(lookout, after=max(mine))
        # This machine's clock may be ahead of Slack's, so the last message marks the start where it is recent.
        return replace(lookout, after=max([just_now, *(each.at for each in recent.messages())]))

    async def wait(self, place: Place, lookout: Lookout, seconds: float, *, links: bool, limits: Limits) -> Reading:
        """Until someone else posts. What is shown is marked in the lookout."""
        end = budget.clock() + seconds
        poll = _Poll()
        while True:
            failure = None
            try:
                poll = await self._poll(place, lookout)
            except Unavailable as unavailable:
                failure = unavailable
            has_answer = any(message.user != self._sources.me.id for message in poll.messages())
            if has_answer or budget.clock() >= end or budget.remaining() < _SECONDS_A_POLL:
                reading = await self._shown(place, lookout, poll, links=links, limits=limits)
                return replace(reading, gaps=(Gap("failure", failure),) if failure else ())
            await budget.idle(min(POLL_SECONDS, end - budget.clock()))

    async def _poll(self, place: Place, lookout: Lookout) -> _Poll:
        await self._conversations.readable(place)
        poll = _Poll()
        with budget.within(_SECONDS_A_POLL):
            roots = {lookout.root}
            if not lookout.root:
                recent, searched = await budget.both(self._top_level(lookout, poll), self._search(place, lookout))
                roots = recent | searched
            await budget.together(*(self._replies(lookout, root, poll) for root in roots))
        return poll

    async def _top_level(self, lookout: Lookout, poll: _Poll) -> set[int]:
        """Returns the threads that have new replies."""
        history = History(self._sources.api, lookout.channel, size=_RECENT_PARENTS)
        while not history.exhausted and history.latest > lookout.mark(_TOP_LEVEL):
            poll.latest += await history.more()
            history.size = LARGEST_HISTORY_PAGE
        poll.parents_checked_to = None if history.exhausted else history.latest + 1
        new = (message for message in poll.latest if message.at > lookout.mark(_TOP_LEVEL))
        # A reply that was also sent to the channel may have been shown with its thread.
        poll.new[_TOP_LEVEL] = [
            each for each in new if not each.is_reply or each.at > lookout.shown_to.get(each.root, 0)
        ]
        parents = (message for message in poll.latest if message.reply_count)
        return {parent.at for parent in parents if micros(parent.raw.get("latest_reply")) > lookout.mark(parent.at)}

    async def _search(self, place: Place, lookout: Lookout) -> set[int]:
        """For new replies under older parents."""
        if self._now() - lookout.searched_at < _BETWEEN_SEARCHES:
            return set()
        lookout.searched_at = self._now()
        reach = max(lookout.after, lookout.searched_to - _JUST_ASKED)
        assumptions = self._sources.assumptions()
        where = assumptions.place_term(self._conversations.existing(place))
        query = query_of(where, assumptions.threads_term, days_around(Window(reach), self._sources.zone))
        roots: set[int] = set()
        with suppress(*SLACK_FAILURES), budget.if_spare():
            for number in range(1, _MOST_SEARCH_PAGES + 1):
                page = await self._sources.search.page(query, number)
                hits = (hit.message for hit in page.hits if hit.conversation.id == lookout.channel)
                roots |= {hit.root for hit in hits if hit.is_reply and hit.at > lookout.mark(hit.root)}
                if page.is_last or page.reaches(reach):
                    break
            lookout.searched_to = self._now()
        return roots

    async def _replies(self, lookout: Lookout, root: int, poll: _Poll) -> None:
        first = 0 if lookout.root else lookout.mark(root) + 1
        found = await fetch_replies(self._sources.api, lookout.channel, ReplyRange(root, first))
        if found.failure:
            raise found.failure
        poll.new[root] = [reply for reply in found.messages if reply.at > lookout.mark(root)]
        if not lookout.root:
            poll.new[root] = [
                each for each in poll.new[root] if not each.is_broadcast or each.at > lookout.mark(_TOP_LEVEL)
            ]
        if found.parent:
            poll.parents[root] = found.parent
            if lookout.root:
                poll.latest = [*reversed(found.messages), found.parent]

    async def _shown(self, place: Place, lookout: Lookout, poll: _Poll, *, links: bool, limits: Limits) -> Reading:
        new = poll.messages()
        last = [] if new else [message for message in poll.latest if not message.is_notice][:1]
        shown = await show(self._sources, dict.fromkeys([*new, *poll.parents.values(), *last], place))
        blank = Reading(
            now=self._sources.now(),
            place=place,
            scope="arrivals",
            window=Window(lookout.after + 1),
            last_before=shown[last[0]] if last else None,
            parents_checked_to=poll.parents_checked_to,
            with_links=links,
        )

        def first(count: int) -> Reading:
            roots = {message.root for message in new[:count]} - {message.at for message in new[:count]}
            parents = tuple(shown[parent] for root, parent in poll.parents.items() if root in roots)
            return replace(blank, messages=tuple(shown[message] for message in new[:count]), parents=parents)

        kept = limits.most_that_fit(len(new), first)
        for root, messages in poll.new.items():
            if passed := [each.at for each in messages if kept == len(new) or each.at < new[kept].at]:
                lookout.shown_to[root] = max(passed)
        if kept == len(new) and poll.new:
            self._forget_the_past(lookout)
        return replace(first(kept), has_more_waiting=kept < len(new))

    def _forget_the_past(self, lookout: Lookout) -> None:
        """So that a lookout stays small however long it is kept."""
        needs_no_search = lookout.root or self._sources.search.closed
        lookout.after = max(lookout.after, (self._now() if needs_no_search else lookout.searched_to) - HOUR)
        lookout.shown_to = {root: at for root, at in lookout.shown_to.items() if at > lookout.after}
