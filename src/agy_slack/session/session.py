"""What the server and the terminal both drive: tool calls on a workspace that signs in when first needed."""

import asyncio
import logging
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import datetime
from typing import Self

from agy_slack import budget
from agy_slack.config.credentials import sign_in_version
from agy_slack.config.model import Settings
from agy_slack.errors import BadConfig, BadInput, NotSignedIn, Problem, Unavailable
from agy_slack.models import Check, Result
from agy_slack.parse.names import closest
from agy_slack.session.wiring import Backend, Connection, choose_backend, connect
from agy_slack.text import clean, quoted, redact
from agy_slack.tools import diagnostics
from agy_slack.tools.arguments import check_arguments
from agy_slack.tools.catalog import TOOLS
from agy_slack.tools.completion import complete
from agy_slack.tools.prompts import PROMPTS, last_working_day
from agy_slack.tools.runner import Call
from agy_slack.tools.spec import Tool
from agy_slack.workspace.workspace import machine_zone
from agy_slack.writes.action import Question
from agy_slack.writes.gate import Answer

_log = logging.getLogger(__name__)
_LAST_RESORT_SECONDS = 24.5
_IF_WRITING = "If this was a write, check whether it happened before trying again."


class Session:
    """Settings are read again for each call, so a new rule or a login takes effect without a restart."""

    def __init__(
        self, load: Callable[[], Settings], backend: Callable[[Settings], Awaitable[Backend]] = choose_backend
    ) -> None:
        self._load, self._backend = load, backend
        self._current: tuple[object, asyncio.Task[Connection]] | None = None
        self._users: dict[asyncio.Task[Connection], int] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Lets a write in flight finish."""
        self._current = None
        for opening in list(self._users):
            await self._close(opening)

    def settings(self) -> Settings:
        settings = self._load()
        for name in sorted((settings.tools or set()) - TOOLS.keys()):
            raise BadConfig(f"SLACK_MCP_TOOLS names no tool {quoted(name)}.", f"The tools are: {', '.join(TOOLS)}.")
        return settings

    def tools(self) -> list[Tool]:
        """With bad settings, every tool is listed and each reports them."""
        with suppress(BadConfig):
            if chosen := self.settings().tools:
                return [tool for tool in TOOLS.values() if tool.name in chosen]
        return list(TOOLS.values())

    async def call(self, name: str, arguments: Mapping[str, object]) -> Result:
        result = await self.begin(name, arguments, can_ask=False)
        assert isinstance(result, Result)
        return result

    async def begin(self, name: str, arguments: Mapping[str, object], *, can_ask: bool) -> Result | Question:
        """A `Question` comes back only with `can_ask`; pass the person's reply to `answer`."""

        async def run() -> Result | Question:
            call = self._check(name, arguments)
            if call.tool.name == "slack_doctor":  # It must work when signing in does not.
                return diagnostics.report(await self.checks())
            async with self._connection() as connection:
                return await call.run(connection.workspace, connection.gate, can_ask=can_ask)

        return await _reported(run)

    async def answer(
        self, name: str, arguments: Mapping[str, object], question: str, answer: Answer, *, patience: float
    ) -> Result | Question:
        async def run() -> Result | Question:
            call = self._check(name, arguments)
            async with self._connection() as connection:
                result = await connection.gate.answer(call.key, question, answer, patience=patience)
                return result or await call.run(connection.workspace, connection.gate, can_ask=answer == "accept")

        return await _reported(run)

    async def checks(self) -> list[Check]:
        found: list[Check] = []
        try:
            found = diagnostics.settings_checks(self.settings())
            async with self._connection() as connection:
                return await diagnostics.slack_checks(connection.workspace) + found
        except Problem as problem:
            name = (
                "settings"
                if isinstance(problem, BadConfig)
                else "slack"
                if isinstance(problem, Unavailable)
                else "token"
            )
            return [Check(name, "fail", problem.what, problem.fix), *found]

    async def complete(self, kind: str, typed: str) -> list[str]:
        with suppress(Problem), budget.within(4):
            async with self._connection() as connection:
                return await complete(connection.workspace, kind, typed)
        return []

    async def prompt(self, name: str, arguments: Mapping[str, str]) -> str:
        if name not in PROMPTS:
            raise BadInput(f"There is no prompt {quoted(name)}.", f"The prompts are: {', '.join(PROMPTS)}.")
        today = datetime.now(machine_zone())
        if name == "standup":
            with suppress(Problem), budget.within(4):
                async with self._connection() as connection:
                    today = connection.workspace.now()
        return PROMPTS[name].render(arguments, last_working_day(today.weekday()))

    def _check(self, name: str, arguments: Mapping[str, object]) -> Call:
        served = {tool.name: tool for tool in self.tools()}
        if name not in served:
            fix = (
                "SLACK_MCP_TOOLS leaves it out."
                if name in TOOLS
                else f"Try {', '.join(closest(name[:80], served) or served)}."
            )
            raise BadInput(f"There is no tool {quoted(name)} here.", fix)
        return Call(served[name], check_arguments(served[name], arguments))

    async def _open(self, settings: Settings) -> Connection:
        with budget.within(budget.CALL_SECONDS):
            return await connect(settings, await self._backend(settings))

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Connection]:
        settings = self.settings()
        basis = (settings, sign_in_version(settings))
        if self._current is None or self._current[0] != basis or _failed(self._current[1]):
            self._current = (basis, budget.background(self._open(settings)))
        current = self._current
        opening = current[1]
        self._users[opening] = self._users.get(opening, 0) + 1
        try:
            with budget.within(budget.CALL_SECONDS):
                connection = await budget.join(opening)
                connection.workspace.load_directory()
                yield connection
        except NotSignedIn:
            self._current = None if self._current is current else self._current
            raise
        finally:
            if opening in self._users:
                self._users[opening] -= 1
            for retired, users in list(self._users.items()):
                if not users and not (self._current and self._current[1] is retired):
                    await self._close(retired)

    async def _close(self, opening: asyncio.Task[Connection]) -> None:
        await budget.stop(opening)
        if not _failed(opening):
            await opening.result().close()
        self._users.pop(opening, None)


def _failed(task: asyncio.Task[Connection]) -> bool:
    return task.done() and (task.cancelled() or task.exception() is not None)


async def _reported(run: Callable[[], Awaitable[Result | Question]]) -> Result | Question:
    """Every failure becomes a result, and no result holds a token or a terminal escape."""
    try:
        async with asyncio.timeout(_LAST_RESORT_SECONDS):
            result = await run()
    except Problem as problem:
        result = Result(str(problem), failure=type(problem))
    except TimeoutError:
        result = Result(f"Slack did not answer in time. {_IF_WRITING}", failure=Unavailable)
    except Exception as error:
        # The error's own text could hold a message or a token.
        _log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        result = Result(f"agy-slack failed unexpectedly ({type(error).__name__}). {_IF_WRITING}", failure=Problem)
    if isinstance(result, Question):
        return replace(result, preview=redact(clean(result.preview)))
    return replace(result, text=redact(clean(result.text)))
