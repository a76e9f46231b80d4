"""What the user missed."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple, Self

from agy_slack.frozen import frozen
from agy_slack.records.messages import ShownMessage
from agy_slack.records.pages import Page

DEFAULT_DAYS = 14


class Urgency(IntEnum):
    DM = 0
    MENTION = 1
    THREAD = 2
    CHANNEL = 3
    UNLIKELY = 4
    """Nothing suggests that it holds anything, but only a look can show that."""


class Unread(NamedTuple):
    urgency: Urgency
    message: ShownMessage
    parent: ShownMessage | None
    may_be_read: bool
    """Slack gives no read marker for it."""
    is_from_search: bool
    """History could not confirm it."""


class Coverage(NamedTuple):
    since: int
    checked: int
    total: int
    searched_to: int | None
    """How far back search showed all activity. None when it failed, or was seen to miss some."""


class StillToCheck(NamedTuple):
    active_conversations: int
    quiet_conversations: int
    threads: int
    searches: int
    may_need_the_user: bool


@frozen
class Unreads(Page):
    unreads: tuple[Unread, ...]
    only: str | None
    uses_read_markers: bool
    coverage: Coverage
    left: StillToCheck
    rules_apply: bool
    with_links: bool
    is_continued: bool

    lists = ("unreads",)

    @property
    def is_complete(self) -> bool:
        return super().is_complete and self.coverage.searched_to is not None

    @classmethod
    def joined(cls, pages: Sequence[Self]) -> Self:
        whole = super().joined(pages)
        in_order = tuple(sorted(whole.unreads, key=lambda unread: unread.urgency))
        return replace(whole, unreads=in_order, coverage=pages[-1].coverage, left=pages[-1].left)
