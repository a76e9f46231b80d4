"""`slack_read`: a window of a conversation, or one message with its thread."""

from dataclasses import astuple
from functools import partial

from agy_slack.errors import BadInput
from agy_slack.markup.clock import time_label, window_label
from agy_slack.markup.fence import fence
from agy_slack.markup.messages import Shown, Transcript, least_size, most_that_fit
from agy_slack.markup.threads import lay_out
from agy_slack.models import Conversation, Message, Place, Result, as_ts
from agy_slack.parse import cursors
from agy_slack.parse.links import parse_link
from agy_slack.parse.times import Window, parse_window
from agy_slack.text import count
from agy_slack.tools import long_text
from agy_slack.tools.files import read_file
from agy_slack.tools.scheduled import list_scheduled
from agy_slack.tools.targets import Target, link_to, locate, message_in
from agy_slack.workspace.messages import END_OF_TIME, Stretch, fetch_replies, neighbours
from agy_slack.workspace.naming import show_all
from agy_slack.workspace.window import Page, PageReader, Position, Unit
from agy_slack.workspace.workspace import Workspace

_LATEST = 30
_LONGEST_CURSOR = 200
_LONG_PARENT = 3000


async def read(
    workspace: Workspace,
    *,
    channel: str | None = None,
    message: str | None = None,
    since: str | None = None,
    latest: str | None = None,
    threads: bool = True,
    file: str | None = None,
    scheduled: bool = False,
    links: bool = False,
    limit: int | None = None,
    cursor: str | None = None,
) -> str | Result:
    if scheduled:
        if message or file or since or latest:
            raise BadInput("scheduled lists everything that is waiting.", "Give it alone, or with channel.")
        return await list_scheduled(workspace, channel, cursor)
    if cursor:
        return await _resume(workspace, cursor, channel, links, limit)
    if file or (channel and (link := parse_link(channel)) and link.file):
        return await read_file(workspace, file or channel or "")
    window = parse_window(since, latest, workspace.now())
    place, named = await locate(workspace, channel, message)
    if place.conversation is None and not named and not workspace.conversations.unlisted:
        return f"You have no DM with {place.label} yet, so there are no messages."
    reader = _Reader(workspace, place, links)
    if named:
        return await reader.around(await message_in(workspace, place, named), window, limit)
    return await reader.window(Position(window, window.latest or END_OF_TIME, threads=threads), limit)


def _cursor(workspace: Workspace, channel: str, rest: Position, limit: int | None) -> str:
    owed = [astuple(stretch) for stretch in rest.owed]
    flags = [rest.threads, rest.one_thread]
    cursor = cursors.pack("window", [channel, *astuple(rest.window), rest.latest, limit, *flags, owed])
    return cursor if len(cursor) <= _LONGEST_CURSOR else workspace.cache.keep_cursor(cursor)


async def _resume(
    workspace: Workspace, cursor: str, channel: str | None, links: bool, limit: int | None
) -> str | Result:
    match cursors.unpack(workspace.cache.kept_cursor(cursor) or cursor):
        case "file", [str(file_id), int(offset)]:
            return await read_file(workspace, file_id, offset)
        case "body", [str(channel_id), int(at), int(root), int(offset)]:
            return await long_text.read_body(workspace, channel_id, at, root, offset)
        case "window", [str(channel_id), since, until, latest, size, bool(threads), bool(one_thread), list(owed)]:
            place = await workspace.place(channel or f"<#{channel_id}>")
            if workspace.conversation_of(place).id != channel_id:
                raise BadInput(f"That cursor is not from {place.label}.", "Give the cursor alone, or leave it out.")
            start = Position(Window(since, until), latest, tuple(Stretch(*item) for item in owed), threads, one_thread)
            return await _Reader(workspace, place, links).window(start, limit or size, resumed=True)
    raise cursors.bad_cursor()


class _Reader:
    def __init__(self, workspace: Workspace, place: Place, links: bool) -> None:
        self._workspace, self._label, self._links = workspace, place.label, links
        self._conversation: Conversation = workspace.conversation_of(place)
        self._now = workspace.now()
        self._target: int | None = None
        self._shown: dict[Message, Shown] = {}

    async def window(self, start: Position, limit: int | None, *, resumed: bool = False) -> str:
        open_ended = start.window.since is None and not start.one_thread
        page = await PageReader(
            self._workspace, self._conversation, start, limit or (_LATEST if open_ended else None)
        ).read()
        scope = window_label(start.window, self._now)
        if start.window == Window():
            scope = f"{'thread' if start.one_thread else 'earlier' if resumed else 'latest'} ({self._now.tzinfo})"
        scope += ("" if start.threads else ", replies left out") + (", continued" if resumed else "")
        return self._result(page, await self._fit(page), scope, limit)

    async def around(self, target: Target, window: Window, limit: int | None) -> str:
        message, api, channel = target.message, self._workspace.api, self._conversation.id
        self._target = message.at
        page = Page(Position(window, None, one_thread=True))
        if not message.is_reply and not message.reply_count:
            others = sorted(await neighbours(api, channel, message), key=lambda other: abs(other.at - message.at))
            page.units = [Unit(other.at, other, True) for other in others]
            page.ready = len(others)
            page.units = page.units[: await self._fit(page)]
            return self._result(page, len(page.units), f"around {message.ts} ({self._now.tzinfo})", None)
        found = await fetch_replies(
            api, channel, Stretch(message.root, window.since or 0, window.latest or END_OF_TIME)
        )
        parent = found.parent or (None if message.is_reply else message)
        unit = Unit(message.root, parent, True, replies=found.messages, missing=list(filter(None, [found.missing])))
        page.units, page.ready, page.failure = [unit], 1, found.failure
        most = limit and limit + 1
        kept = await self._fit(page, most)
        if message.is_reply and window.holds(message.at) and all(m.at != message.at for m in page.messages()[:kept]):
            # The newest replies crowd the target out, so this page ends at it and the cursor has the others.
            earlier = [reply for reply in unit.replies if reply.at < message.at]
            last = window.latest or END_OF_TIME
            gap = found.missing and found.missing.first < message.at
            unit.replies = [message] if gap else [*earlier, message]
            unit.missing = [Stretch(unit.at, message.at + 1, last)]
            unit.missing += [Stretch(unit.at, window.since or 0, message.at - 1)] if gap else []
            unit.parent_is_new = bool(parent and least_size(parent) < _LONG_PARENT)
            kept = await self._fit(page, most)
        scope = f"({self._now.tzinfo})" if window == Window() else window_label(window, self._now)
        return self._result(page, kept, f"thread {as_ts(message.root)} {scope}", limit)

    async def _fit(self, page: Page, most: int | None = None) -> int:
        """How many of the page's messages go into the result."""
        messages = page.messages()[:most]
        messages = messages[: most_that_fit(len(messages), lambda n: sum(map(least_size, messages[:n])))]
        parents = [unit.parent for unit in page.units[: page.ready] if unit.parent and unit.replies]
        wanted = {*messages, *parents, *(unit.parent for unit in page.old_roots if unit.parent)}
        self._shown |= await show_all(self._workspace, [m for m in wanted if m not in self._shown and self._listed(m)])
        return most_that_fit(len(messages), lambda n: len(self._layout(page, n)))

    def _listed(self, message: Message) -> bool:
        return not message.is_notice or message.at == self._target

    def _layout(self, page: Page, kept: int) -> str:
        link = partial(link_to, self._workspace, self._conversation.id)
        unfetched = {unit.at for unit in page.units if unit.missing and page.failure}

        def facts(message: Message) -> list[str]:
            marks = {"the message asked for": message.at == self._target, "replies missing": message.at in unfetched}
            return [mark for mark, holds in marks.items() if holds]

        transcript = lay_out(
            Transcript(self._now),
            filter(self._listed, page.messages()[:kept]),
            self._shown,
            {unit.at: unit.parent for unit in page.units if unit.parent in self._shown and unit.parent},
            facts=facts,
            link=link if self._links else lambda _: "",
        )
        return str(transcript)

    def _result(self, page: Page, kept: int, scope: str, limit: int | None) -> str:
        messages = page.messages()[:kept]
        listed = list(filter(self._listed, messages))
        replies = sum(message.is_reply for message in listed)
        totals = [count(len(listed) - replies, "message")] if len(listed) > replies or not replies else []
        totals += [count(replies, "reply", "replies")] if replies else []
        totals += [count(kept - len(listed), "join or leave notice")] if kept > len(listed) else []
        lines = [f"{self._label}{' (archived)' if self._conversation.archived else ''}, {scope}: {', '.join(totals)}"]
        if listed:
            lines.append(fence(self._layout(page, kept)))
        for message in listed:
            if message.at == self._target and (shown := self._shown[message]).fits < len(shown.body):
                lines.append(long_text.rest_of_body(self._conversation.id, message, shown.fits))
        rest = page.rest(kept)
        return "\n".join([*lines, *self._notes(page, rest, limit)])

    def _notes(self, page: Page, rest: Position | None, limit: int | None) -> list[str]:
        notes = []
        if page.limited:
            notes.append("The workspace's free plan hides older messages.")
        if page.scanned_to and not (rest and rest.latest):
            checked = f"Older parents were checked for new replies back to {time_label(page.scanned_to, self._now)}"
            if page.search_gap:
                notes.append(
                    f"Incomplete: {checked} only, so replies under earlier ones may be missing. {page.search_gap}"
                )
            else:
                notes.append(f"{checked}, and earlier ones by search, which can lag by minutes.")
        if page.failure:
            notes.append(f"Incomplete: {page.failure}")
        if rest:
            left = [f"some replies in {count(len({s.root for s in rest.owed}), 'thread')}"] if rest.owed else []
            if rest.latest is not None:
                older = ", and new replies under older parents" if rest.window.since and rest.threads else ""
                left.append(f"messages before {time_label(rest.latest, self._now)}{older}")
            cursor = _cursor(self._workspace, self._conversation.id, rest, limit)
            notes.append(f"Not shown: {'; '.join(left)}. To go on: cursor={cursor}")
        return notes
