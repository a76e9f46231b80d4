"""Looks at one thread, and decides which of its replies the user has missed."""

from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES
from agy_slack.markup.pings import pinged
from agy_slack.models import Message
from agy_slack.records.positions import END_OF_TIME, ReplyRange
from agy_slack.records.unreads import Urgency
from agy_slack.workspace.history import History, fetch_replies
from agy_slack.workspace.unreads.inspection import Inspection
from agy_slack.workspace.unreads.judging import SOON, answered
from agy_slack.workspace.unreads.progress import Missed

_MOST_REPLIES_LOOKED_AROUND = 3


class ThreadInspection(Inspection):
    async def _read_history(self) -> None:
        check, findings = self._check, self._findings
        wanted = ReplyRange(check.root, check.resume_at or 0)
        found = await fetch_replies(self._scan.reads, self._conversation.id, wanted)
        beside = await self._beside(found.parent) if self._conversation.member is False and found.parent else []
        findings.missed = self._judged(found.parent, found.messages, beside)
        if self._conversation.member is False:
            mentions = (reply for reply in found.messages if self._urgency(reply, Urgency.CHANNEL) == Urgency.MENTION)
            with suppress(*SLACK_FAILURES), budget.if_spare():
                await budget.together(*map(self._beside, list(mentions)[-_MOST_REPLIES_LOOKED_AROUND:]))
        check.newest_seen = max([check.newest_seen, check.root, *(reply.at for reply in found.messages)])
        if found.failure and found.missing:
            findings.resume_at = found.missing.first if found.messages else None
            if self._when_i_joined(found.parent, found.messages) != END_OF_TIME:
                check.urgency = min(check.urgency, Urgency.THREAD)
            raise found.failure

    async def _beside(self, mention: Message) -> list[Message]:
        """In a channel that is not joined: what came around a mention, which search may have merged with it."""
        if self._urgency(mention, Urgency.CHANNEL) != Urgency.MENTION:
            return []
        history = History(self._scan.reads, self._conversation.id, mention.at + SOON, oldest=mention.at - SOON)
        beside = [message for message in await history.more() if message.at != mention.at]
        for missed in filter(self._is_recent, self._wanted(beside, Urgency.CHANNEL)):
            if missed.urgency == Urgency.MENTION:
                self._progress.queue_thread(self._conversation.id, missed.message.root, Urgency.MENTION)
        return beside

    async def _from_search(self) -> list[Missed]:
        in_thread = [hit for hit in self._hits_not_yet_found() if hit.root == self._check.root]
        parent = next((hit for hit in in_thread if not hit.is_reply), None)
        replies = [hit for hit in in_thread if hit.is_reply]
        return [missed._replace(is_from_search=True) for missed in self._judged(parent, replies, [])]

    def _judged(self, parent: Message | None, replies: list[Message], beside: list[Message]) -> list[Missed]:
        if self._conversation.member is False:  # Nothing else looks at this channel.
            messages = [parent, *replies] if parent else replies
        else:
            messages = [reply for reply in replies if not self._is_found_in_channel(reply)]
        joined_at = self._when_i_joined(parent, replies)

        def counts(missed: Missed) -> bool:
            return missed.urgency <= Urgency.MENTION or missed.message.at > joined_at

        wanted = list(filter(counts, self._wanted(messages, Urgency.THREAD)))
        marker = self._marker(parent)
        unread = self._unread_among(marker, wanted, is_found=bool(self._check.resume_at))
        if marker is None:
            read_to = self._capped_marker(self._my_last_sign([*messages, *replies]))
            unread = [missed for missed in unread if missed.message.at > read_to]
        answered_in_channel = answered([parent, *beside], (), self._me, is_dm=False) if parent and beside else set()
        return [
            missed._replace(parent=parent if missed.message.is_reply else None, may_be_read=marker is None)
            for missed in self._unanswered(unread, messages)
            if self._question.only != "needs_reply" or missed.message not in answered_in_channel
        ]

    def _is_found_in_channel(self, reply: Message) -> bool:
        """One that was also sent to the channel is, if the call asks for what it counts as there."""
        is_wanted_there = self._question.wants(self._urgency(reply, Urgency.CHANNEL))
        return reply.is_broadcast and reply.user != self._me and is_wanted_there

    def _marker(self, parent: Message | None) -> int | None:
        """How far the user has read. None when Slack does not say."""
        if self._question.basis == "window":
            return 0
        slacks = self._thread_marker(parent) if parent else 0
        return self._own_mark(self._check.root) or self._capped_marker(slacks) or None

    def _when_i_joined(self, parent: Message | None, replies: list[Message]) -> int:
        """`END_OF_TIME` for a thread that the user is not in, or has unfollowed."""
        is_subscribed = parent.raw.get("subscribed") if parent else None
        if is_subscribed is False:
            return END_OF_TIME
        if is_subscribed:
            return self._check.root
        is_seen_in_part = self._check.resume_at or parent is None or parent in self._hits()
        if is_seen_in_part and self._check.urgency <= Urgency.THREAD:
            return self._check.root
        thread = [parent, *replies] if parent else replies
        involving_me = (message for message in thread if message.user == self._me or self._me in pinged(message))
        return min((message.at for message in involving_me), default=END_OF_TIME)

    def _my_last_sign(self, messages: list[Message]) -> int:
        """Without a marker, the user has at least read up to their own last reply or reaction."""
        mine = (message for message in messages if message.user == self._me or message.reactions_by(self._me))
        return max((message.at for message in mine), default=0)
