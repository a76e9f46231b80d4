"""Requests that travel beside the sign-in, which saves a command its round trips."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from agy_slack import budget
from agy_slack.config.model import Settings
from agy_slack.slack.api import Reader
from agy_slack.wire import Json
from agy_slack.workspace import last_run
from agy_slack.workspace.backend import Backend
from agy_slack.workspace.directory.conversations import ConversationDirectory
from agy_slack.workspace.history import USUAL_HISTORY_PAGE

_PAGE_FOR_THE_LATEST = 50


class HeadStart:
    """An answer is used only once Slack has confirmed its ID. A failure is met where it matters."""

    def __init__(self, api: Reader, conversations: ConversationDirectory, settings: Settings, backend: Backend) -> None:
        self._begun: list[asyncio.Future[Any]] = []
        self.profiles: dict[str, Awaitable[Json]] = {}
        """By user. Nearly every call needs their zone."""
        self.newest_pages: dict[str, Awaitable[Json]] = {}
        """By channel."""
        self._begin(conversations.mine())
        cache = last_run.newest_cache(backend.cache_dir)
        if cache is None:
            return
        if not settings.zone:
            user = last_run.user_of(cache)
            self.profiles[user] = self._begin(api.call("users.info", user=user))
        # Under a rule, nothing is fetched from a channel before it has been judged.
        read = None if settings.has_reading_rules else backend.likely_read
        if read and (channel := last_run.channel_id(cache, read.channel)):
            size = USUAL_HISTORY_PAGE if read.has_start else _PAGE_FOR_THE_LATEST
            self.newest_pages[channel] = self._begin(api.call("conversations.history", channel=channel, limit=size))

    def _begin[T](self, work: Awaitable[T]) -> Awaitable[T]:
        task = asyncio.ensure_future(work)
        self._begun.append(task)
        return task

    async def stop(self) -> None:
        await budget.stop(*self._begun)
