"""Edit one of your messages."""

from typing import Annotated

from agy_slack.errors import BadInput, Hint
from agy_slack.parse.links import parse_scheduled_id
from agy_slack.tools.context import Context
from agy_slack.tools.params import CHANNEL, MESSAGE, PING_ALL, TEXT
from agy_slack.tools.spec import tool
from agy_slack.writes.plan import Plan
lazy from agy_slack.writes.compose import compose_edit
lazy from agy_slack.writes.steps.changing import Edit, owned


@tool(
    "Replace the whole text of the user's own message.",
    positional=("channel", "message", "text"),
    examples=("bodakir 'Shipped at 10:00'",),
    write_scopes=("chat:write",),
    is_destructive=True,
)
async def edit(
    context: Context,
    *,
    channel: Annotated[str | None, CHANNEL] = None,
    message: Annotated[str, MESSAGE],
    text: Annotated[str, TEXT],
    ping_all: Annotated[bool, PING_ALL] = False,
) -> Plan:
    if scheduled_id := parse_scheduled_id(message):
        cancel = Hint("slack_delete", message=scheduled_id)
        raise BadInput("Slack cannot edit a scheduled message.", "Cancel it with ", cancel, ", and schedule it again.")
    target = owned(context.workspace, await context.workspace.messages.to_change(channel, message))
    return Plan.of(Edit(target=target, draft=await compose_edit(context.workspace, text, target, ping_all=ping_all)))
