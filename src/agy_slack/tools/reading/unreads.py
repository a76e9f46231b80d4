"""What you missed, most urgent first."""

from typing import Annotated

from agy_slack.records.unreads import Unreads
from agy_slack.tools.context import Context
from agy_slack.tools.params import CHANNEL, CURSOR, LINKS, SINCE, Choice
from agy_slack.tools.spec import HISTORY_SCOPES, LISTING_SCOPES, tool
lazy from agy_slack.workspace.unreads.progress import Progress

EVERYTHING_SINCE = SINCE.but(
    help="Show everything from this time, read or not. `last` gives what no earlier `last` has shown.",
    hint="Everything since, read or not. last: what no earlier since=last showed",
)
ONLY = Choice(
    ("dms", "mentions", "needs_reply"),
    "needs_reply keeps unanswered DMs, mentions and questions in your threads, read or not.",
    "needs_reply: unanswered, read or not",
)


@tool(
    "What the user missed: DMs and mentions (30 days), their threads, then channels (14). "
    "If too much, channels get a line each. Marks nothing read.",
    positional=("channel",),
    examples=("", "--only needs_reply", "'#eng'", "--since last"),
    read_scopes=(*LISTING_SCOPES, *HISTORY_SCOPES, "search:read", "usergroups:read"),
)
async def unreads(
    context: Context,
    since: Annotated[str | None, EVERYTHING_SINCE] = None,
    only: Annotated[str | None, ONLY] = None,
    channel: Annotated[str | None, CHANNEL.but(help="Open one conversation.", hint="Open just this one")] = None,
    links: Annotated[bool, LINKS] = False,
    cursor: Annotated[str | None, CURSOR] = None,
) -> Unreads:
    workspace = context.workspace
    progress = context.position(Progress)
    if progress is None:
        since_last = (since or "").lower() in ("last", "last call")
        window = await workspace.messages.window(None if since_last else since, None)
        place = await workspace.conversations.place(channel) if channel else None
        progress = await workspace.unreads.begin(since=window.since, since_last=since_last, only=only, place=place)
    page, rest = await workspace.unreads.page(progress, is_continued=bool(cursor), links=links, limits=context.limits)
    return context.continued(page, rest, counts_hidden_things=True)
