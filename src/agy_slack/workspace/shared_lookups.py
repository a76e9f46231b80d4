"""Finds single messages. Many that are asked for at once share a few calls, since one each would use up a tier."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from agy_slack import budget
from agy_slack.errors import Problem
from agy_slack.models import Message
from agy_slack.records.positions import ReplyRange
from agy_slack.slack.api import Reads
from agy_slack.workspace.history import LARGEST_HISTORY_PAGE, History, fetch_replies, find_message

_GATHERING_SECONDS = 0.002
_WORTH_SHARING = 4

_Source = tuple[str, int]
"""A conversation, and a thread in it or 0."""


@dataclass
class _Gathering:
    wanted: set[int] = field(default_factory=set)
    found: dict[int, Message] = field(default_factory=dict)
    is_over: asyncio.Event = field(default_factory=asyncio.Event)


class SharedLookups:
    def __init__(self, api: Reads) -> None:
        self._api = api
        self._gatherings: dict[_Source, _Gathering] = {}

    async def find(self, channel: str, at: int, root: int | None) -> Message:
        source = (channel, root if root and root != at else 0)
        gathering = self._gatherings.setdefault(source, _Gathering())
        is_first = not gathering.wanted
        gathering.wanted.add(at)
        if is_first:
            await self._lead(source, gathering)
        else:
            await gathering.is_over.wait()
        return gathering.found.get(at) or await find_message(self._api, channel, at, root)

    async def _lead(self, source: _Source, gathering: _Gathering) -> None:
        """Whatever it fails to find, each caller looks for by itself."""
        try:
            try:
                await asyncio.sleep(_GATHERING_SECONDS)
            finally:
                del self._gatherings[source]
            if len(gathering.wanted) >= _WORTH_SHARING:
                with suppress(Problem), budget.within(patience=3):
                    await self._fetch(source, gathering)
        finally:
            gathering.is_over.set()

    async def _fetch(self, source: _Source, gathering: _Gathering) -> None:
        channel, root = source
        left = sorted(gathering.wanted)
        if root:
            replies = await fetch_replies(self._api, channel, ReplyRange(root, left[0], left[-1]))
            gathering.found |= {message.at: message for message in replies.messages}
            return
        # Each page starts at the newest one that is left. Once they lie too far apart, a page saves no call.
        while len(left) >= _WORTH_SHARING:
            page = await History(self._api, channel, left[-1], LARGEST_HISTORY_PAGE, oldest=left[0]).more()
            found = {message.at: message for message in page if message.at in gathering.wanted}
            gathering.found |= found
            if len(found) < 2:
                return
            left = [at for at in left if at < page[-1].at]
