"""What `slack_read` gives of a file: a stretch of its text from either end, or the lines that match."""

import asyncio
from dataclasses import replace
from typing import NamedTuple

from agy_slack.documents.content import Image, Text, Unreadable
from agy_slack.errors import BadInput, Problem
from agy_slack.parse.cursors import bad_cursor
from agy_slack.parse.links import parse_list_item
from agy_slack.records.pages import Gap
from agy_slack.records.texts import Excerpt, FileContent, Matches
from agy_slack.tools.context import Context
lazy from agy_slack.documents.finding import Finder

_USUAL_MATCHES = 50


class InText(NamedTuple):
    at: int
    backwards: bool
    checksum: int


class InMatches(NamedTuple):
    passed: int
    checksum: int


async def read_file(context: Context, file: str, *, find: str, from_the_end: bool, limit: int | None) -> FileContent:
    if limit and not find:
        raise BadInput("With a file, limit counts the matches of find.", "Give find too, or leave limit out.")
    position = context.position(InText) or context.position(InMatches)
    if context.has_position and position is None:
        raise bad_cursor()

    file_id = await context.workspace.file_search.id_of(file, is_continued=context.has_position)
    opened = await context.workspace.files.open(file_id, parse_list_item(file), is_continued=context.has_position)
    content = opened.content
    page = FileContent(now=context.workspace.now(), file=opened.facts, description=opened.description)
    if isinstance(content, Unreadable):
        return replace(page, gaps=(Gap("not_shown", content),))
    if isinstance(content, Image):
        if find:
            raise BadInput("That file is an image, so it has no text to look through.", "Leave find out.")
        return replace(page, image=content)
    if position and position.checksum != opened.checksum:
        raise BadInput("The file has changed since that cursor was given.", "Leave the cursor out to start again.")

    page = replace(
        page,
        kind=content.kind,
        is_markdown=content.layout == "markdown",
        remarks=content.remarks,
        gaps=tuple(Gap("not_shown", Problem(sentence)) for sentence in content.lacks),
        from_the_end=from_the_end,
    )
    if isinstance(position, InText):
        return _stretch(context, page, content.text, position)
    if find:
        return await _matches(context, page, content, find, position or InMatches(0, opened.checksum), limit)
    start = InText(len(content.text) if from_the_end else 0, from_the_end, opened.checksum)
    return _stretch(context, page, content.text, start)


def _stretch(context: Context, page: FileContent, text: str, position: InText) -> FileContent:
    limits = context.limits
    room = 3 * len(text) if limits.wants_all else limits.room - len(page.description)
    if position.backwards:
        excerpt = Excerpt.before(text, position.at, room)
        rest = position._replace(at=excerpt.start) if excerpt.start else None
    else:
        excerpt = Excerpt.of(text, position.at, room)
        rest = position._replace(at=excerpt.end) if excerpt.end < excerpt.total else None
    return context.continued(replace(page, excerpt=excerpt, from_the_end=position.backwards), rest)


async def _matches(
    context: Context, page: FileContent, content: Text, find: str, position: InMatches, limit: int | None
) -> FileContent:
    limits = context.limits
    finder = await asyncio.to_thread(Finder, content, find)
    total = len(finder.matches)
    left = (finder.matches[::-1] if page.from_the_end else finder.matches)[position.passed :]
    if not limits.wants_all or limit:
        left = left[: limit or _USUAL_MATCHES]

    def first(count: int) -> FileContent:
        return replace(page, matches=Matches(find, total, count, tuple(finder.lines(left[:count]))))

    kept = len(left) if limits.wants_all else limits.most_that_fit(len(left), first)
    passed = position.passed + kept
    shown = context.continued(first(kept), position._replace(passed=passed) if passed < total else None)
    if not kept:
        return shown
    return replace(shown, read_on=context.cursor_to(InText(finder.shown_from(left[0]), False, position.checksum)))
