"""What you missed, most urgent first."""

from typing import Annotated

from agy_slack.parse.times import moment_of, parse_window
from agy_slack.records.unreads import DEFAULT_DAYS, Unreads
from agy_slack.tools.context import Context
from agy_slack.tools.params import CURSOR, LINKS, SINCE, Choice
from agy_slack.tools.spec import HISTORY_SCOPES, LISTING_SCOPES, tool
from agy_slack.workspace.unreads.service import Progress

EVERYTHING_SINCE = SINCE.but(help="Show everything from this time, read or not.", hint="Everything since, read or not")
ONLY = Choice(
    ("dms", "mentions", "needs_reply"),
    "needs_reply keeps unanswered DMs and mentions.",
    "needs_reply: unanswered DMs and mentions; add since to include read ones",
)


@tool(
    "What the user missed in 14 days: unread DMs, mentions, their threads, then channels. Marks nothing read.",
    examples=("", "--only needs_reply", "--since monday"),
    read_scopes=(*LISTING_SCOPES, *HISTORY_SCOPES, "search:read", "usergroups:read"),
)
async def unreads(
    context: Context,
    since: Annotated[str | None, EVERYTHING_SINCE] = None,
    only: Annotated[str | None, ONLY] = None,
    links: Annotated[bool, LINKS] = False,
    cursor: Annotated[str | None, CURSOR] = None,
) -> Unreads:
    workspace = context.workspace
    progress = context.position(Progress)
    if progress is None:
        now = workspace.now()
        start = parse_window(since or f"{DEFAULT_DAYS}d", None, now).since or 0
        progress = Progress(start, moment_of(now), uses_read_markers=not since, only=only)
    page, rest = await workspace.unreads.page(progress, is_continued=bool(cursor), links=links, limits=context.limits)
    return context.continued(page, rest, counts_hidden_things=True)
