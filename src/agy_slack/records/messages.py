"""Messages, with their IDs turned into names, and the results that list them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from agy_slack.frozen import frozen
from agy_slack.markup.body import Body
from agy_slack.markup.fallback import CUT_MARK
from agy_slack.models import Person, Place, as_ts
from agy_slack.parse.times import Window
from agy_slack.records.pages import Page


class Author(NamedTuple):
    id: str
    label: str
    """`@maya`, or `Pager (bot)`."""
    handle: str = ""
    name: str = ""
    is_bot: bool = False
    is_me: bool = False


class Reaction(NamedTuple):
    emoji: str
    total: int
    is_mine: bool


class FileFacts(NamedTuple):
    id: str
    name: str
    mimetype: str
    size: int | None
    link: str


@dataclass(frozen=True, kw_only=True, eq=False)
class ShownMessage:
    place: Place
    at: int
    root: int
    """The `at` of its thread's parent, or its own."""
    ref: str
    """Its reference, or its ts where there is no state to record one in."""
    link: str
    author: Author
    body: Body
    reactions: tuple[Reaction, ...]
    files: tuple[FileFacts, ...]
    reply_count: int
    is_broadcast: bool
    is_edited: bool
    is_pinned: bool

    @property
    def ts(self) -> str:
        return as_ts(self.at)

    @property
    def is_reply(self) -> bool:
        return self.root != self.at


class Remainder(NamedTuple):
    """What a conversation's cursor leads to."""

    threads: int
    """How many have replies still to show."""
    before: int | None
    """Top-level messages up to this moment."""


@frozen
class Reading(Page):
    """Some of one conversation."""

    place: Place
    scope: Literal["conversation", "thread", "neighbours", "no_dm"] = "conversation"
    window: Window
    messages: tuple[ShownMessage, ...] = ()
    parents: tuple[ShownMessage, ...] = ()
    """Of replies whose parent is not among the messages."""
    notices: int = 0
    """Of joining and leaving, which are only counted."""
    asked_for: ShownMessage | None = None
    rest_of_text: str | None = None
    """A cursor, when the message that was asked for is too long to show whole."""
    with_replies: bool = True
    with_links: bool = False
    is_continued: bool = False
    threads_with_gaps: frozenset[int] = frozenset()
    parents_checked_to: int | None = None
    """Set when parents before this moment were checked for new replies only by search."""
    remainder: Remainder | None = None

    lists = ("messages", "parents")

    @classmethod
    def joined(cls, pages: Sequence[Self]) -> Self:
        last = pages[-1]
        return replace(
            super().joined(pages),
            notices=sum(page.notices for page in pages),
            threads_with_gaps=last.threads_with_gaps,
            parents_checked_to=max((page.parents_checked_to or 0 for page in pages), default=0) or None,
            remainder=last.remainder,
        )


@frozen
class ChosenMessages(Page):
    """Those that were asked for, in that order."""

    messages: tuple[ShownMessage, ...]

    lists = ("messages",)


@frozen
class SearchResults(Page):
    messages: tuple[ShownMessage, ...]
    sort: str
    window: Window
    words: tuple[str, ...]
    """What to mark in the hits."""
    people_meant: tuple[Person, ...]
    rules_apply: bool
    with_links: bool

    lists = ("messages",)


@frozen
class Pins(Page):
    place: Place
    messages: tuple[ShownMessage, ...]
    shown_whole: int
    """The rest fit only as one line each."""


class ScheduledMessage(NamedTuple):
    id: str
    place: Place
    at: int
    body: Body
    fallback: str
    """All that Slack lists of its text."""

    @property
    def is_cut(self) -> bool:
        return self.fallback.endswith(CUT_MARK)


@frozen
class ScheduledList(Page):
    scheduled: tuple[ScheduledMessage, ...]
    total: int

    lists = ("scheduled",)
