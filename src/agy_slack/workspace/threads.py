"""What has been fetched for one page of a conversation, and what is left once some of it has been shown."""

from dataclasses import dataclass, field

from agy_slack.errors import Problem
from agy_slack.models import Message
from agy_slack.records.messages import Totals
from agy_slack.records.pages import Limits
from agy_slack.records.positions import Position, ReplyRange
from agy_slack.workspace.old_threads import OldThreads

_TYPICAL_REPLY_SIZE, _TYPICAL_NEW_REPLIES = 110, 3


def least_size(message: Message, limits: Limits) -> int:
    """A low estimate of the characters that a message will take, from before its names are known."""
    if message.is_notice:
        return 0
    return 20 + min(len(message.raw.get("text") or ""), limits.longest_body) * 3 // 4


@dataclass
class Thread:
    """A message with its replies, or replies alone. Pages are cut between these where they can be."""

    at: int
    parent: Message | None = None
    is_top_level: bool = False
    """Whether the walk through the conversation has just come by it."""
    shows_parent: bool = False
    """Otherwise the parent is only context: it is from before the window or an earlier page, or does not match."""
    to_fetch: list[ReplyRange] = field(default_factory=list)
    replies: list[Message] = field(default_factory=list)
    """In the order in which they earn a place in the result."""
    missing: list[ReplyRange] = field(default_factory=list)

    def by_priority(self) -> list[Message]:
        return [self.parent, *self.replies] if self.parent and self.shows_parent else self.replies

    def fetched_size(self, limits: Limits) -> int:
        return sum(least_size(message, limits) for message in self.by_priority())

    def unfetched_size(self) -> int:
        if not self.to_fetch:
            return 0
        replies = self.parent.reply_count if self.parent and self.is_top_level else _TYPICAL_NEW_REPLIES
        return replies * _TYPICAL_REPLY_SIZE

    def replies_left_after(self, kept: int) -> list[ReplyRange]:
        left = [message.at for message in self.by_priority()[kept:] if message is not self.parent]
        not_kept = [ReplyRange(self.at, min(left), max(left))] if left else []
        return [*self.to_fetch, *self.missing, *not_kept]


@dataclass
class Fetched:
    start: Position
    threads: list[Thread] = field(default_factory=list)
    """In the order in which they earn a place in the result."""
    ready: int = 0
    """How many threads have had their replies asked for."""
    resume_at: int | None = None
    """Where top-level messages go on, after these threads."""
    old_threads: OldThreads = field(default_factory=OldThreads)
    totals: Totals | None = None
    looked_through: int = 0
    is_limited_by_plan: bool = False
    failure: Problem | None = None

    def messages(self) -> list[Message]:
        return [message for thread in self.threads[: self.ready] for message in thread.by_priority()]

    def rest(self, kept: int) -> Position | None:
        """What remains once the first `kept` of `messages()` have been shown."""
        replies_left: list[ReplyRange] = []
        reached = 0
        for thread in self.threads[: self.ready]:
            size = len(thread.by_priority())
            if size and not kept:
                break
            replies_left += thread.replies_left_after(kept)
            kept = max(0, kept - size)
            reached += 1

        resume_at, unreached = self.resume_at, self.threads[reached:]
        older_parents = self.old_threads.retry
        if first_unreached := next((thread for thread in unreached if thread.is_top_level), None):
            # The walk will come by these again. Going back in time, it also finds the old threads again.
            resume_at = first_unreached.at
            found_again = {} if self.start.selection.oldest_first else self.old_threads.parents
            older_parents = older_parents if self.start.selection.oldest_first else None
            unreached = [thread for thread in unreached if not thread.is_top_level and thread.at not in found_again]
        replies_left += [replies for thread in unreached for replies in thread.replies_left_after(0)]
        if resume_at is None and not replies_left and not older_parents:
            return None
        return self.start._replace(
            resume_at=resume_at, replies_left=tuple(replies_left), is_first=False, older_parents=older_parents
        )
