"""How far a scan for unreads has come. A cursor keeps it between calls, so it holds IDs and times, never text."""

from dataclasses import dataclass, field
from typing import NamedTuple

from agy_slack.models import Conversation, Message, message_key
from agy_slack.records.unreads import Question, Urgency


@dataclass(eq=False)
class PendingCheck:
    """A conversation's own messages or, with a `root`, one of its threads."""

    channel: str
    urgency: Urgency
    root: int = 0
    is_favoured: bool = False
    """Of the checks that are unlikely to find anything, those that would hurt most to skip."""
    newest_hit: int = 0
    mentions: list[int] = field(default_factory=list)
    """Found by search, so that they need not wait behind a long backlog."""
    resume_at: int | None = None
    """Where an earlier call stopped. History runs backwards from it, and a thread forwards."""
    newest_seen: int = 0
    my_latest_post: int = 0
    """It answers the older pages of a DM too."""

    @property
    def is_likely(self) -> bool:
        return self.urgency != Urgency.UNLIKELY


@dataclass(eq=False)
class PendingSearch:
    """A search that has more pages to give."""

    query: str
    since: int
    finds_my_threads: bool = False
    is_optional: bool = False
    page: int = 1


class Missed(NamedTuple):
    urgency: Urgency
    conversation: Conversation
    message: Message
    parent: Message | None = None
    may_be_read: bool = False
    is_from_search: bool = False

    @property
    def key(self) -> str:
        return message_key(self.conversation.id, self.message.at)


@dataclass
class Progress:
    question: Question
    turn: int = 0
    """A call makes only so many searches. Someone who asks again and again changes this, to have them all made."""
    conversation_count: int = 0
    searched_to: int | None = None
    """How far back search showed all activity. None when it failed, or was seen to miss some."""
    is_search_down: bool = False
    """For now, so that asking again later may find more."""
    failures: list[str] = field(default_factory=list)
    """What went wrong and will not be tried again."""
    unlisted: dict[str, Conversation] = field(default_factory=dict)
    """Found by search: channels that are archived or not joined, and DMs that Slack's list left out."""
    checks: list[PendingCheck] = field(default_factory=list)
    searches: list[PendingSearch] = field(default_factory=list)
    queued_threads: set[str] = field(default_factory=set)
    checked_conversations: set[str] = field(default_factory=set)
    read_markers: dict[str, int | None] = field(default_factory=dict)
    shown_messages: set[str] = field(default_factory=set)

    def if_wanted(self, urgency: Urgency) -> Urgency:
        return urgency if self.question.wants(urgency) else Urgency.UNLIKELY

    def queue_thread(self, channel: str, root: int, urgency: Urgency, *, is_favoured: bool = False) -> None:
        """Each thread is checked once, at the highest urgency that it is given before then."""
        urgency = self.if_wanted(urgency)
        if message_key(channel, root) not in self.queued_threads:
            self.queued_threads.add(message_key(channel, root))
            self.checks.append(PendingCheck(channel, urgency, root, is_favoured))
        elif urgency != Urgency.UNLIKELY or is_favoured:
            for check in self.checks:
                if check.root == root and check.channel == channel:
                    check.urgency = min(check.urgency, urgency)
                    check.is_favoured |= is_favoured

    def skip_threads(self, channel: str, roots: set[int]) -> None:
        """Their parents have shown that they have nothing new."""
        self.checks = [
            check for check in self.checks if check.is_likely or check.channel != channel or check.root not in roots
        ]

    def note_failure(self, failure: str) -> None:
        if failure not in self.failures:
            self.failures.append(failure)
