"""What every result that can be partial has in common, and how much of one a front end takes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain, count
from typing import Any, ClassVar, Literal, NamedTuple, Self

from agy_slack.errors import Problem
from agy_slack.frozen import frozen

LARGEST_PAGE = 1000
_GUESSES = 5

GapKind = Literal[
    "failure",
    "free_plan",
    "older_parents",
    "search_limit",
    "not_listed",
    "loading",
    "unnamed_dms",
    "message_missing",
    "text_cut",
    "not_shown",
    "not_checked",
]


class Gap(NamedTuple):
    """Something that a result lacks. After a `failure`, the cursor tries again; it fills no other kind."""

    kind: GapKind
    problem: Problem | None = None
    moment: int = 0
    amount: int = 0
    where: str = ""
    """Which conversation, in a result of several."""


@frozen
class Record:
    now: datetime
    """In the user's zone."""


@frozen
class Page(Record):
    gaps: tuple[Gap, ...] = ()
    cursor: str | None = None

    lists: ClassVar[tuple[str, ...]] = ()
    """The fields that grow from page to page."""

    @property
    def is_complete(self) -> bool:
        return not self.gaps and not self.cursor

    @property
    def item_count(self) -> int:
        return len(getattr(self, self.lists[0])) if self.lists else 1

    @classmethod
    def joined(cls, pages: Sequence[Self]) -> Self:
        """All these pages as one."""
        last = pages[-1]
        every_gap = (gap for page in pages for gap in page.gaps)
        lasting = {(gap.kind, gap.where, str(gap.problem)): gap for gap in every_gap if gap.kind != "failure"}
        gaps = (*lasting.values(), *(gap for gap in last.gaps if gap.kind == "failure"))
        lists: dict[str, Any] = {name: tuple(chain(*(getattr(page, name) for page in pages))) for name in cls.lists}
        return replace(pages[0], gaps=gaps, cursor=last.cursor, **lists)


class Limits(NamedTuple):
    """What a front end allows one call."""

    seconds: float
    room: int
    """For a result's content, in characters."""
    longest_body: int
    """A list of messages shows this much of each."""
    size_of: Callable[[Record], int]
    wants_all: bool = False
    """Whether it will follow every cursor, so that short pages would only waste calls."""
    seconds_a_step: float = 0
    """More time for a long plan, where nobody could repeat the call to finish it."""
    keeps_approvals: bool = True
    """A command's end with it."""

    def page_size(self, usual: int) -> int:
        return LARGEST_PAGE if self.wants_all else usual

    def most_that_fit(self, total: int, first: Callable[[int], Record]) -> int:
        """How many of `total` items fit, and at least one. `first` makes the record of the first so many."""
        return self.most_of_size(total, lambda kept: self.size_of(first(kept)))

    def most_of_size(self, total: int, size_of_first: Callable[[int], int]) -> int:
        fits, too_many = 0, total
        size_that_fits, size_too_large = 0, size_of_first(total)
        if size_too_large <= self.room:
            return total
        # Measuring is costly and items are much alike, so a few proportional guesses come before halving.
        for attempt in count():
            if too_many - fits <= 1:
                break
            share = (self.room - size_that_fits) / (size_too_large - size_that_fits) if attempt < _GUESSES else 0.5
            guess = fits + max(1, int((too_many - fits) * share))
            if (size := size_of_first(guess)) <= self.room:
                fits, size_that_fits = guess, size
            else:
                too_many, size_too_large = guess, size
        return max(1, fits)
