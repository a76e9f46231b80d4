"""What the server and the terminal both drive: it runs a tool, and returns a record or raises a problem."""

import hashlib
import logging
import traceback
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple, Self, TypeVar

from agy_slack import budget
from agy_slack.config.model import Settings
from agy_slack.errors import BadConfig, BadInput, Problem, Unavailable
from agy_slack.parse.names import closest
from agy_slack.parse.zones import machine_zone
from agy_slack.records.pages import Limits, Record
from agy_slack.session.connections import ChooseBackend, Connections
from agy_slack.session.wiring import Connection, choose_backend
from agy_slack.text import quoted
from agy_slack.tools.arguments import check_arguments
from agy_slack.tools.catalog import entries
from agy_slack.tools.context import Context
from agy_slack.tools.spec import Arguments, Tool
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.gate import Answer, Asker, Request

T = TypeVar("T")

_log = logging.getLogger(__name__)

_COMPLETION_SECONDS = 4
_IF_WRITING = "If this was a write, check whether it happened before trying again."


class Reply(NamedTuple):
    """The person's answer to a preview that was put to them."""

    question: str
    answer: Answer


class Session:
    """Settings are read again for each call, so a new rule or a login takes effect without a restart."""

    def __init__(self, load: Callable[[], Settings], backend: ChooseBackend = choose_backend) -> None:
        self._load = load
        self._connections = Connections(backend)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._connections.close()

    def settings(self) -> Settings:
        settings = self._load()
        if unknown := (settings.tools or frozenset[str]()) - entries().keys():
            what = f"SLACK_MCP_TOOLS names no tool {quoted(min(unknown))}."
            raise BadConfig(what, f"The tools are: {', '.join(entries())}.")
        return settings

    def tool_names(self) -> list[str]:
        """With bad settings, every tool is listed and each reports them."""
        with suppress(BadConfig):
            if chosen := self.settings().tools:
                return [name for name in entries() if name in chosen]
        return list(entries())

    async def call(
        self,
        name: str,
        given: Mapping[str, object],
        limits: Limits,
        asker: Asker = "nobody",
        reply: Reply | None = None,
    ) -> Record:
        """With an `asker`, a write may come back as a preview to put to the person. Call again with their `reply`."""
        with _only_problems():
            tool = self._tool(name)
            arguments = check_arguments(tool, given)
            settings = None
            try:
                settings = self.settings()
                async with budget.call(limits.seconds), self._connections.use(settings) as connection:
                    return await _run(connection, tool, arguments, limits, asker, reply)
            except Problem as problem:
                if tool.report_failure is None:
                    raise
                return tool.report_failure(problem, settings)

    async def look(self, work: Callable[[Workspace], Awaitable[T]], seconds: float) -> T:
        """For reading that is no tool's."""
        with _only_problems():
            async with budget.call(seconds), self._connections.use(self.settings()) as connection:
                return await work(connection.workspace)

    async def complete(self, kind: str, typed: str) -> list[str]:
        with suppress(Problem), budget.within(_COMPLETION_SECONDS):
            async with self._connections.use(self.settings()) as connection:
                return await connection.workspace.completion.names(kind, typed)
        return []

    async def now(self) -> datetime:
        """In the user's zone, if Slack says soon enough which that is."""
        with suppress(Problem), budget.within(_COMPLETION_SECONDS):
            async with self._connections.use(self.settings()) as connection:
                return connection.workspace.now()
        return datetime.now(machine_zone())

    def _tool(self, name: str) -> Tool:
        served = self.tool_names()
        if name in served:
            return entries()[name].load()
        what = f"There is no tool {quoted(name)} here."
        if name in entries():
            raise BadInput(what, "SLACK_MCP_TOOLS leaves it out.")
        raise BadInput(what, f"Try {', '.join(closest(name[:80], served) or served)}.")


async def _run(
    connection: Connection, tool: Tool, given: Arguments, limits: Limits, asker: Asker, reply: Reply | None
) -> Record:
    context = Context(connection.workspace, limits, tool, given)
    run_handler = partial(tool.handler, context, **context.arguments)
    if not tool.writes(context.arguments):
        record: Record = await run_handler()
        return record
    request = Request(_key(tool, context.arguments), context.arguments, run_handler, bool(given.get("confirm")), asker)
    if reply:
        return await connection.gate.answer(request, reply.question, reply.answer)
    return await connection.gate.submit(request)


def _key(tool: Tool, arguments: Arguments) -> str:
    """The same for a preview and its confirmation. A switch that is off equals one that is left out."""
    said = sorted((name, value) for name, value in arguments.items() if value is not False)
    return hashlib.sha256(ascii((tool.name, said)).encode()).hexdigest()


@contextmanager
def _only_problems() -> Iterator[None]:
    try:
        yield
    except Problem:
        raise
    except TimeoutError:
        raise Unavailable("Slack did not answer in time.", _IF_WRITING) from None
    except Exception as error:
        # The error's own text could hold a message or a token.
        _log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        raise Problem(f"agy-slack failed unexpectedly ({type(error).__name__}).", _IF_WRITING) from None
