"""The shape of something that is too large to read."""

from typing import Literal, NamedTuple

from agy_slack.frozen import frozen
from agy_slack.models import Person, Place
from agy_slack.parse.times import Window
from agy_slack.records.messages import Author, HitCount, ShownMessage
from agy_slack.records.pages import Page


class Period(NamedTuple):
    start: int
    messages: int
    from_bots: int


class BusyThread(NamedTuple):
    parent: ShownMessage
    last_reply: ShownMessage | None


class Run(NamedTuple):
    """Messages from one bot that are much alike."""

    first: ShownMessage
    messages: int
    until: int


@frozen
class Overview(Page):
    subject: Literal["window", "search", "person"]
    about: str
    """The conversations, or the person."""
    window: Window = Window()
    counted: int
    counted_from: int | None
    """Set when there were older ones, which were not counted."""
    replies: int
    """Of those counted."""
    threads_not_opened: int = 0
    """Their replies are not counted."""
    total: HitCount | None = None
    loosened_to: str = ""
    people_meant: tuple[Person, ...] = ()
    rules_apply: bool = False
    periods: tuple[Period, ...]
    period_length: int
    places: tuple[tuple[Place, int], ...]
    place_count: int
    speakers: tuple[tuple[Author, int], ...]
    speaker_count: int
    companions: tuple[tuple[Person, int], ...] = ()
    threads: tuple[BusyThread, ...]
    runs: tuple[Run, ...]
    landmarks: tuple[ShownMessage, ...]
    """The first and the last that people wrote, and those pinned or most reacted to."""
    shows_all_from_people: bool = False
    """Then the landmarks are all that people wrote, apart from what the threads show."""
    with_links: bool = False

    @property
    def is_complete(self) -> bool:
        return super().is_complete and not self.counted_from and not self.threads_not_opened
