"""Where a long result goes on. A cursor keeps one of these between calls."""

from dataclasses import dataclass, field
from typing import NamedTuple

from agy_slack.models import Conversation
from agy_slack.parse.names import fold
from agy_slack.parse.times import Window
from agy_slack.records.messages import HitCount

END_OF_TIME = 9_999_999_999_000_000
_RANKS = {"public": 0, "private": 0, "dm": 1, "group": 2}
NOT_JOINED_RANK = 3


class ReplyRange(NamedTuple):
    """Some of a thread's replies. The bounds are inclusive."""

    root: int
    first: int = 0
    last: int = END_OF_TIME

    @classmethod
    def within(cls, root: int, window: Window) -> ReplyRange:
        return cls(root, window.since or 0, window.latest or END_OF_TIME)


class Selection(NamedTuple):
    """Which messages are wanted, and which of them first."""

    window: Window
    with_replies: bool = True
    oldest_first: bool = False
    find: str = ""


class OlderParents(NamedTuple):
    """A look for the threads from before a window, which Slack failed to answer in full."""

    before: int
    found: tuple[int, ...]
    tries: int


class Position(NamedTuple):
    """What is still to be shown of a conversation."""

    channel: str
    selection: Selection
    resume_at: int | None
    """Top-level messages from here on. None when there are no more."""
    replies_left: tuple[ReplyRange, ...] = ()
    is_one_thread: bool = False
    is_first: bool = False
    older_parents: OlderParents | None = None

    @classmethod
    def first(cls, channel: str, selection: Selection) -> Position:
        window = selection.window
        edge = (window.since or 0) if selection.oldest_first else (window.latest or END_OF_TIME)
        return cls(channel, selection, edge, is_first=True)


@dataclass
class Lookout:
    """What has been shown so far. A cursor keeps it between calls."""

    channel: str
    root: int
    """Zero for the whole conversation."""
    after: int
    shown_to: dict[int, int] = field(default_factory=dict)
    """By thread, and under zero for the top level."""
    searched_at: int = 0
    searched_to: int = 0
    """When search last answered."""

    def mark(self, root: int) -> int:
        return self.shown_to.get(root, self.after)


class Bookmark(NamedTuple):
    offset: int = 0
    just_passed: tuple[str, ...] = ()
    """The hits before that offset. Finding one again shows that none has slipped onto an earlier page."""


class SearchPosition(NamedTuple):
    window: Window
    loosened: int = 0
    """How many times."""
    bookmarks: tuple[Bookmark | None, ...] = ()
    """One for each alternative."""
    shown: frozenset[str] = frozenset()
    before: int | None = None
    """For hits by time: those after this came too late for their place."""
    total: HitCount | None = None


class ListPosition(NamedTuple):
    """Lists run through the user's channels, DMs and group DMs, and then the other channels."""

    rank: int = -1
    key: str = ""

    @classmethod
    def of(cls, conversation: Conversation, *, is_joined: bool) -> ListPosition:
        rank = _RANKS[conversation.kind] if is_joined else NOT_JOINED_RANK
        return cls(rank, conversation.id if conversation.is_direct else fold(conversation.name))
