"""Delete one of your messages, or cancel a scheduled one."""

from typing import Annotated

from agy_slack import budget
from agy_slack.errors import BadInput, Hint, NotFound, SlackRefusal
from agy_slack.parse.links import parse_file, parse_scheduled_id
from agy_slack.records.messages import FileFacts
from agy_slack.text import quoted
from agy_slack.tools.context import Context
from agy_slack.tools.params import CHANNEL, MESSAGE
from agy_slack.tools.spec import tool
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.changing import Cancel, Delete, DeleteFile, own_message


@tool(
    "Delete the user's own message with its uploads, or cancel a scheduled one.",
    positional=("channel", "message"),
    examples=("bodakir",),
    write_scopes=("chat:write", "files:write"),
    is_destructive=True,
)
async def delete(
    context: Context,
    *,
    channel: Annotated[str | None, CHANNEL] = None,
    message: Annotated[str, MESSAGE.but(hint="Reference, link or scheduled ID")],
) -> Plan:
    workspace = context.workspace
    if scheduled_id := parse_scheduled_id(message):
        return Plan(await _cancel(workspace, scheduled_id, channel))
    # A file whose message has gone is in no conversation, but anyone with its link can still open it.
    if not channel and (file_id := parse_file(message)) and (orphan := await workspace.files.own_upload(file_id, None)):
        return Plan(DeleteFile(file=orphan, place=None))

    target = await own_message(workspace, channel, message)
    address = (target.conversation.id, target.message.at)

    async def goes_with_it(file: FileFacts) -> bool:
        try:
            return await workspace.files.own_upload(file.id, address) is not None
        except SlackRefusal:  # Where else it is shared cannot be known, so it stays, and the preview says so.
            return False

    files = [file for file in target.shown.files if file.name]
    verdicts = dict(zip(files, await budget.together(*map(goes_with_it, files)), strict=True))
    first = Delete(target=target, files_kept=tuple(file for file in files if not verdicts[file]))
    others = (
        DeleteFile(file=file, place=target.place, only_in=address, needs=first) for file in files if verdicts[file]
    )
    return Plan(first, *others)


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
