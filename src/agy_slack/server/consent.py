"""Asks the person about a write, in whichever way their client's protocol generation does that."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import mcp_types as types
from mcp.server import ServerRequestContext
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from agy_slack import budget
from agy_slack.writes.gate import CLIENT_PATIENCE_SECONDS, Answer
from agy_slack.writes.plan import Preview
lazy from agy_slack.present.markdown import Markdown

_FIRST_WITHOUT_HANDSHAKE = "2026-07-28"
_FORM: dict[str, Any] = {"type": "object", "properties": {}}
_KEY = "approval"
_MOST_LEFT_OPEN = 100


def asks_by_result(context: ServerRequestContext[Any]) -> bool:
    """Without a handshake there is no way to ask in mid-call: the client repeats the call with the answer."""
    return context.protocol_version >= _FIRST_WITHOUT_HANDSHAKE


def can_ask(context: ServerRequestContext[Any]) -> bool:
    capabilities = context.session.client_capabilities
    offer = capabilities.elicitation if capabilities else None
    has_forms = offer is not None and (offer.form is not None or offer.url is None)
    return has_forms and (asks_by_result(context) or context.session.can_send_request)


def _message(preview: Preview) -> str:
    return f"{Markdown(is_fenced=False)(preview)}\n\nAccept to do this now."


def question_result(preview: Preview) -> types.InputRequiredResult:
    form = types.ElicitRequestFormParams(message=_message(preview), requested_schema=_FORM)
    return types.InputRequiredResult(
        input_requests={_KEY: types.ElicitRequest(params=form)}, request_state=preview.question
    )


def answer_in(params: types.CallToolRequestParams) -> Answer:
    return _answer((params.input_responses or {}).get(_KEY))


class Dialogs:
    """Questions that are asked in mid-call."""

    def __init__(self) -> None:
        self._still_open: list[asyncio.Task[None]] = []

    async def ask(
        self, context: ServerRequestContext[Any], preview: Preview, on_late_decline: Callable[[], Awaitable[object]]
    ) -> Answer:
        """Silence counts as a dismissal, so that the call ends before its client gives up. The dialog stays open."""

        async def person() -> Answer:
            with suppress(MCPError, ValidationError):
                return _answer(await context.session.elicit_form(_message(preview), _FORM, context.request_id))
            return "cancel"

        async def keep_listening() -> None:
            with suppress(Exception):  # Nobody is left to tell.
                if await asking == "decline":
                    await on_late_decline()

        asking = asyncio.create_task(person())
        try:
            await asyncio.wait([asking], timeout=CLIENT_PATIENCE_SECONDS)
        finally:
            if not asking.done():
                listening = budget.background(keep_listening())
                self._still_open.append(listening)
                listening.add_done_callback(self._still_open.remove)
                if len(self._still_open) > _MOST_LEFT_OPEN:
                    self._still_open[0].cancel()
        return asking.result() if asking.done() else "cancel"


def _answer(response: object) -> Answer:
    if not isinstance(response, types.ElicitResult):
        return "cancel"
    # A client that adds a tick box of its own reports "accept" even when the box was left empty.
    unticked = any(value is False for value in (response.content or {}).values())
    return "decline" if response.action == "accept" and unticked else response.action
