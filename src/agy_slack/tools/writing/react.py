"""Add or remove a reaction."""

from typing import Annotated

from agy_slack import budget
from agy_slack.parse.emoji import emoji_name
from agy_slack.tools.context import Context
from agy_slack.tools.params import CHANNEL, MESSAGES, Param, Switch
from agy_slack.tools.spec import tool
from agy_slack.writes.plan import Plan
lazy from agy_slack.writes.steps.marking import React

EMOJI = Param("tada, :tada: or the emoji itself.", also_called="name reaction")
REMOVE = Switch("Take your reaction back.")


@tool(
    "Add or remove a reaction.",
    positional=("channel", "message", "emoji"),
    examples=("bodakir tada", "bodakir,kunekip,dolamuk eyes"),
    write_scopes=("reactions:write",),
    optional_scopes=("emoji:read",),
)
async def react(
    context: Context,
    *,
    channel: Annotated[str | None, CHANNEL] = None,
    message: Annotated[str, MESSAGES],
    emoji: Annotated[str, EMOJI],
    remove: Annotated[bool, REMOVE] = False,
) -> Plan:
    workspace, name = context.workspace, emoji_name(emoji)
    if remove:  # An emoji that has since been taken out of the workspace can still be removed.
        targets = await workspace.messages.all_to_change(channel, message)
        is_there = any(name in target.message.reactions_by(workspace.me.id) for target in targets)
        warnings = () if is_there else await workspace.emoji.check(name)
    else:
        checked = workspace.emoji.check(name)
        targets, warnings = await budget.both(workspace.messages.all_to_change(channel, message), checked)
    return Plan(steps=tuple(React(target=target, emoji=name, remove=remove) for target in targets), warnings=warnings)
