"""Several conversations in one result, whose room they share fairly. One that fails does not stop the others."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Problem, Unavailable
from agy_slack.records.messages import Reading, Readings
from agy_slack.records.pages import Gap, Limits
from agy_slack.records.positions import Position
from agy_slack.workspace.fitting import PageFitter
from agy_slack.workspace.paging import PageFetcher
from agy_slack.workspace.sources import Sources

_ROOM_FOR_NOTES = 250


class Part:
    """One of the conversations. A DM that does not exist has no fetcher."""

    def __init__(self, blank: Reading, start: Position, fetcher: PageFetcher | None) -> None:
        self.blank = blank
        self.start = start
        self.failure: Problem | None = None
        self._fetcher = fetcher
        self._fitter: PageFitter | None = None

    async def walk(self) -> int:
        """Returns about how much room it would take."""
        try:
            return await self._fetcher.walk() if self._fetcher else 0
        except SLACK_FAILURES as failure:
            self.failure = failure
            return 0

    async def finish(self, sources: Sources, room: int) -> None:
        try:
            if self._fetcher and not self.failure:
                self._fitter = PageFitter(sources, self.blank, await self._fetcher.finish(room))
        except SLACK_FAILURES as failure:
            self.failure = failure

    async def fit(self, limits: Limits) -> tuple[Reading, Position | None]:
        if self._fitter is None:
            return self.blank, None
        return self._fitter.result(await self._fitter.most_that_fit(limits))


async def read_together(sources: Sources, parts: list[Part], limits: Limits) -> tuple[Readings, list[Position]]:
    room = limits.room - _ROOM_FOR_NOTES * len(parts)
    with budget.leaving_time_for_names(budget.Need.ESSENTIAL):
        shares = _fair_shares(await budget.together(*(part.walk() for part in parts)), room)
        await budget.together(*(part.finish(sources, share) for part, share in zip(parts, shares, strict=True)))
    failures = [part.failure for part in parts if part.failure]
    if len(failures) == len(parts):
        raise failures[0]

    whole = await budget.together(*(part.fit(limits) for part in parts))
    needs = {part: limits.size_of(reading) for part, (reading, _) in zip(parts, whole, strict=True)}
    least = {part: limits.size_of((await part.fit(limits._replace(room=0)))[0]) for part in parts}
    put_off = _too_large(least, room)
    rooms = _rooms({part: need for part, need in needs.items() if part not in put_off}, least, room)
    fitted = {part: await part.fit(limits._replace(room=rooms.get(part, 0))) for part in parts}
    readings, gaps, rests = [], [], []
    for part, (reading, rest) in fitted.items():
        where = part.blank.place.label
        if isinstance(part.failure, Unavailable):
            gaps.append(Gap("failure", part.failure, where=where))
            rests.append(part.start)
        elif part.failure:
            gaps.append(Gap("not_checked", part.failure, where=where))
        elif part in put_off:
            rests.append(part.start)
        else:
            readings.append(replace(reading, gaps=()))
            gaps += [gap._replace(where=where) for gap in reading.gaps]
            rests += [rest] if rest else []
    waiting = tuple(part.blank.place for part in put_off)
    return Readings(now=sources.now(), readings=tuple(readings), put_off=waiting, gaps=tuple(gaps)), rests


def _too_large(sizes: dict[Part, int], room: int) -> list[Part]:
    """Each shows at least one message, and those may not all fit. The largest then wait for the next page."""
    smallest_first = sorted((part for part in sizes if not part.failure), key=sizes.__getitem__)
    totals = accumulate(sizes[part] for part in smallest_first)
    fitting = sum(total <= room + _ROOM_FOR_NOTES for total in totals)
    return smallest_first[max(fitting, 1) :]


def _rooms(needs: dict[Part, int], least: dict[Part, int], room: int) -> dict[Part, int]:
    """One whose first message is over its share shows just that, and the others share what is left."""
    shares = dict(zip(needs, _fair_shares(list(needs.values()), room), strict=True))
    over = {part: least[part] for part in needs if least[part] > shares[part]}
    if not over:
        return shares
    others = {part: need for part, need in needs.items() if part not in over}
    return over | _rooms(others, least, room - sum(over.values()))


def _fair_shares(needs: Sequence[int], room: int) -> list[int]:
    """Equal shares, with what the small ones leave going to the others."""
    shares = [0] * len(needs)
    smallest_first = sorted(range(len(needs)), key=needs.__getitem__)
    for position, index in enumerate(smallest_first):
        shares[index] = room // (len(needs) - position)
        room -= min(shares[index], needs[index])
    return shares
