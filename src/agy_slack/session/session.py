"""What the server and the terminal both drive: it runs a tool, and returns a record or raises a problem."""

import logging
import traceback
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple, Self

from agy_slack import budget
from agy_slack.config.model import Settings
from agy_slack.errors import BadConfig, BadInput, Hint, Problem, Unavailable
from agy_slack.parse.names import closest
from agy_slack.parse.zones import machine_zone
from agy_slack.records.log import Origin
from agy_slack.records.pages import Limits, Record
from agy_slack.session.connections import ChooseBackend, Connections
from agy_slack.session.wiring import choose_backend
from agy_slack.text import one_line, quoted
from agy_slack.tools.arguments import check_arguments
from agy_slack.tools.catalog import entries, how_to_serve, served
from agy_slack.tools.context import Context
from agy_slack.tools.spec import Tool
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.gate import Answer, Asker, Gate, Request

_log = logging.getLogger(__name__)

_COMPLETION_SECONDS = 4
_IF_WRITING = "If this was a write, check whether it happened before trying again."


class Reply(NamedTuple):
    """The person's answer to a preview that was put to them."""

    question: str
    answer: Answer


class Session:
    """Settings are read again for each call, so a new rule or a login takes effect without a restart."""

    def __init__(
        self, load: Callable[[], Settings], backend: ChooseBackend = choose_backend, *, has_every_tool: bool = False
    ) -> None:
        """The choice of tools is for the server. The terminal has every one."""
        self._has_every_tool = has_every_tool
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
        served(settings.tools)  # It refuses a name that is no tool's.
        return settings

    def tool_names(self) -> list[str]:
        """With bad settings, the usual tools are listed and each reports them."""
        if self._has_every_tool:
            return list(entries())
        with suppress(BadConfig):
            return [entry.name for entry in served(self._load().tools)]
        return [entry.name for entry in served(())]

    async def call(
        self,
        name: str,
        given: Mapping[str, object],
        limits: Limits,
        asker: Asker = "nobody",
        reply: Reply | None = None,
        client: str = "",
    ) -> Record:
        """With an `asker`, a write may come back as a preview to put to the person. Call again with their `reply`."""
        with _only_problems():
            offered = self.tool_names()
            tool = self._tool(name, offered)
            arguments = check_arguments(tool, given)
            settings = None
            try:
                settings = self.settings()
                async with budget.call(limits.seconds), self._connections.use(settings) as connection:
                    context = Context(connection.workspace, limits, tool, arguments, offered)
                    return await _run(connection.gate, context, bool(arguments.get("confirm")), asker, reply, client)
            except Problem as problem:
                if tool.report_failure is None:
                    raise _saying_what_is_off(problem, offered, settings) from None
                return tool.report_failure(problem, settings)

    async def look[T](self, work: Callable[[Workspace], Awaitable[T]], seconds: float) -> T:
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

    def _tool(self, name: str, offered: list[str]) -> Tool:
        if name in offered:
            return entries()[name].load()
        what = f"There is no tool {quoted(name)} here."
        if name in entries():
            raise BadInput(what, how_to_serve(name, self.settings()))
        raise BadInput(what, f"Try {', '.join(closest(name[:80], offered) or offered)}.")


async def _run(gate: Gate, context: Context, confirm: bool, asker: Asker, reply: Reply | None, client: str) -> Record:
    tool, arguments = context.tool, context.arguments
    run_handler = partial(tool.handler, context, **arguments)
    if not tool.writes(arguments):
        if confirm:
            raise BadInput(
                "This call only reads, so there is nothing to confirm.", "Leave confirm out, or say what to change."
            )
        record: Record = await run_handler()
        return record

    origin = Origin(context.call, tool.name, one_line(client, 40) or "unknown client")
    request = Request(origin, arguments, run_handler, confirm, asker, context.limits)
    if reply:
        return await gate.answer(request, reply.question, reply.answer)
    return await gate.submit(request)


def _saying_what_is_off(problem: Problem, offered: list[str], settings: Settings | None) -> Problem:
    """Where its advice names an extra tool that this server does not offer."""
    named = (word.tool for word in problem.advice if isinstance(word, Hint) and word.tool)
    off = next((name for name in named if name not in offered and entries()[name].is_extra), None)
    if off is None or settings is None:
        return problem
    return problem.reworded(problem.what, *problem.advice, f" {how_to_serve(off, settings)}")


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
