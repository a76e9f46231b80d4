"""Set your status, pause notifications, or mark conversations read."""

from typing import Annotated

from agy_slack import budget
from agy_slack.errors import BadInput, Refused
from agy_slack.parse.emoji import emoji_name
from agy_slack.parse.times import parse_future
from agy_slack.records.listings import OwnStatus, Status
from agy_slack.text import one_line, quoted, split_list
from agy_slack.tools.arguments import refuse_ignored
from agy_slack.tools.context import Context
from agy_slack.tools.params import ChannelName, Param, Switch, Time
from agy_slack.tools.spec import CONVERSATION_WRITE_SCOPES, tool
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.step import Step
lazy from agy_slack.writes.catching_up import mark_all, mark_named
lazy from agy_slack.writes.steps.availability import SetStatus, Snooze

TEXT = Param("At most 100 characters.", max_length=100, also_called="status status_text message")
EMOJI = Param("palm_tree, :palm_tree: or the emoji itself.", also_called="status_emoji")
UNTIL = Time(
    "When the status clears: 1h, 5pm, friday.",
    "When the status clears: 1h, 5pm, friday",
    also_called="expiration expires",
)
CLEAR = Switch("Remove your status.")
DND = Time(
    "Pause notifications until then: 2h, 5pm, tomorrow morning. off resumes them.",
    "Pause notifications: 2h, 5pm, or off",
    also_called="snooze do_not_disturb num_minutes",
)
MARK_READ = ChannelName(
    "Conversations to mark read, such as #random,@maya, or all for those that are unread.",
    "#random,@maya or all",
    many=True,
    max_length=6000,
)


@tool(
    "Set or clear the user's status, pause notifications, or mark conversations read.",
    positional=("text",),
    examples=("'At lunch' --emoji sandwich --until 1h", "--clear", "--dnd 2h", "--mark-read all"),
    write_scopes=("users.profile:write", *CONVERSATION_WRITE_SCOPES),
    optional_scopes=("dnd:read", "dnd:write", "emoji:read"),
    reads_when=lambda arguments: not any(arguments.values()),
    is_destructive=True,
)
async def status(
    context: Context,
    text: Annotated[str, TEXT] = "",
    emoji: Annotated[str, EMOJI] = "",
    until: Annotated[str, UNTIL] = "",
    clear: Annotated[bool, CLEAR] = False,
    dnd: Annotated[str, DND] = "",
    mark_read: Annotated[str, MARK_READ] = "",
) -> Plan | OwnStatus:
    workspace = context.workspace
    if mark_read:
        refuse_ignored("mark_read", text=text, emoji=emoji, until=until, clear=clear, dnd=dnd)
        if mark_read.lower() == "all":  # A channel of that name is #all.
            return await mark_all(workspace, context.limits)
        return await mark_named(workspace, split_list(mark_read))
    if not (text or emoji or until or clear or dnd):
        own, snoozed_until = await budget.both(workspace.people.own_status(), workspace.availability.own_snooze())
        return OwnStatus(now=workspace.now(), status=own, snoozed_until=snoozed_until)

    if workspace.me.is_bot:
        fix = f"Sign in with a user token: `{workspace.settings.command('login')}`."
        raise Refused("A bot has no status to set.", fix)
    if clear:
        refuse_ignored("clear", text=text, emoji=emoji, until=until)
    if until and not (text or emoji):
        raise BadInput("until needs a status to end.", "Give text or emoji too. dnd takes its own time.")

    name = emoji_name(emoji) if emoji else ""
    warnings = await workspace.emoji.check(name) if name else ()
    steps: list[Step] = []
    if text or emoji or clear:
        ends = parse_future(until, workspace.now(), whole_day=True) if until else 0
        wanted = Status(emoji=f":{name}:" if name else "", text=one_line(text), until=ends)
        steps.append(SetStatus(status=wanted, was=await workspace.people.own_status()))
    if dnd:
        steps.append(await _snooze(workspace, dnd))
    return Plan(steps=tuple(steps), warnings=warnings)


async def _snooze(workspace: Workspace, dnd: str) -> Snooze:
    if dnd.lower() in ("on", "true", "yes"):
        raise BadInput(f"dnd cannot be {quoted(dnd)}: Slack needs an end.", "Give a time such as 2h or 5pm.")
    until = 0 if dnd.lower() == "off" else parse_future(dnd, workspace.now(), whole_day=True)
    return Snooze(until=until, was_until=await workspace.availability.own_snooze())
