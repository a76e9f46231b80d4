"""Set your status, or mark conversations read."""

from typing import Annotated

from agy_slack import budget
from agy_slack.errors import BadInput, Refused
from agy_slack.markup.pings import pinged
from agy_slack.parse.emoji import emoji_name
from agy_slack.parse.times import parse_future
from agy_slack.records.listings import OwnStatus, Status
from agy_slack.text import one_line, split_list
from agy_slack.tools.context import Context
from agy_slack.tools.params import ChannelName, Param, Switch, Time
from agy_slack.tools.spec import CONVERSATION_WRITE_SCOPES, tool
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.marking import MarkRead, SetStatus

TEXT = Param("At most 100 characters.", max_length=100, also_called="status status_text message")
EMOJI = Param("palm_tree, :palm_tree: or the emoji itself.", also_called="status_emoji")
UNTIL = Time("When it clears: 1h, 5pm, friday.", "1h, 5pm, friday", also_called="expiration expires")
CLEAR = Switch("Remove your status.")
MARK_READ = ChannelName("Conversations to mark read: #random,@maya.", "#random,@maya", many=True)
_MOST_CONVERSATIONS = 20
_MOST_COUNTED = 100


@tool(
    "Set or clear the user's status, or mark conversations read.",
    positional=("text",),
    examples=("'At lunch' --emoji sandwich --until 1h", "--clear", "--mark-read '#random'"),
    write_scopes=("users.profile:write", *CONVERSATION_WRITE_SCOPES),
    reads_when=lambda arguments: not any(arguments.values()),
    is_destructive=True,
)
async def status(
    context: Context,
    text: Annotated[str, TEXT] = "",
    emoji: Annotated[str, EMOJI] = "",
    until: Annotated[str, UNTIL] = "",
    clear: Annotated[bool, CLEAR] = False,
    mark_read: Annotated[str, MARK_READ] = "",
) -> Plan | OwnStatus:
    workspace = context.workspace
    jobs = [job for job in (text or emoji or until, clear, mark_read) if job]
    if not jobs:
        return OwnStatus(now=workspace.now(), status=await workspace.people.own_status())
    if len(jobs) > 1:
        raise BadInput("One call sets a status, clears it, or marks conversations read.", "Make a call for each.")
    if mark_read:
        return await _mark_read(workspace, split_list(mark_read))
    if workspace.me.is_bot:
        raise Refused(
            "A bot has no status to set.", f"Sign in with a user token: `{workspace.settings.command('login')}`."
        )
    if until and not (text or emoji):
        raise BadInput("until needs a status to end.", "Give text or emoji too.")
    wanted = Status(
        emoji=f":{emoji_name(emoji)}:" if emoji else "",
        text=one_line(text),
        until=parse_future(until, workspace.now(), whole_day=True) if until else 0,
    )
    return Plan(SetStatus(status=wanted, was=await workspace.people.own_status()))


async def _mark_read(workspace: Workspace, names: list[str]) -> Plan:
    if not 0 < len(names) <= _MOST_CONVERSATIONS:
        raise BadInput(f"mark_read takes 1 to {_MOST_CONVERSATIONS} conversations.", "Separate them with commas.")
    are_people = len(names) > 1 and all(name.startswith("@") for name in names)
    if are_people and (group := await workspace.conversations.group_dm_of(names)):
        raise BadInput(
            "Those names could mean a DM with each, or your group DM with them.",
            f"For the group DM give {group.id}. For the others, make a call for each.",
        )
    found = await budget.together(*(_marking(workspace, name) for name in names))
    steps = {workspace.conversations.existing(step.place).id: step for step in found}.values()
    return Plan(*(step for step in steps if step.unread), needless=tuple(step for step in steps if not step.unread))


async def _marking(workspace: Workspace, name: str) -> MarkRead:
    place = await workspace.conversations.place(name, writing=True)
    newest, marker = await budget.both(
        workspace.messages.newest(place, _MOST_COUNTED), workspace.conversations.read_marker(place)
    )
    unread = [message for message in newest if message.at > marker]
    if not unread:
        return MarkRead(place=place, was_at=marker, up_to=marker)
    [shown] = await workspace.messages.show(place, unread[:1])
    return MarkRead(
        place=place,
        was_at=marker,
        up_to=shown.at,
        newest=shown,
        unread=len(unread),
        has_more_unread=len(unread) >= _MOST_COUNTED,
        mentions=sum(workspace.me.id in pinged(message) for message in unread),
    )
