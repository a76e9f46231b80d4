"""Messages, with their IDs turned into names, and the results that list them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from agy_slack.frozen import frozen
from agy_slack.models import Conversation, Message, Person, Place, as_ts
from agy_slack.parse.file_kinds import FileKind
from agy_slack.parse.times import Window
from agy_slack.records.pages import Page
from agy_slack.text import CUT_MARK
lazy from agy_slack.markup.body import Body

# A field's type is imported at once, unless it goes by an alias.
type _Body = Body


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
    others: tuple[Person, ...]
    """The first few who gave it."""


class FileFacts(NamedTuple):
    id: str
    kind: FileKind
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
    body: _Body
    reactions: tuple[Reaction, ...]
    files: tuple[FileFacts, ...]
    reply_count: int
    last_reply_at: int
    last_reply_by: Person | None = None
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
    edge: int | None
    """Top-level messages from this moment on, backwards or forwards."""
    has_older_parents: bool
    """Whether those are to be looked for again."""


class Totals(NamedTuple):
    """Of a whole window."""

    messages: int
    replies: int
    """Under those messages."""
    is_exact: bool
    has_later_replies: bool = False
    """Whether some of those replies came after the window."""
    older_threads: int = 0
    """Begun before the window, with replies inside it."""


class HitCount(NamedTuple):
    hits: int
    is_exact: bool
    """Otherwise it may count some twice, or some from just outside the window."""


@frozen
class Reading(Page):
    """Some of one conversation."""

    place: Place
    scope: Literal["conversation", "thread", "neighbours", "no_dm", "arrivals"] = "conversation"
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
    oldest_first: bool = False
    find: str = ""
    looked_through: int = 0
    with_links: bool = False
    is_continued: bool = False
    threads_with_gaps: frozenset[int] = frozenset()
    parents_checked_to: int | None = None
    """Set when parents before this moment were checked for new replies only by search."""
    remainder: Remainder | None = None
    totals: Totals | None = None
    """When it did not all fit."""
    last_before: ShownMessage | None = None
    """After a wait in which nothing came."""
    has_more_waiting: bool = False
    keep_waiting: str | None = None
    """A cursor for the next wait."""

    lists = ("messages", "parents")

    @property
    def is_complete(self) -> bool:
        return super().is_complete and not self.has_more_waiting

    @classmethod
    def joined(cls, pages: Sequence[Self]) -> Self:
        last = pages[-1]
        return replace(
            super().joined(pages),
            notices=sum(page.notices for page in pages),
            threads_with_gaps=last.threads_with_gaps,
            parents_checked_to=max((page.parents_checked_to or 0 for page in pages), default=0) or None,
            looked_through=sum(page.looked_through for page in pages),
            remainder=last.remainder,
        )


@frozen
class Readings(Page):
    """Some of several conversations. Their gaps and their cursor are here."""

    readings: tuple[Reading, ...]
    put_off: tuple[Place, ...] = ()
    """Not even one of their messages fitted."""

    @property
    def item_count(self) -> int:
        return sum(reading.item_count for reading in self.readings)

    @classmethod
    def joined(cls, pages: Sequence[Self]) -> Self:
        by_place: dict[object, list[Reading]] = {}
        for reading in (reading for page in pages for reading in page.readings):
            conversation = reading.place.conversation
            by_place.setdefault(conversation.id if conversation else reading.place, []).append(reading)
        readings = tuple(map(Reading.joined, by_place.values()))
        return replace(super().joined(pages), readings=readings, put_off=pages[-1].put_off)


@frozen
class News(Page):
    """What a watch has just found."""

    messages: tuple[ShownMessage, ...]
    parents: tuple[ShownMessage, ...]


@frozen
class ChosenMessages(Page):
    """Those that were asked for, in that order."""

    messages: tuple[ShownMessage, ...]

    lists = ("messages",)


@frozen
class Searched(Page):
    """How a search was run."""

    sort: str
    window: Window
    total: HitCount | None
    loosened_to: str
    """What ran in place of a query that had no hits."""
    words: tuple[str, ...]
    """What to mark in the hits."""
    people_meant: tuple[Person, ...]
    rules_apply: bool
    with_links: bool


@frozen
class SearchResults(Searched):
    messages: tuple[ShownMessage, ...] = ()
    parents: tuple[ShownMessage, ...] = ()

    lists = ("messages", "parents")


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
    body: _Body
    fallback: str
    """All that Slack lists of its text."""

    @property
    def is_cut(self) -> bool:
        return self.fallback.endswith(CUT_MARK)


@frozen
class ScheduledList(Page):
    place: Place | None
    """When one conversation was asked for."""
    scheduled: tuple[ScheduledMessage, ...]
    total: int

    lists = ("scheduled",)


class Target(NamedTuple):
    """One message that a call is about."""

    place: Place
    conversation: Conversation
    message: Message
    shown: ShownMessage
