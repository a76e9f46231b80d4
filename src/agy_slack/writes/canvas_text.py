"""A canvas's outgoing text. Slack takes its Markdown as it is, so only the names in it are converted."""

import re
from bisect import bisect_right
from collections.abc import Container
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from agy_slack.errors import BadInput
from agy_slack.markup.body import without_blank_ends
from agy_slack.markup.document import SECTION, Box, Line, Part, string, text_part
from agy_slack.markup.inline import NAME, TYPED_NAME, URL, urls_in
from agy_slack.markup.mrkdwn import token_element
from agy_slack.models import Conversation
from agy_slack.text import clean
from agy_slack.workspace.files.editing import Canvas
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.draft import Ping
from agy_slack.writes.mentions import Linker, already_in

_CODE = r"```.*?(?:```|\Z)|`[^`\n]*`"
_BY_ID = r"!\[\]\((?P<written>[@#][A-Z0-9]+)\)|<(?P<token>[@#][A-Z0-9]+)(?:\|[^<>\n]*)?>"
# A canvas has no mention of everyone, and `(#top)` is a link to a heading.
_NOT_A_NAME = r"(?i:@(?:here|channel|everyone)\b)|\]\(#"
_PIECE = re.compile(
    rf"{_BY_ID}|{_CODE}|{URL.pattern}|{_NOT_A_NAME}|(?<![\w\\&@#/])(?P<name>{TYPED_NAME.pattern})", re.DOTALL
)


class CanvasText(NamedTuple):
    markdown: str
    """What is sent."""
    printed: str
    """The same, with names."""
    pings: tuple[Ping, ...]
    urls: tuple[str, ...]
    plain_names: tuple[str, ...]


async def canvas_text(
    workspace: Workspace, typed: str, conversation: Conversation | None, replaces: Canvas | None = None
) -> CanvasText:
    """A line that it leaves as it was in the canvas that it `replaces` gains no mention, and loses none."""
    lines = _lines(typed)
    untouched = _untouched(lines, replaces) if replaces else {}
    text = "\n".join(untouched.get(number, line) for number, line in enumerate(lines))
    if not text.strip():
        raise BadInput("The text is empty.", "Give the canvas's content, as Markdown.")

    linker = Linker(workspace, already_in(conversation))
    [line] = await linker.link([Line(Box({"type": SECTION}), _parts(text, untouched))])
    mentions = [part for part in line.parts if part.element["type"] != "usergroup"]
    pings = await linker.pings([Line(line.box, mentions)])
    markdown = "".join([await _written(workspace, part) for part in line.parts])
    urls = urls_in(markdown)
    printed = await workspace.canvases.printed(markdown)
    return CanvasText(markdown, printed, pings, urls, tuple(sorted(linker.plain_names)))


def _lines(text: str) -> list[str]:
    return without_blank_ends(clean(text)).split("\n")


def _untouched(lines: list[str], canvas: Canvas) -> dict[int, str]:
    """Those of the lines that the canvas has already, by their number, as Slack stores them."""
    read, stored = _lines(canvas.text), _lines(canvas.markdown)
    matcher = SequenceMatcher(None, read if len(read) == len(stored) else stored, lines)
    return {new + n: stored[old + n] for old, new, length in matcher.get_matching_blocks() for n in range(length)}


def _parts(text: str, untouched_lines: Container[int]) -> list[Part]:
    line_ends = list(accumulate(len(line) + 1 for line in text.split("\n")))
    parts, end = [], 0
    for piece in _PIECE.finditer(text):
        element = token_element(piece["written"] or piece["token"] or "")
        if piece["name"] and bisect_right(line_ends, piece.start()) not in untouched_lines:
            element = {"type": NAME, "text": piece["name"]}
        if element:
            parts += [text_part(text[end : piece.start()]), Part(element)]
            end = piece.end()
    return [*parts, text_part(text[end:])]


async def _written(workspace: Workspace, part: Part) -> str:
    element = part.element
    if element["type"] == "user":
        return f"![](@{element['user_id']})"
    if element["type"] == "channel":
        return f"![](#{element['channel_id']})"
    if element["type"] == "usergroup":  # Slack documents no way to mention one in a canvas.
        group = await workspace.people.group(element["usergroup_id"])
        return f"@{group.handle}" if group else ""
    return string(element.get("text"))
