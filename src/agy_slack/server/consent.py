"""Asks the person about a write, in whichever way their client's protocol generation does that."""

from contextlib import suppress
from typing import Any

import anyio
import mcp_types as types
from mcp.server import ServerRequestContext
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from agy_slack.markup.fence import is_marker
from agy_slack.writes.gate import Answer

PATIENCE_SECONDS = 50
_FIRST_WITHOUT_HANDSHAKE = "2026-07-28"
_FORM: dict[str, Any] = {"type": "object", "properties": {}}
_KEY = "approval"


def asks_by_result(context: ServerRequestContext[Any]) -> bool:
    """Without a handshake there is no way to ask in mid-call: the client repeats the call with the answer."""
    return context.protocol_version >= _FIRST_WITHOUT_HANDSHAKE


def can_ask(context: ServerRequestContext[Any]) -> bool:
    capabilities = context.session.client_capabilities
    offer = capabilities.elicitation if capabilities else None
    has_forms = offer is not None and (offer.form is not None or offer.url is None)
    return has_forms and (asks_by_result(context) or context.session.can_send_request)


def _message(preview: str) -> str:
    for_a_person = "\n".join(line for line in preview.split("\n") if not is_marker(line))
    return f"{for_a_person}\n\nAccept to do this now."


def question_result(question_id: str, preview: str) -> types.InputRequiredResult:
    form = types.ElicitRequestFormParams(message=_message(preview), requested_schema=_FORM)
    return types.InputRequiredResult(input_requests={_KEY: types.ElicitRequest(params=form)}, request_state=question_id)


def answer_in(params: types.CallToolRequestParams) -> Answer:
    return _answer((params.input_responses or {}).get(_KEY))


async def ask(context: ServerRequestContext[Any], preview: str) -> Answer:
    with anyio.move_on_after(PATIENCE_SECONDS), suppress(MCPError, ValidationError):
        return _answer(await context.session.elicit_form(_message(preview), _FORM, context.request_id))
    return "cancel"


def _answer(response: object) -> Answer:
    if not isinstance(response, types.ElicitResult):
        return "cancel"
    # A client that adds a tick box of its own reports "accept" even when the box was left empty.
    unticked = any(value is False for value in (response.content or {}).values())
    return "decline" if response.action == "accept" and unticked else response.action
