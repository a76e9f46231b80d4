"""Send or schedule a message."""

from datetime import datetime, timedelta
from typing import Annotated

from agy_slack.errors import BadInput
from agy_slack.models import Place
from agy_slack.parse.times import local, moment_of, parse_future
from agy_slack.parse.zones import zone_named
from agy_slack.tools.context import Context
from agy_slack.tools.params import CHANNEL, PING_ALL, TEXT, THREAD, Switch, Time
from agy_slack.tools.spec import tool
from agy_slack.writes.plan import Plan
lazy from agy_slack.writes.destination import destination_and_draft
lazy from agy_slack.writes.steps.posting import Post, Schedule

BROADCAST = Switch("Show the reply in the channel too.", "Also show reply in channel", also_called="reply_broadcast")
AT = Time(
    "Schedule it: 9am, tomorrow morning, monday 14:30, 30m, 9am PT, 9am their time.",
    "Schedule: 30m, tomorrow morning, monday 9am their time",
    also_called="post_at schedule",
)
_FURTHEST = timedelta(days=120)


@tool(
    "Send or schedule a message as the user. Returns a preview; once the user approves, repeat with confirm=true. "
    "The other writing tools work the same way.",
    positional=("channel", "text"),
    examples=("'#eng' 'shipped'", "bodakir 'On it'", "@li 'Morning!' --at 'monday 9am'", "@maya - < notes.md"),
    write_scopes=("chat:write", "im:write", "mpim:write"),
    optional_scopes=("dnd:read",),
    is_idempotent=False,
)
async def send(
    context: Context,
    *,
    channel: Annotated[str | None, CHANNEL.but(hint="#eng, @maya, @a,@b (group DM), or a message to reply to")] = None,
    text: Annotated[str, TEXT.but(hint="Markdown; @name becomes a mention")],
    thread: Annotated[str | None, THREAD] = None,
    broadcast: Annotated[bool, BROADCAST] = False,
    at: Annotated[str | None, AT] = None,
    ping_all: Annotated[bool, PING_ALL] = False,
) -> Plan:
    to, draft = await destination_and_draft(context.workspace, channel, thread, text, ping_all=ping_all)
    if broadcast and not to.parent:
        raise BadInput("broadcast shows a thread reply in the channel too, but no thread was given.", "Add thread.")
    if at:
        due = _due(at, context.workspace.now(), to.place)
        return Plan.of(Schedule(to=to, draft=draft, is_broadcast=broadcast, due=due))
    return Plan.of(Post(to=to, draft=draft, is_broadcast=broadcast))


def _due(at: str, now: datetime, place: Place) -> int:
    their_zone = zone_named(place.people[0].zone) if len(place.people) == 1 else None
    due = parse_future(at, now, whole_day=False, their_zone=their_zone)
    if due > moment_of(now + _FURTHEST):
        what = f"That is {local(due, now.tzinfo):%Y-%m-%d}; Slack schedules at most {_FURTHEST.days} days ahead."
        raise BadInput(what, "Give an earlier time.")
    return due
