"""Keeps one connection for the settings and the token in force, and retires the old one when they change."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from agy_slack import budget
from agy_slack.config.credentials import sign_in_version
from agy_slack.config.model import Settings
from agy_slack.errors import NotSignedIn
from agy_slack.records.log import Keepsakes
from agy_slack.session.wiring import SIGN_IN_SECONDS, Connection, connect
from agy_slack.workspace.backend import Backend

ChooseBackend = Callable[[Settings], Awaitable[Backend]]


@dataclass(eq=False)
class _Slot:
    made_for: object
    opening: asyncio.Task[Connection]
    users: int = 0

    @property
    def has_failed(self) -> bool:
        opening = self.opening
        return opening.done() and (opening.cancelled() or opening.exception() is not None)


class Connections:
    def __init__(self, choose_backend: ChooseBackend) -> None:
        self._choose_backend = choose_backend
        self._current: _Slot | None = None
        self._slots: set[_Slot] = set()
        self._keepsakes = Keepsakes()

    @asynccontextmanager
    async def use(self, settings: Settings) -> AsyncIterator[Connection]:
        slot = self._slot_for(settings)
        slot.users += 1
        try:
            connection = await budget.join(slot.opening)
            await connection.workspace.begin_call()
            yield connection
        except NotSignedIn:
            if self._current is slot:
                self._current = None
            raise
        finally:
            slot.users -= 1
            for retired in [each for each in self._slots if not each.users and each is not self._current]:
                await self._close(retired)

    async def close(self) -> None:
        """Lets a write in flight finish."""
        self._current = None
        for slot in list(self._slots):
            await self._close(slot)

    def _slot_for(self, settings: Settings) -> _Slot:
        made_for = (settings, sign_in_version(settings))
        if self._current is None or self._current.made_for != made_for or self._current.has_failed:
            self._current = _Slot(made_for, budget.background(self._open(settings)))
            self._slots.add(self._current)
        return self._current

    async def _open(self, settings: Settings) -> Connection:
        with budget.within(SIGN_IN_SECONDS):
            return await connect(settings, (await self._choose_backend(settings))._replace(keepsakes=self._keepsakes))

    async def _close(self, slot: _Slot) -> None:
        await budget.stop(slot.opening)
        if not slot.has_failed:
            await slot.opening.result().close()
        self._slots.discard(slot)
