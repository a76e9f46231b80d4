"""Looks at one conversation's own messages, and decides which of them the user has missed."""

from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, NotFound, SlackRefusal, Throttled
from agy_slack.markup.pings import pinged
from agy_slack.models import Conversation, Message, message_key
from agy_slack.parse.times import DAY, Window
from agy_slack.records.positions import END_OF_TIME
from agy_slack.records.unreads import Urgency
from agy_slack.workspace.history import LARGEST_HISTORY_PAGE, History, find_message
from agy_slack.workspace.slack_search import LONGEST_LAG, days_around, term_for
from agy_slack.workspace.threads import least_size
from agy_slack.workspace.unreads.inspection import Inspection
from agy_slack.workspace.unreads.judging import is_said_by
from agy_slack.workspace.unreads.progress import Missed

_MOST_HISTORY_PAGES = 6
_SMALL_PAGE, _LARGE_PAGE = 200, 500


class ConversationInspection(Inspection):
    async def _read_history(self) -> None:
        check, findings = self._check, self._findings
        if not await self._is_worth_reading():
            return
        history = self._history()
        messages: list[Message] = []
        for _ in range(_MOST_HISTORY_PAGES):
            batch = await history.more()
            history.size = LARGEST_HISTORY_PAGE
            messages += batch
            self._learn_from(batch)
            findings.missed = await self._unread(messages)
            is_stale = not findings.missed and not check.resume_at and history.latest < self._question.urgent_since
            is_finished = history.exhausted or is_stale or history.latest < self._oldest_of_interest()
            findings.resume_at = None if is_finished else history.latest
            if is_finished or self._has_enough():
                break

        walked = {message.at for message in messages}
        for at in check.mentions:
            if history.latest < at <= (check.resume_at or END_OF_TIME) and at not in walked:
                await self._queue_if_reply(at)
        if findings.resume_at is not None:
            for at in check.mentions:
                if at <= findings.resume_at and (mention := await self._mention(at)):
                    findings.missed += await self._unread([mention], is_from_search=True)

    async def _from_search(self) -> list[Missed]:
        failure = self._findings.failure
        with suppress(*SLACK_FAILURES), budget.within(patience=0):
            await self._read_marker()
        is_capped = isinstance(failure, Throttled) and failure.seconds > self._scan.limits.seconds
        was_searched = self._conversation.kind == "dm" and self._hits()  # By the search for `to:me`.
        if is_capped and not was_searched:
            await self._search_this_conversation()
        top_level = [hit for hit in self._hits_not_yet_found() if not hit.is_reply]
        found = self._judged(top_level, is_from_search=True)
        # Without a marker, a channel's messages are more likely read than not.
        return [missed for missed in found if not missed.may_be_read or missed.urgency != Urgency.CHANNEL]

    async def _is_worth_reading(self) -> bool:
        """A conversation's info can spare a history call: it gives the read marker, and a DM's newest message."""
        check, question = self._check, self._question
        if check.is_favoured or check.resume_at or question.channel:
            await self._read_marker()
            return True
        newest = check.newest_hit
        if self._conversation.kind == "dm" and not newest:
            current = await self._info()
            if current is None or (current.latest is not None and current.latest < question.urgent_since):
                return False
            newest = END_OF_TIME if current.latest is None else current.latest
        if not newest or newest > (await self._read_marker() or 0):
            return True
        check.urgency, check.is_favoured = Urgency.UNLIKELY, True
        self._findings.is_put_off = True
        return False

    async def _info(self) -> Conversation | None:
        try:
            found = await self._scan.reads.call("conversations.info", channel=self._conversation.id)
        except SlackRefusal as refusal:
            if refusal.code != "channel_not_found":
                raise
            return None
        current = Conversation.parse(found["channel"])
        is_trusted = self._scan.assumptions.trust_marker_of(self._conversation)
        self._progress.read_markers[current.id] = current.last_read if is_trusted else None
        return current

    async def _read_marker(self) -> int | None:
        needs_slacks = self._question.basis != "window" and self._own_mark(0) is None
        if needs_slacks and self._conversation.id not in self._progress.read_markers:
            await self._info()
        return self._known_marker()

    def _known_marker(self) -> int | None:
        """How far the user has read. None when Slack has not said."""
        if self._question.basis == "window":
            return 0
        if (own := self._own_mark(0)) is not None:
            return own
        marker = self._progress.read_markers.get(self._conversation.id)
        return marker and self._capped_marker(marker)

    def _oldest_of_interest(self) -> int:
        if marker := self._known_marker():
            return marker + 1
        usual = self._question.since_for(Urgency.DM if self._conversation.is_direct else Urgency.CHANNEL)
        return min([usual, *self._check.mentions])

    def _history(self) -> History:
        """It runs past the marker, since older parents show which threads have new replies."""
        is_long_unread = self._oldest_of_interest() < self._question.asked_at - 3 * DAY
        size = _LARGE_PAGE if self._check.newest_hit and is_long_unread else _SMALL_PAGE
        return History(self._scan.reads, self._conversation.id, self._check.resume_at or END_OF_TIME, size)

    def _has_enough(self) -> bool:
        limits, missed = self._scan.limits, self._findings.missed
        is_full = sum(least_size(each.message, limits) for each in missed) > limits.room
        return is_full and not self._scan.counts_everything

    async def _unread(self, messages: list[Message], *, is_from_search: bool = False) -> list[Missed]:
        if any(map(self._is_recent, self._wanted(messages, Urgency.CHANNEL))):
            await self._read_marker()
        return self._judged(messages, is_from_search=is_from_search)

    def _judged(self, messages: list[Message], *, is_from_search: bool) -> list[Missed]:
        marker = self._known_marker()
        is_found = bool(self._check.resume_at or self._question.channel)
        unread = self._unread_among(marker, self._wanted(messages, Urgency.CHANNEL), is_found=is_found)
        by_moment = {message.at: message for message in messages}
        found = [self._in_its_thread(missed, by_moment) for missed in self._unanswered(unread, messages)]
        return [missed._replace(may_be_read=marker is None, is_from_search=is_from_search) for missed in found]

    def _in_its_thread(self, missed: Missed, by_moment: dict[int, Message]) -> Missed:
        """A reply in one of the user's threads is no less so for being sent to the channel too."""
        reply = missed.message
        if not reply.is_broadcast or missed.urgency != Urgency.CHANNEL:
            return missed
        parent = by_moment.get(reply.root) or reply.quoted_parent
        if parent is None or parent.raw.get("subscribed") is False or self._thread_urgency(parent) != Urgency.THREAD:
            return missed
        return missed._replace(urgency=Urgency.THREAD, parent=parent)

    async def _mention(self, at: int) -> Message | None:
        if message_key(self._conversation.id, at) in self._progress.shown_messages or at <= (self._known_marker() or 0):
            return None
        hit = next((hit for hit in self._hits() if hit.at == at), None)
        # A hit has no reactions or replies, so it cannot show whether the user has answered.
        if hit and self._question.only != "needs_reply":
            return hit
        with suppress(NotFound):
            return await find_message(self._scan.reads, self._conversation.id, at)
        return None

    async def _queue_if_reply(self, at: int) -> None:
        """A hit that history lacks was deleted, or is a reply whose link did not say so."""
        with suppress(NotFound):
            reply = await find_message(self._scan.reads, self._conversation.id, at)
            self._progress.queue_thread(self._conversation.id, reply.root, self._urgency(reply, Urgency.UNLIKELY))

    def _learn_from(self, messages: list[Message]) -> None:
        check, progress = self._check, self._progress
        check.newest_seen = max([check.newest_seen, *(message.at for message in messages)])
        my_posts = [message.at for message in messages if is_said_by(message, self._me)]
        check.my_latest_post = max([check.my_latest_post, *my_posts])

        recent = list(filter(self._is_recent, self._wanted(messages, Urgency.CHANNEL)))
        if not check.newest_hit and not self._question.channel and any(map(self._should_be_a_hit, recent)):
            progress.searched_to = None  # So its silence about the other conversations shows nothing.
        if not check.is_likely and not check.is_favoured:  # If it holds something, its marker is worth waiting for.
            check.urgency = min((missed.urgency for missed in recent), default=check.urgency)

        with_new_replies = list(filter(self._has_new_replies, messages))
        for parent in with_new_replies:
            progress.queue_thread(self._conversation.id, parent.at, self._thread_urgency(parent))
        without = {message.at for message in messages} - {parent.at for parent in with_new_replies}
        progress.skip_threads(self._conversation.id, without)

    def _should_be_a_hit(self, missed: Missed) -> bool:
        searched = Window(
            max(self._progress.searched_to or 0, self._question.since), self._question.asked_at - LONGEST_LAG
        )
        return searched.holds(missed.message.at) and not self._is_from_bot(missed.message)

    def _has_new_replies(self, parent: Message) -> bool:
        read_to = self._own_mark(parent.at) or self._capped_marker(self._thread_marker(parent))
        if self._question.basis == "window":
            read_to = 0
        since = self._question.since_for(Urgency.DM if self._conversation.is_direct else Urgency.THREAD)
        are_all_mine = parent.raw.get("reply_users") == [self._me]
        return parent.replied_since(max(since, read_to + 1)) and not are_all_mine

    def _thread_urgency(self, parent: Message) -> Urgency:
        if self._conversation.is_direct:
            return Urgency.DM
        took_part = self._me in (parent.user, *(parent.raw.get("reply_users") or ()))
        if took_part or parent.raw.get("subscribed") or self._me in pinged(parent):
            return Urgency.THREAD
        return Urgency.UNLIKELY

    async def _search_this_conversation(self) -> None:
        """Under Slack's cap, search allows twenty calls for each one of history."""
        window = Window(self._oldest_of_interest())
        query = f"{term_for(self._conversation)} {days_around(window, self._sources.zone)}"
        with suppress(*SLACK_FAILURES), budget.within(patience=0):
            self._scan.sightings.add((await self._sources.search.page(query)).hits)
