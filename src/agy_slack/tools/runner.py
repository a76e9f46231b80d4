"""The only caller of a tool's handler. It hands every write to the gate."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any

from agy_slack.models import Result
from agy_slack.text import clean
from agy_slack.tools.catalog import CONFIRM
from agy_slack.tools.spec import Arguments, Tool
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.action import Question
from agy_slack.writes.credentials import block_credentials
from agy_slack.writes.gate import Gate


def handler(reference: str) -> Any:
    return resolve_name(f"agy_slack.tools.{reference}")


@dataclass(frozen=True)
class Call:
    tool: Tool
    given: Arguments

    @property
    def arguments(self) -> Arguments:
        return {name: value for name, value in self.given.items() if name != CONFIRM.name}

    @property
    def key(self) -> str:
        """The same for a preview and its confirmation. A switch that is off equals one that is left out."""
        said = sorted((name, value) for name, value in self.arguments.items() if value is not False)
        return hashlib.sha256(ascii((self.tool.name, said)).encode()).hexdigest()

    async def run(self, workspace: Workspace, gate: Gate, *, can_ask: bool) -> Result | Question:
        tool, arguments = self.tool, self.arguments
        if not tool.writes(arguments):
            result = await handler(tool.reader or tool.handler)(workspace, **arguments)
            return result if isinstance(result, Result) else Result(result)
        for name, value in arguments.items():
            block_credentials(clean(str(value)).encode(), name)
        build = partial(handler(tool.handler), workspace, **arguments)
        return await gate.submit(self.key, build, confirm=bool(self.given.get(CONFIRM.name)), can_ask=can_ask)
