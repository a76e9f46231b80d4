"""What a tool is. Its handler's signature gives its parameters, so they are declared once."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, get_args

from agy_slack.config.model import Settings
from agy_slack.errors import Problem
from agy_slack.frozen import frozen
from agy_slack.records.pages import Record
from agy_slack.tools.params import CONFIRM, Param, Value
from agy_slack.workspace.backend import LikelyRead

Arguments = Mapping[str, Value]
Handler = Callable[..., Awaitable[Any]]

_KINDS = ("channels", "groups", "im", "mpim")
LISTING_SCOPES = (*(f"{kind}:read" for kind in _KINDS), "users:read")
HISTORY_SCOPES = tuple(f"{kind}:history" for kind in _KINDS)
CONVERSATION_WRITE_SCOPES = tuple(f"{kind}:write" for kind in _KINDS)


@frozen
class Tool:
    name: str
    description: str
    """For the model."""
    handler: Handler
    params: Mapping[str, Param]
    defaults: Mapping[str, object]
    """Of the parameters that are not required."""
    positional: tuple[str, ...]
    """The parameters that the terminal takes without a flag."""
    examples: tuple[str, ...]
    read_scopes: tuple[str, ...]
    write_scopes: tuple[str, ...]
    optional_scopes: tuple[str, ...]
    """Without one of these, only one of its features is lost."""
    reads_when: Callable[[Mapping[str, object]], bool] | None
    """For a writing tool that can also just look."""
    report_failure: Callable[[Problem, Settings | None], Record] | None
    """For a tool that has an answer even when signing in fails."""
    likely_read: Callable[[Mapping[str, object]], LikelyRead | None]
    """What a terminal command can ask Slack for while it signs in."""
    is_read_only: bool
    is_destructive: bool
    is_idempotent: bool

    @property
    def required(self) -> list[str]:
        return [name for name in self.params if name not in self.defaults]

    def scopes(self, *, readonly: bool) -> tuple[str, ...]:
        if readonly:
            only_for_writes = not self.is_read_only
            return self.read_scopes if only_for_writes else (*self.read_scopes, *self.optional_scopes)
        return (*self.read_scopes, *self.write_scopes, *self.optional_scopes)

    def writes(self, arguments: Mapping[str, object]) -> bool:
        only_looks = self.reads_when is not None and self.reads_when(arguments)
        return not self.is_read_only and not only_looks

    def schema(self) -> dict[str, object]:
        schema = {"type": "object", "properties": {name: param.schema() for name, param in self.params.items()}}
        return {**schema, "required": self.required} if self.required else dict(schema)


def tool(
    description: str,
    *,
    positional: tuple[str, ...] = (),
    examples: tuple[str, ...] = ("",),
    read_scopes: tuple[str, ...] = (),
    write_scopes: tuple[str, ...] = (),
    optional_scopes: tuple[str, ...] = (),
    reads_when: Callable[[Mapping[str, object]], bool] | None = None,
    report_failure: Callable[[Problem, Settings | None], Record] | None = None,
    likely_read: Callable[[Mapping[str, object]], LikelyRead | None] = lambda _: None,
    can_write: bool = False,
    is_destructive: bool = False,
    is_idempotent: bool = True,
) -> Callable[[Handler], Tool]:
    """The handler takes a `Context`, and then each parameter as `name: Annotated[type, Param]`.

    `can_write` is for a tool that writes, but has no write scopes of its own.
    """
    is_read_only = not write_scopes and not can_write

    def describe(handler: Handler) -> Tool:
        _context, *taken = inspect.signature(handler).parameters.values()
        params = {each.name: get_args(each.annotation)[1] for each in taken}
        defaults = {each.name: each.default for each in taken if each.default is not each.empty}
        if not is_read_only:
            params["confirm"], defaults["confirm"] = CONFIRM, False
        return Tool(
            name=f"slack_{handler.__name__}",
            description=description,
            handler=handler,
            params=params,
            defaults=defaults,
            positional=positional,
            examples=examples,
            read_scopes=read_scopes,
            write_scopes=write_scopes,
            optional_scopes=optional_scopes,
            reads_when=reads_when,
            report_failure=report_failure,
            likely_read=likely_read,
            is_read_only=is_read_only,
            is_destructive=is_destructive,
            is_idempotent=is_idempotent,
        )

    return describe
