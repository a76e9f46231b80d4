"""Chooses what is shown in full, and counts the rest by conversation."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from agy_slack.models import Conversation, Message, Place
from agy_slack.records.messages import ShownMessage
from agy_slack.records.pages import Limits
from agy_slack.records.unreads import Backlog, Unread, Unreads, Urgency
from agy_slack.workspace.showing import show
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.threads import least_size
from agy_slack.workspace.unreads.progress import Missed

# Each conversation gets this many messages in before any other gets more.
_URGENT_SHARE, _CHANNEL_SHARE = 10, 50
_MOST_WITH_A_THREAD = 60

MakeRecord = Callable[[tuple[Unread, ...], tuple[Backlog, ...]], Unreads]


class Fitted(NamedTuple):
    shown: list[Missed]
    unreads: tuple[Unread, ...]
    backlogs: tuple[Backlog, ...]


def ranked(found: list[Missed]) -> list[Missed]:
    """In the order in which they earn a place in the result."""
    counts: Counter[tuple[Urgency, str]] = Counter()
    group_order: dict[tuple[Urgency, str], int] = {}
    ranks = {}
    for missed in sorted(found, key=lambda missed: -missed.message.at):
        group = (missed.urgency, missed.conversation.id)
        can_wait = missed.urgency >= Urgency.CHANNEL
        round_number = counts[group] // (_CHANNEL_SHARE if can_wait else _URGENT_SHARE)
        counts[group] += 1
        ranks[missed] = (can_wait, round_number, missed.urgency, group_order.setdefault(group, len(group_order)))
    return sorted(ranks, key=ranks.__getitem__)


class Fitter:
    def __init__(self, sources: Sources, found: list[Missed], limits: Limits, record: MakeRecord) -> None:
        self._sources = sources
        self._found = ranked(found)
        self._limits = limits
        self._record = record
        self._places: dict[str, Place] = {}
        self._shown: dict[Message, ShownMessage] = {}

    async def as_many_as_fit(self) -> Fitted:
        return await self._fit(len(self._found), lambda _kept: ())

    async def with_the_rest_counted(self, unfinished: list[Conversation], *, fills_up: bool) -> Fitted:
        """When they do not all fit: what needs the user and, with `fills_up`, as much else as there is room for."""
        found = self._found
        inexact = {conversation.id for conversation in unfinished}
        busiest: dict[str, Missed] = {}

        def backlogs(kept: int) -> tuple[Backlog, ...]:
            by_conversation: defaultdict[str, list[Missed]] = defaultdict(list)
            for missed in found[kept:]:
                by_conversation[missed.conversation.id].append(missed)
            listed = []
            for channel in dict.fromkeys([*by_conversation, *(conversation.id for conversation in unfinished)]):
                left = by_conversation[channel]
                since = min((missed.message.at for missed in left), default=0)
                thread = self._shown[busiest[channel].message] if channel in busiest and left else None
                urgent = sum(missed.urgency < Urgency.CHANNEL for missed in left)
                listed.append(Backlog(self._places[channel], len(left), urgent, channel not in inexact, since, thread))
            listed.sort(key=lambda backlog: (-backlog.urgent, not _is_direct(backlog.place), -backlog.messages))
            return tuple(listed)

        self._places = await self._sources.places.labelled([*(each.conversation for each in found), *unfinished])
        if self._most_by_estimate(len(found)) == len(found):
            everything = await self._fit(len(found), backlogs)
            if len(everything.shown) == len(found):
                return everything
        busiest = _busiest_threads(found)
        await self._show(list(busiest.values()))
        urgent = sum(missed.urgency != Urgency.CHANNEL for missed in found)
        return await self._fit(len(found) if fills_up else urgent, backlogs)

    def _most_by_estimate(self, most: int) -> int:
        sizes = [least_size(missed.message, self._limits) for missed in self._found[:most]]
        return self._limits.most_of_size(most, lambda kept: sum(sizes[:kept]))

    async def _fit(self, most: int, backlogs: Callable[[int], tuple[Backlog, ...]]) -> Fitted:
        candidates = self._found[: self._most_by_estimate(most)]
        await self._show(candidates, closed=not self._limits.wants_all)
        unreads = tuple(map(self._unread, candidates))
        kept = self._limits.most_that_fit(len(candidates), lambda kept: self._record(unreads[:kept], backlogs(kept)))
        return Fitted(candidates[:kept], unreads[:kept], backlogs(kept))

    async def _show(self, found: list[Missed], *, closed: bool = False) -> None:
        unlabelled = (missed.conversation for missed in found if missed.conversation.id not in self._places)
        self._places |= await self._sources.places.labelled(unlabelled)
        wanted = {
            message: self._places[missed.conversation.id]
            for missed in found
            for message in (missed.message, missed.parent)
            if message and message not in self._shown
        }
        self._shown |= await show(self._sources, wanted, closed=closed)

    def _unread(self, missed: Missed) -> Unread:
        return Unread(
            urgency=missed.urgency,
            message=self._shown[missed.message],
            parent=self._shown[missed.parent] if missed.parent else None,
            may_be_read=missed.may_be_read,
            is_from_search=missed.is_from_search,
        )


def _is_direct(place: Place) -> bool:
    return place.conversation is not None and place.conversation.is_direct


def _busiest_threads(found: list[Missed]) -> dict[str, Missed]:
    """By conversation."""
    busiest: dict[str, Missed] = {}
    for missed in sorted(found, key=lambda missed: -missed.message.reply_count):
        if missed.message.reply_count and len(busiest) < _MOST_WITH_A_THREAD:
            busiest.setdefault(missed.conversation.id, missed)
    return busiest
