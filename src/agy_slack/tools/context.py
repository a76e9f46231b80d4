"""What a tool's handler is given: the workspace, the front end's limits, and its place in a long result."""

import hashlib
import zlib
from collections.abc import Collection
from dataclasses import replace
from typing import Any

lazy from pydantic import TypeAdapter, ValidationError

from agy_slack.errors import BadInput
from agy_slack.parse.cursors import bad_cursor
from agy_slack.records.pages import Limits, Page
from agy_slack.text import quoted
from agy_slack.tools.params import Value
from agy_slack.tools.spec import Arguments, Tool
from agy_slack.workspace.workspace import Workspace


class Context:
    """A cursor binds the arguments that it continues. Given alone it restores them, and it refuses others."""

    def __init__(
        self, workspace: Workspace, limits: Limits, tool: Tool, given: Arguments, offered: Collection[str]
    ) -> None:
        self.offered = offered
        """The names of the tools that this front end has."""
        self.workspace = workspace
        self.limits = limits
        self.tool = tool
        self.arguments = {name: value for name, value in given.items() if name != "confirm"}
        self._position_kind: str | None = None
        self._position: Any = None
        if "cursor" in given:
            self._resume(str(given["cursor"]))

    def _resume(self, cursor: str) -> None:
        match self.workspace.cursors.read(cursor):
            case [self.tool.name, dict(saved), str(kind), position] if saved.keys() <= self.tool.params.keys():
                self._position_kind, self._position = kind, position
            case _:
                raise bad_cursor()
        for name, given in self.arguments.items():
            param, was = self.tool.params[name], saved.get(name, self.tool.defaults.get(name))
            if param.binds_cursor and not param.is_same(self._saved_form(name, given), was):
                raise BadInput(
                    f"That cursor is not from a call with {name} {quoted(str(given))}.",
                    "Give it with the same arguments as before, or leave it out to start again.",
                )
        restored = {
            name: self.tool.params[name].read(name, saved[name]) for name in saved if name not in self.arguments
        }
        self.arguments |= restored

    def _saved_form(self, name: str, value: Value) -> Value:
        """A required argument comes with every call, so its checksum is enough. That keeps a query off the disk."""
        return zlib.crc32(str(value).encode()) if name in self.tool.required else value

    @property
    def call(self) -> str:
        """The same for a preview and its confirmation. A switch that is off equals one that is left out."""
        said = sorted((name, value) for name, value in self.arguments.items() if value is not False)
        return hashlib.sha256(ascii((self.tool.name, said)).encode()).hexdigest()

    @property
    def has_position(self) -> bool:
        return self._position_kind is not None

    def position[Position](self, kind: type[Position]) -> Position | None:
        """Where the call's cursor goes on, if it has one of this kind."""
        if self._position_kind != kind.__name__:
            return None
        try:
            return TypeAdapter(kind).validate_python(self._position)
        except ValidationError:
            raise bad_cursor() from None

    def cursor_to(self, position: object, *, counts_hidden_things: bool = False) -> str:
        saved = {name: self._saved_form(name, value) for name, value in self.arguments.items() if name != "cursor"}
        value = [self.tool.name, saved, type(position).__name__, position]
        return self.workspace.cursors.issue(value, counts_hidden_things=counts_hidden_things)

    def continued[SomePage: Page](
        self, page: SomePage, position: object | None, *, counts_hidden_things: bool = False
    ) -> SomePage:
        """The page, with a cursor to `position` if there is more."""
        if position is None:
            return page
        return replace(page, cursor=self.cursor_to(position, counts_hidden_things=counts_hidden_things))
