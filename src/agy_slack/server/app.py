"""The MCP handlers: a thin translation between the protocol and a session."""

import asyncio
import base64
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial
from typing import Any

import mcp_types as types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError

from agy_slack import __version__, progress
from agy_slack.errors import BadConfig, Problem
from agy_slack.records.pages import Record
from agy_slack.server import consent
from agy_slack.server.answers import in_words, result_of
from agy_slack.server.prompts import PROMPTS, prompt_text
from agy_slack.server.resources import RESOURCES, Resource
from agy_slack.session.session import Reply, Session
from agy_slack.text import quoted
from agy_slack.tools.catalog import INSTRUCTIONS, entries
from agy_slack.tools.spec import Tool
from agy_slack.writes.gate import Asker
from agy_slack.writes.plan import Preview
lazy from agy_slack.records.texts import FileContent

Context = ServerRequestContext[Any]
Paging = types.PaginatedRequestParams | None


def _described(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.is_read_only,
        destructive_hint=tool.is_destructive,
        idempotent_hint=tool.is_idempotent,
        open_world_hint=True,
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema(), annotations=hints)


def _tool_result(result: Record | Problem) -> types.CallToolResult:
    text, is_failure = in_words(result)
    content: list[types.ContentBlock] = [types.TextContent(text=text)]
    if isinstance(result, FileContent) and (image := result.image):
        content.append(types.ImageContent(data=base64.b64encode(image.data).decode(), mime_type=image.mime_type))
    return types.CallToolResult(content=content, is_error=is_failure)


class _Progress:
    """Tells the client that a slow call is alive. Its count only rises, as the protocol requires."""

    def __init__(self, context: Context) -> None:
        self._context, self._ticks = context, 0

    async def during[T](self, work: Awaitable[T]) -> T:
        with progress.watching() as tally:
            ticker = asyncio.create_task(self._tick(tally))
            try:
                return await work
            finally:
                ticker.cancel()

    async def _tick(self, tally: progress.Tally) -> None:
        await asyncio.sleep(0.5)
        while True:
            self._ticks += 1
            await self._context.session.report_progress(self._ticks, message=str(tally) or "Waiting for Slack")
            await asyncio.sleep(2)


class _Handlers:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._dialogs = consent.Dialogs()

    async def list_tools(self, _context: Context, _paging: Paging) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(entries()[name].load()) for name in self._session.tool_names()])

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        asker: Asker = "client" if consent.can_ask(context) and self._may_ask() else "nobody"
        hello = context.session.client_params
        client = hello.client_info.name if hello else ""
        call = partial(result_of, self._session, params.name, params.arguments or {}, asker, client=client)
        ticking = _Progress(context)
        reply = Reply(params.request_state, consent.answer_in(params)) if params.request_state else None
        result = await ticking.during(call(reply))
        while isinstance(result, Preview) and result.question:
            if consent.asks_by_result(context):
                return consent.question_result(result)
            answer = await self._dialogs.ask(context, result, partial(call, Reply(result.question, "decline")))
            result = await ticking.during(call(Reply(result.question, answer)))
        return _tool_result(result)

    def _may_ask(self) -> bool:
        with suppress(BadConfig):
            return self._session.settings().elicit
        return False

    def _resources(self) -> dict[str, Resource]:
        served = self._session.tool_names()
        return {uri: resource for uri, resource in RESOURCES.items() if resource.tool in served}

    async def list_resources(self, _context: Context, _paging: Paging) -> types.ListResourcesResult:
        return types.ListResourcesResult(
            resources=[
                types.Resource(uri=uri, name=item.name, description=item.description, mime_type="text/markdown")
                for uri, item in self._resources().items()
            ]
        )

    async def list_templates(self, _context: Context, _paging: Paging) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if not (resource := self._resources().get(params.uri.rstrip("/"))):
            raise MCPError(
                types.INVALID_PARAMS, f"There is no resource {quoted(params.uri)}. Try: {', '.join(self._resources())}."
            )
        result = await _Progress(context).during(result_of(self._session, resource.tool, resource.arguments))
        text, is_failure = in_words(result)
        if is_failure:
            raise MCPError(types.INTERNAL_ERROR, text)
        content = types.TextResourceContents(uri=params.uri, text=text, mime_type="text/markdown")
        return types.ReadResourceResult(contents=[content])

    async def list_prompts(self, _context: Context, _paging: Paging) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[
                types.Prompt(
                    name=prompt.name,
                    description=prompt.description,
                    arguments=[
                        types.PromptArgument(name=p.name, description=p.help, required=p.name in prompt.required)
                        for p in prompt.arguments
                    ],
                )
                for prompt in PROMPTS.values()
            ]
        )

    async def get_prompt(self, _context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        try:
            text = await prompt_text(self._session, params.name, params.arguments or {})
        except Problem as problem:
            raise MCPError(types.INVALID_PARAMS, str(problem)) from None
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))])

    async def complete(self, _context: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
        prompt = PROMPTS.get(params.ref.name) if isinstance(params.ref, types.PromptReference) else None
        arguments = prompt.arguments if prompt else ()
        kind = next((each.completes for each in arguments if each.name == params.argument.name), None)
        values = await self._session.complete(kind, params.argument.value) if kind else []
        return types.CompleteResult(completion=types.Completion(values=values))


def build_server(session: Session) -> Server[Any]:
    handlers = _Handlers(session)
    profile = None
    with suppress(BadConfig):
        profile = session.settings().profile
    return Server(
        f"agy-slack-{profile}" if profile else "agy-slack",
        version=__version__,
        instructions=INSTRUCTIONS + (f" This server is for their {profile} workspace." if profile else ""),
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_templates,
        on_read_resource=handlers.read_resource,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
        on_completion=handlers.complete,
    )
