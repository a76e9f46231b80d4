"""Add or remove a reaction."""

from typing import Annotated

from agy_slack.parse.emoji import emoji_name
from agy_slack.tools.context import Context
from agy_slack.tools.params import CHANNEL, MESSAGE, Param, Switch
from agy_slack.tools.spec import tool
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.marking import React

EMOJI = Param("tada, :tada: or the emoji itself.", also_called="name reaction")
REMOVE = Switch("Take your reaction back.")


@tool(
    "Add or remove a reaction.",
    positional=("channel", "message", "emoji"),
    examples=("bodakir tada",),
    write_scopes=("reactions:write",),
)
async def react(
    context: Context,
    *,
    channel: Annotated[str | None, CHANNEL] = None,
    message: Annotated[str, MESSAGE],
    emoji: Annotated[str, EMOJI],
    remove: Annotated[bool, REMOVE] = False,
) -> Plan:
    name = emoji_name(emoji)
    target = await context.workspace.messages.to_change(channel, message)
    return Plan(React(target=target, emoji=name, remove=remove))
