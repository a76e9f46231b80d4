"""What `slack_read` reads other than conversations: long texts, chosen messages and scheduled ones."""

from dataclasses import replace
from typing import NamedTuple

from agy_slack import budget
from agy_slack.errors import NotFound, Problem, Unavailable
from agy_slack.models import Place
from agy_slack.parse.links import Link
from agy_slack.records.messages import ChosenMessages, ScheduledList, ShownMessage
from agy_slack.records.pages import Gap
from agy_slack.records.texts import Excerpt, MessageText
from agy_slack.tools.context import Context


class Offset(NamedTuple):
    """Into a list of messages."""

    start: int


class TextOffset(NamedTuple):
    channel: str
    at: int
    root: int
    start: int


class AfterScheduled(NamedTuple):
    at: int
    id: str


async def read_rest_of_text(context: Context, offset: TextOffset) -> MessageText:
    workspace = context.workspace
    place = await workspace.conversations.place(f"<#{offset.channel}>")
    shown = (await workspace.messages.target(place, Link(offset.channel, offset.at, offset.root))).shown
    excerpt = Excerpt.of(shown.body.text, offset.start, context.limits.room)
    rest = offset._replace(start=excerpt.end) if excerpt.end < excerpt.total else None
    return context.continued(MessageText(now=workspace.now(), message=shown, excerpt=excerpt), rest)


async def read_chosen(context: Context, channel: str | None, names: list[str]) -> ChosenMessages:
    messages = context.workspace.messages
    start = (context.position(Offset) or Offset(0)).start
    located = await budget.together(*(messages.locate(channel, name) for name in names[start:]))

    async def fetch(place: Place, link: Link | None) -> ShownMessage | Problem:
        try:
            return (await messages.target(place, link, closed=True)).shown
        except (NotFound, Unavailable) as problem:
            return problem

    with budget.leaving_time_for_names():
        found = await budget.together(*(fetch(*each) for each in located))
    if found and isinstance(found[0], Unavailable):
        raise found[0]

    def first(count: int) -> ChosenMessages:
        return ChosenMessages(
            now=context.workspace.now(),
            messages=tuple(each for each in found[:count] if isinstance(each, ShownMessage)),
            gaps=tuple(Gap("message_missing", each) for each in found[:count] if isinstance(each, NotFound)),
        )

    failure = next((each for each in found if isinstance(each, Unavailable)), None)
    fetched = found.index(failure) if failure else len(found)
    kept = context.limits.most_that_fit(fetched, first)
    page = first(kept)
    if failure and kept == fetched:
        page = replace(page, gaps=(*page.gaps, Gap("failure", failure)))
    return context.continued(page, Offset(start + kept) if kept < len(found) else None)


async def read_scheduled(context: Context, channel: str | None, limit: int | None) -> ScheduledList:
    workspace = context.workspace
    place = await workspace.conversations.place(channel) if channel else None
    after = context.position(AfterScheduled) or AfterScheduled(0, "")
    waiting = tuple(item for item in await workspace.messages.scheduled(place) if (item.at, item.id) > after)

    def first(count: int) -> ScheduledList:
        cut = sum(item.is_cut for item in waiting[:count])
        gaps = (Gap("text_cut", amount=cut),) if cut else ()
        return ScheduledList(now=workspace.now(), place=place, scheduled=waiting[:count], total=len(waiting), gaps=gaps)

    kept = context.limits.most_that_fit(len(waiting[:limit]), first)
    rest = AfterScheduled(waiting[kept - 1].at, waiting[kept - 1].id) if kept < len(waiting) else None
    return context.continued(first(kept), rest)
