"""Read conversations, a thread or a file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, NamedTuple

from agy_slack import budget
from agy_slack.models import Place
from agy_slack.parse.cursors import bad_cursor
from agy_slack.parse.links import names_a_file
from agy_slack.parse.references import MOST_MESSAGES, message_list
from agy_slack.records.messages import Reading, Readings, Target
from agy_slack.records.pages import Page
from agy_slack.text import fitting, split_list
from agy_slack.tools.arguments import refuse_ignored
from agy_slack.tools.context import Context
from agy_slack.tools.params import (
    CHANNEL,
    CURSOR,
    LATEST,
    LIMIT,
    LINKS,
    MESSAGES,
    SINCE,
    ChannelName,
    Choice,
    Param,
    Seconds,
    Switch,
)
from agy_slack.tools.spec import HISTORY_SCOPES, LISTING_SCOPES, tool
from agy_slack.workspace.backend import LikelyRead
lazy from agy_slack.records.positions import Lookout, Position, Selection
lazy from agy_slack.tools.file_reads import read_file
lazy from agy_slack.tools.other_reads import (
    TextOffset,
    read_chosen,
    read_rest_of_text,
    read_scheduled,
)

CHOSEN = MESSAGES.but(
    help=f"A message's reference, permalink or ts, for its thread. Up to {MOST_MESSAGES}, with commas, for just those.",
    hint="Reference or link; a,b,c gives just those, with links",
)
THREADS = Switch("Include replies. On by default.", "false: omit replies")
FILE = Param(
    "The ID or link of a file, canvas, list or clip: PDF, Word, Excel, slides, text, gzip or an image.",
    "ID or link: PDF, Office, log, image, canvas, list, clip",
    also_called="file_id canvas canvas_id list_id",
)
CHANNELS = ChannelName(
    "#channel, @person, a link or an ID. #a,#b reads up to 20; @a,@b is a group DM.",
    "#eng, @maya, any Slack link; #a,#b reads up to 20",
    also_called=" ".join(CHANNEL.also_called),
    many=True,
)
SORT = Choice(
    ("newest", "oldest"),
    "Which end to keep when it does not all fit. Default: the newest messages, or a file's start.",
    "Which end to keep; newest reads a file from its end",
)
FIND = Param(
    "Keep only the messages, or a file's lines, that hold this text in any letter case.",
    "Only messages or file lines with this text",
)
OVERVIEW = Switch(
    "Give its shape instead: when, who, the busiest threads and runs from bots.",
    "Shape of a large window: when, who, busiest threads, bot runs",
)
WAIT = Seconds(
    f"Wait until someone else posts there, for at most {Seconds.most} seconds.",
    f"Wait up to this many seconds (max {Seconds.most}) for someone else to post",
)
SCHEDULED = Switch("List your scheduled messages.", "List scheduled messages")


class Positions(NamedTuple):
    each: tuple[Position, ...]


def _likely_read(arguments: Mapping[str, object]) -> LikelyRead | None:
    if "channel" in arguments and arguments.keys() <= {"channel", "since", "threads", "links"}:
        return LikelyRead(str(arguments["channel"]), has_start="since" in arguments)
    return None


@tool(
    "Read channels or DMs with their threads in one call (default: latest 30), one message's thread, or a file.",
    positional=("channel",),
    examples=(
        "'#eng' --since today",
        "eng,ops,@maya --since monday --no-threads",
        "inc-routing-latency --overview",
        "ops --since 7d --find timeout",
        "bodakir --wait",
        "--file F0GATEWAY --find error",
    ),
    read_scopes=(*LISTING_SCOPES, *HISTORY_SCOPES, "search:read", "files:read"),
    optional_scopes=("canvases:read", "lists:read"),
    likely_read=_likely_read,
)
async def read(
    context: Context,
    channel: Annotated[str | None, CHANNELS] = None,
    message: Annotated[str | None, CHOSEN] = None,
    since: Annotated[str | None, SINCE.but(hint="today, this morning, monday, 9am PT, 4h, Jan 5, Q4, ISO")] = None,
    latest: Annotated[str | None, LATEST] = None,
    threads: Annotated[bool, THREADS] = True,
    file: Annotated[str | None, FILE] = None,
    scheduled: Annotated[bool, SCHEDULED] = False,
    sort: Annotated[str | None, SORT] = None,
    find: Annotated[str, FIND] = "",
    overview: Annotated[bool, OVERVIEW] = False,
    wait: Annotated[int, WAIT] = 0,
    links: Annotated[bool, LINKS] = False,
    limit: Annotated[int | None, LIMIT] = None,
    cursor: Annotated[str | None, CURSOR] = None,
) -> Page:
    choosing = {"sort": sort == "oldest", "find": find}
    about_a_window = {"since": since, "latest": latest, **choosing, "overview": overview, "wait": wait}
    if scheduled:
        refuse_ignored("scheduled", message=message, file=file, threads=not threads, links=links, **about_a_window)
        return await read_scheduled(context, channel, limit)
    if channel and not file and names_a_file(channel):
        channel, file = None, channel
    if file:
        refuse_ignored("file", channel=channel, message=message, threads=not threads)
        refuse_ignored("file", since=since, latest=latest, overview=overview, wait=wait)
        return await read_file(context, file, find=find, from_the_end=sort == "newest", limit=limit)
    if message and (len(chosen := message_list(message)) > 1 or not threads):
        refuse_ignored("a list of messages", limit=limit, **about_a_window)
        return await read_chosen(context, channel, chosen)
    if wait:
        refuse_ignored("wait", latest=latest, threads=not threads, overview=overview, limit=limit, **choosing)
        return await _wait(context, channel, message, since, wait, links)
    if cursor:
        return await _go_on(context, limit, links)

    workspace, limits = context.workspace, context.limits
    window = await workspace.messages.window(since, latest)
    places, target = await _locate(context, channel, message)
    if target:
        refuse_ignored("a message as channel", threads=not threads)
    if overview:
        refuse_ignored("overview", limit=limit, **choosing)
        overviews = workspace.overviews
        shape = (
            overviews.of_thread(target, window) if target else overviews.of_window(places, window, with_replies=threads)
        )
        return replace(await shape, with_links=links)
    selection = Selection(window, with_replies=threads, oldest_first=sort == "oldest", find=find)
    if target:
        return await _around(context, target, selection, limit, links)
    starts = [(place, workspace.windows.start(place, selection)) for place in places]
    if len(starts) > 1:
        return await _several(context, starts, limit, links)
    return context.continued(*await workspace.windows.page(*starts[0], limit=limit, links=links, limits=limits))


async def _locate(context: Context, channel: str | None, message: str | None) -> tuple[list[Place], Target | None]:
    workspace = context.workspace
    if channel and not message and split_list(channel) != [channel]:
        return await workspace.conversations.places(channel), None
    place, named = await workspace.messages.locate(channel, message)
    return [place], await workspace.messages.target(place, named) if named else None


async def _go_on(context: Context, limit: int | None, links: bool) -> Page:
    workspace = context.workspace

    async def placed(position: Position) -> tuple[Place, Position]:
        return await workspace.conversations.place(f"<#{position.channel}>"), position

    if text_offset := context.position(TextOffset):
        return await read_rest_of_text(context, text_offset)
    if positions := context.position(Positions):
        return await _several(context, await budget.together(*map(placed, positions.each)), limit, links)
    if not (position := context.position(Position)):
        raise bad_cursor()
    page, rest = await workspace.windows.page(*await placed(position), limit=limit, links=links, limits=context.limits)
    return context.continued(page, rest)


async def _several(context: Context, starts: list[tuple[Place, Position]], limit: int | None, links: bool) -> Readings:
    page, rests = await context.workspace.windows.pages(starts, limit=limit, links=links, limits=context.limits)
    return context.continued(page, Positions(tuple(rests)) if rests else None)


async def _wait(
    context: Context, channel: str | None, message: str | None, since: str | None, seconds: int, links: bool
) -> Reading:
    workspace = context.workspace
    if lookout := context.position(Lookout):
        place = await workspace.conversations.place(f"<#{lookout.channel}>")
    else:
        (place, *others), target = await _locate(context, channel, message)
        refuse_ignored("wait", **{"a list of conversations": others, "another read's cursor": context.has_position})
        window = await workspace.messages.window(since, None)
        root = target.message.root if target else 0
        lookout = await workspace.arrivals.begin(place, root, window.since, after_my_last=True)
    page = await workspace.arrivals.wait(place, lookout, seconds, links=links, limits=context.limits)
    return replace(page, keep_waiting=context.cursor_to(lookout))


async def _around(context: Context, target: Target, selection: Selection, limit: int | None, links: bool) -> Reading:
    windows = context.workspace.windows
    page, rest = await windows.around(target, selection, limit=limit, links=links, limits=context.limits)
    text, message = target.shown.body.text, target.message
    shown_length = fitting(text, context.limits.longest_body)
    if shown_length < len(text):
        offset = TextOffset(target.conversation.id, message.at, message.root, shown_length)
        page = replace(page, rest_of_text=context.cursor_to(offset))
    return context.continued(page, rest)
