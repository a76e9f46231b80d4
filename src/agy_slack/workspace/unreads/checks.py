"""Looks at one conversation or thread, and decides which of its messages the user has missed."""

from contextlib import suppress
from dataclasses import dataclass, field

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, NotFound, Problem, Throttled
from agy_slack.markup.pings import pinged
from agy_slack.models import Conversation, Message, micros
from agy_slack.parse.times import Window
from agy_slack.records.pages import Limits
from agy_slack.records.unreads import Urgency
from agy_slack.workspace.history import END_OF_TIME, History, ReplyRange, fetch_replies, find_message
from agy_slack.workspace.paging import least_size
from agy_slack.workspace.slack_search import LONGEST_LAG, days_around, term_for
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.unreads.answering import answered
from agy_slack.workspace.unreads.progress import Missed, PendingCheck, Progress, message_key

_MOST_HISTORY_PAGES = 8


@dataclass
class Findings:
    missed: list[Missed] = field(default_factory=list)
    resume_at: int | None = None
    """Where to go on, when the backlog is longer than what was fetched."""
    failure: Problem | None = None


@dataclass(frozen=True)
class Inspector:
    """What every check in one call shares."""

    sources: Sources
    progress: Progress
    limits: Limits
    my_groups: list[str]
    search_hits: dict[str, dict[int, Message]]

    async def run(self, check: PendingCheck, conversation: Conversation) -> Findings:
        inspection = (_ThreadInspection if check.root else _ConversationInspection)(self, check, conversation)
        findings, rules = inspection.findings, self.sources.rules
        try:
            if await rules.allows(conversation):
                await inspection.read_history()
        except SLACK_FAILURES as failure:
            findings.failure = failure
            # When history cannot be had, search's own copy of a message is better than silence.
            with suppress(*SLACK_FAILURES):
                if check.is_likely and await rules.allows(conversation):
                    findings.missed += await inspection.from_search()
        findings.missed = [missed for missed in findings.missed if missed.key not in self.progress.shown_messages]
        return findings


class _Inspection:
    def __init__(self, inspector: Inspector, check: PendingCheck, conversation: Conversation) -> None:
        self.findings = Findings()
        self._inspector = inspector
        self._sources = inspector.sources
        self._progress = inspector.progress
        self._check = check
        self._conversation = conversation
        self._me = inspector.sources.me.id

    def _is_news(self, message: Message) -> bool:
        if message.is_notice or message.is_tombstone:
            return False
        return message.at >= self._progress.since and message.user != self._me

    def _urgency(self, message: Message, otherwise: Urgency) -> Urgency:
        if self._conversation.is_direct and self._progress.wants(Urgency.DM):
            return Urgency.DM
        if not pinged(message).isdisjoint([self._me, *self._inspector.my_groups]):
            return Urgency.MENTION
        return otherwise

    def _wanted(self, messages: list[Message], otherwise: Urgency) -> list[Missed]:
        """Those that the call asks for, read or not."""
        dealt_with: set[Message] = set()
        if self._progress.only == "needs_reply":
            is_dm = self._conversation.is_direct
            dealt_with = answered(messages, self._me, is_dm=is_dm, my_latest_post=self._check.my_latest_post)
        news = (message for message in messages if self._is_news(message) and message not in dealt_with)
        found = (Missed(self._urgency(message, otherwise), self._conversation, message) for message in news)
        return [missed for missed in found if self._progress.wants(missed.urgency)]

    def _search_hits(self) -> dict[int, Message]:
        return self._inspector.search_hits.get(self._conversation.id, {})

    def _hits_not_yet_found(self) -> list[Message]:
        found = {missed.message.at for missed in self.findings.missed}
        return [hit for hit in self._search_hits().values() if hit.at not in found]


class _ConversationInspection(_Inspection):
    async def read_history(self) -> None:
        if await self._is_quiet_dm():
            return
        check, findings = self._check, self.findings
        history = History(self._sources.api, self._conversation.id, check.resume_at or END_OF_TIME)
        messages: list[Message] = []
        for _ in range(_MOST_HISTORY_PAGES):
            batch = await history.more()
            messages += batch
            self._learn_from(batch)
            findings.missed = await self._unread(messages)
            is_finished = history.exhausted or history.latest < self._oldest_of_interest()
            findings.resume_at = None if is_finished else history.latest
            if is_finished or self._fills_a_result():
                break

        walked = {message.at for message in messages}
        for at in check.mentions:
            if history.latest < at <= (check.resume_at or END_OF_TIME) and at not in walked:
                await self._queue_if_reply(at)
        if findings.resume_at is not None:
            further_back = [await self._mention(at) for at in check.mentions if at <= findings.resume_at]
            findings.missed += await self._unread(list(filter(None, further_back)), is_from_search=True)

    async def from_search(self) -> list[Missed]:
        failure = self.findings.failure
        is_capped = isinstance(failure, Throttled) and failure.seconds > self._inspector.limits.seconds
        was_searched = self._conversation.kind == "dm" and self._search_hits()  # By the search for `to:me`.
        if is_capped and not was_searched:
            await self._search_this_conversation()
        top_level = [hit for hit in self._hits_not_yet_found() if not hit.is_reply]
        return await self._unread(top_level, is_from_search=True)

    def _fills_a_result(self) -> bool:
        limits = self._inspector.limits
        return sum(least_size(missed.message, limits) for missed in self.findings.missed) > limits.room

    def _oldest_of_interest(self) -> int:
        progress = self._progress
        if not progress.uses_read_markers:
            return progress.since
        return max(progress.since, (progress.read_markers.get(self._conversation.id) or 0) + 1)

    async def _read_marker(self) -> int | None:
        """How far the user has read. None when Slack does not say."""
        markers, channel = self._progress.read_markers, self._conversation.id
        if not self._progress.uses_read_markers:
            return 0
        if channel not in markers:
            current = await self._sources.conversations.fetch(channel)
            markers[channel] = current.last_read if current else None
        return markers[channel]

    async def _unread(self, messages: list[Message], *, is_from_search: bool = False) -> list[Missed]:
        wanted = self._wanted(messages, Urgency.CHANNEL)
        if not wanted:
            return []
        marker = await self._read_marker()
        unread = (missed for missed in wanted if missed.message.at > (marker or 0))
        return [missed._replace(may_be_read=marker is None, is_from_search=is_from_search) for missed in unread]

    async def _is_quiet_dm(self) -> bool:
        """A DM's info names its newest message, which spares a history call."""
        progress, conversation = self._progress, self._conversation
        if conversation.kind != "dm" or self._check.has_search_hits or conversation.id in progress.read_markers:
            return False
        current = await self._sources.conversations.fetch(conversation.id)
        if current is None:
            return True
        progress.read_markers[conversation.id] = current.last_read
        return current.latest is not None and current.latest < progress.since

    async def _mention(self, at: int) -> Message | None:
        if message_key(self._conversation.id, at) in self._progress.shown_messages:
            return None
        if at <= (await self._read_marker() or 0):
            return None
        # A hit has no reactions or replies, so it cannot show whether the user has answered.
        if self._progress.only != "needs_reply" and at in self._search_hits():
            return self._search_hits()[at]
        with suppress(NotFound):
            return await find_message(self._sources.api, self._conversation.id, at)
        return None

    async def _queue_if_reply(self, at: int) -> None:
        """A hit that history lacks was deleted, or is a reply whose link did not say so."""
        with suppress(NotFound):
            reply = await find_message(self._sources.api, self._conversation.id, at)
            self._progress.queue_thread(self._conversation.id, reply.root, self._urgency(reply, Urgency.UNLIKELY))

    def _learn_from(self, messages: list[Message]) -> None:
        check, progress = self._check, self._progress
        my_posts = [message.at for message in messages if message.user == self._me]
        check.my_latest_post = max([check.my_latest_post, *my_posts])

        indexed = Window(progress.searched_to, progress.started - LONGEST_LAG)
        search_should_have_seen = any(self._is_news(message) and indexed.holds(message.at) for message in messages)
        if search_should_have_seen and not check.has_search_hits:
            progress.searched_to = None  # So its silence about the other conversations shows nothing.

        for parent in messages:
            if self._has_new_replies(parent):
                progress.queue_thread(self._conversation.id, parent.at, self._thread_urgency(parent))
        if not check.is_likely:  # If it holds something after all, its read marker is worth waiting for.
            check.urgency = min(
                (each.urgency for each in self._wanted(messages, Urgency.CHANNEL)), default=check.urgency
            )

    def _has_new_replies(self, parent: Message) -> bool:
        read_to = micros(parent.raw.get("last_read")) if self._progress.uses_read_markers else 0
        are_all_mine = parent.raw.get("reply_users") == [self._me]
        return parent.replied_since(max(self._progress.since, read_to + 1)) and not are_all_mine

    def _thread_urgency(self, parent: Message) -> Urgency:
        if self._conversation.is_direct:
            return Urgency.DM
        took_part = self._me in (parent.user, *(parent.raw.get("reply_users") or ()))
        if took_part or parent.raw.get("subscribed") or self._me in pinged(parent):
            return Urgency.THREAD
        return Urgency.UNLIKELY

    async def _search_this_conversation(self) -> None:
        """Under Slack's cap, search allows twenty calls for each one of history."""
        conversation = self._conversation
        window = Window(max(self._progress.since, await self._read_marker() or 0))
        query = f"{term_for(conversation)} {days_around(window, self._sources.zone)}"
        with suppress(*SLACK_FAILURES), budget.within(patience=0):
            found = (await self._sources.search.page(query)).hits
            hits = {hit.message.at: hit.message for hit in found if hit.conversation.id == conversation.id}
            self._inspector.search_hits.setdefault(conversation.id, {}).update(hits)


class _ThreadInspection(_Inspection):
    async def read_history(self) -> None:
        check, findings = self._check, self.findings
        found = await fetch_replies(
            self._sources.api, self._conversation.id, ReplyRange(check.root, check.resume_at or 0)
        )
        parent = found.parent
        joined_at = self._when_i_joined(parent, found.messages)
        marker = micros(parent.raw.get("last_read")) if parent else 0
        may_be_read = self._progress.uses_read_markers and not marker
        read_to = (marker or self._my_last_sign(found.messages)) if self._progress.uses_read_markers else 0

        # A reply that was also sent to the channel is found with the channel's own messages.
        replies = [reply for reply in found.messages if not reply.is_broadcast or reply.user == self._me]
        for missed in self._wanted(replies, Urgency.THREAD):
            is_before_i_joined = missed.urgency == Urgency.THREAD and missed.message.at <= joined_at
            if missed.message.at > read_to and not is_before_i_joined:
                findings.missed.append(missed._replace(parent=parent, may_be_read=may_be_read))

        if found.failure and found.missing:
            findings.resume_at = found.missing.first if found.messages else None
            if joined_at != END_OF_TIME:
                check.urgency = min(check.urgency, Urgency.THREAD)
            raise found.failure

    async def from_search(self) -> list[Missed]:
        uses_markers = self._progress.uses_read_markers
        replies = [hit for hit in self._hits_not_yet_found() if hit.is_reply and hit.root == self._check.root]
        read_to = self._my_last_sign(replies) if uses_markers else 0
        unread = (missed for missed in self._wanted(replies, Urgency.THREAD) if missed.message.at > read_to)
        return [missed._replace(may_be_read=uses_markers, is_from_search=True) for missed in unread]

    def _when_i_joined(self, parent: Message | None, replies: list[Message]) -> int:
        """`END_OF_TIME` for a thread that the user is not in."""
        joined_on_earlier_page = self._check.resume_at and self._check.urgency <= Urgency.THREAD
        if joined_on_earlier_page or (parent and parent.raw.get("subscribed")):
            return 0
        thread = [parent, *replies] if parent else replies
        involving_me = (message for message in thread if message.user == self._me or self._me in pinged(message))
        return min((message.at for message in involving_me), default=END_OF_TIME)

    def _my_last_sign(self, replies: list[Message]) -> int:
        """Without a marker, the user has at least read up to their own last reply or reaction."""
        mine = (reply for reply in replies if reply.user == self._me or reply.reactions_by(self._me))
        return max((reply.at for reply in mine), default=0)
