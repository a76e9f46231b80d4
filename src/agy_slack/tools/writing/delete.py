"""Delete one of your messages, or cancel a scheduled one."""

from typing import Annotated

from agy_slack import budget
from agy_slack.errors import BadInput, Hint, NotFound
from agy_slack.parse.links import parse_file, parse_scheduled_id
from agy_slack.parse.references import message_list
from agy_slack.text import quoted
from agy_slack.tools.context import Context
from agy_slack.tools.params import CHANNEL, MESSAGES
from agy_slack.tools.spec import tool
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.step import Step
lazy from agy_slack.writes.steps.changing import Cancel, DeleteFile, deleting, owned


@tool(
    "Delete the user's own messages with their uploads, or cancel scheduled ones.",
    positional=("channel", "message"),
    examples=("bodakir",),
    write_scopes=("chat:write", "files:write"),
    is_destructive=True,
)
async def delete(
    context: Context,
    *,
    channel: Annotated[str | None, CHANNEL] = None,
    message: Annotated[str, MESSAGES.but(hint="Reference, link or scheduled ID; up to 50, with commas")],
) -> Plan:
    workspace = context.workspace
    with budget.within(need=budget.Need.ESSENTIAL):
        found = await budget.together(*(_steps(workspace, channel, name) for name in message_list(message)))
    once_each = {steps[0].subject(workspace.me): steps for steps in found}
    return Plan.of(*(step for steps in once_each.values() for step in steps))


async def _steps(workspace: Workspace, channel: str | None, message: str) -> list[Step]:
    if scheduled_id := parse_scheduled_id(message):
        return [await _cancel(workspace, scheduled_id, channel)]
    # A file whose message has gone is in no conversation, but anyone with its link can still open it.
    if not channel and (file_id := parse_file(message)) and (orphan := await workspace.files.own_upload(file_id, None)):
        return [DeleteFile(file=orphan, place=None)]
    return await deleting(workspace, owned(workspace, await workspace.messages.to_change(channel, message)))


async def _cancel(workspace: Workspace, scheduled_id: str, channel: str | None) -> Cancel:
    waiting = next((item for item in await workspace.messages.scheduled() if item.id == scheduled_id), None)
    if waiting is None:
        raise NotFound(
            f"No scheduled message has the ID {quoted(scheduled_id)}; it may have been sent.",
            Hint("slack_read", scheduled=True),
            " lists them. A sent message is named by its reference.",
        )
    scheduled_for = workspace.conversations.existing(waiting.place).id
    place = await workspace.conversations.place(channel or f"<#{scheduled_for}>", writing=True)
    if workspace.conversations.existing(place).id != scheduled_for:
        raise BadInput(f"That scheduled message is not for {place.label}.", "Leave channel out.")
    return Cancel(scheduled=waiting, place=place)
