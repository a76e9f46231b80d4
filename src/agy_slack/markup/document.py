"""A message as lines, which is how people read and edit it. Slack's `rich_text` converts both ways without loss."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agy_slack.models import objects
from agy_slack.text import LINE_BREAK
from agy_slack.wire import Json

SECTION, QUOTE, LIST, CODE = "rich_text_section", "rich_text_quote", "rich_text_list", "rich_text_preformatted"
DEEPEST_INDENT = 8
MENTIONS = {"user": "user_id", "usergroup": "usergroup_id", "channel": "channel_id", "broadcast": "range"}
"""Each kind of mention, and the field that says whom it means."""


def string(value: Any) -> str:
    """A field as text, where Slack may have sent a number or nothing."""
    if value is None or isinstance(value, bool | dict | list):
        return ""
    return str(value)


def style_of(element: Json) -> Json:
    style = element.get("style")
    return style if isinstance(style, dict) else {}


@dataclass(frozen=True, eq=False)
class Box:
    """What holds some lines: a section, a quote, a list or a code block."""

    fields: Json
    stored_in: Json | None = None
    """The block of a stored message that it came from. None for one that was just typed."""

    @property
    def kind(self) -> str:
        return string(self.fields.get("type"))

    @property
    def is_whole_block(self) -> bool:
        return self.fields is self.stored_in

    @property
    def is_opaque(self) -> bool:
        """A table, a header or anything else that is not rich text. It has one line, with no parts."""
        return self.is_whole_block or self.kind not in (SECTION, QUOTE, LIST, CODE)

    @property
    def is_numbered(self) -> bool:
        return self.fields.get("style") == "ordered"

    def number(self, name: str) -> int:
        value = self.fields.get(name)
        return value if isinstance(value, int) else 0


class Part(NamedTuple):
    """An inline element, or the piece of one that lies on a line."""

    element: Json
    source: Json | None = None
    """The stored element that it came from. None for one that was just typed."""

    @property
    def is_text(self) -> bool:
        return self.element.get("type") == "text"


def text_part(text: str, style: Json | None = None) -> Part:
    element: Json = {"type": "text", "text": text}
    if style:
        element["style"] = style
    return Part(element)


@dataclass
class Line:
    box: Box
    parts: list[Part] = field(default_factory=list)
    item: int | None = None
    """The number of the list item that starts here. Bullets are counted too."""
    ending: Part | None = None
    """The line break, as it was stored."""
    was_last: bool = False
    """Whether it ended its box in the stored message."""


def lines_of(blocks: Any) -> list[Line]:
    lines: list[Line] = []
    for block in objects(blocks):
        if block.get("type") != "rich_text":
            lines.append(Line(Box(block, block)))
            continue
        for container in objects(block.get("elements")):
            lines += _box_lines(Box(container, block))
    return lines


def _box_lines(box: Box) -> list[Line]:
    if box.is_opaque:
        return [Line(box)]
    if box.kind != LIST:
        return _split(box, box.fields)
    lines: list[Line] = []
    for number, item in enumerate(objects(box.fields.get("elements")), box.number("offset") + 1):
        item_lines = _split(box, item)
        item_lines[0].item = number
        lines += item_lines
    return lines


def _split(box: Box, section: Json) -> list[Line]:
    lines = [Line(box)]
    for element in objects(section.get("elements")):
        if element.get("type") != "text":
            lines[-1].parts.append(Part(element, element))
            continue
        for number, piece in enumerate(LINE_BREAK.split(string(element.get("text")))):
            part = Part(element | {"text": piece}, element)
            if number % 2:
                lines[-1].ending = part
                lines.append(Line(box))
            elif piece:
                lines[-1].parts.append(part)
    # The line break that ends a box starts no new line.
    if len(lines) > 1 and not lines[-1].parts:
        lines.pop()
    lines[-1].was_last = True
    return lines


def blocks_of(lines: list[Line]) -> list[Json]:
    blocks: list[Json] = []
    stored_in: Json | None = None
    groups = _grouped(lines)
    for group in groups:
        box = _box_for(group)
        if box.is_whole_block:
            blocks.append(box.fields)
            continue
        in_rich_text = bool(blocks) and blocks[-1].get("type") == "rich_text"
        if not in_rich_text or _are_different(stored_in, box.stored_in):
            blocks.append({"type": "rich_text", "elements": []})
            stored_in = None
        if box.stored_in:
            stored_in = box.stored_in
            blocks[-1] = stored_in | {"elements": blocks[-1]["elements"]}
        blocks[-1]["elements"].append(_container(box, group, is_last=group is groups[-1]))
    return blocks


def _are_different(one: Json | None, other: Json | None) -> bool:
    """Whether these are two stored things, which must stay apart. Something new joins either."""
    return one is not None and other is not None and one is not other


def _box_for(group: list[Line]) -> Box:
    """A stored box keeps its own fields when new lines join it."""
    return next((line.box for line in group if line.box.stored_in), group[0].box)


def _grouped(lines: list[Line]) -> list[list[Line]]:
    groups: list[list[Line]] = []
    box: Box | None = None
    last_item = 0
    for line in lines:
        if box is None or not _continues(box, last_item, line):
            groups.append([])
            box = line.box
        elif line.box.stored_in:
            box = line.box
        groups[-1].append(line)
        if line.item is not None:
            last_item = line.item
    return groups


def _continues(box: Box, last_item: int, line: Line) -> bool:
    if box.is_opaque or line.box.is_opaque or box.kind != line.box.kind:
        return False
    if box is not line.box and (box.kind == CODE or (box.stored_in and line.box.stored_in)):
        return False
    if box.kind != LIST:
        return True
    if box.is_numbered != line.box.is_numbered or box.number("indent") != line.box.number("indent"):
        return False
    return not box.is_numbered or line.item in (None, last_item + 1)


def _container(box: Box, lines: list[Line], *, is_last: bool) -> Json:
    if box.is_opaque:
        return box.fields
    if box.kind != LIST:
        # Slack's own composer ends a section with a line break when anything follows it.
        ends_with_break = box.kind == SECTION and not is_last
        return box.fields | {"elements": _elements(lines, ends_with_break=ends_with_break)}
    items: list[list[Line]] = []
    for line in lines:
        if line.item is not None or not items:
            items.append([])
        items[-1].append(line)
    sections = [{"type": SECTION, "elements": _elements(item, ends_with_break=False)} for item in items]
    container = box.fields | {"elements": sections}
    offset = (lines[0].item or 1) - 1
    if box.is_numbered and offset != box.number("offset"):
        container["offset"] = offset
    return container


def _elements(lines: list[Line], *, ends_with_break: bool) -> list[Json]:
    last = lines[-1]
    if last.was_last:
        ends_with_break = last.ending is not None
    if len(lines) > 1 and not last.parts:
        ends_with_break = True  # Otherwise the empty line would not count.
    parts: list[Part] = []
    for line in lines:
        parts += line.parts
        if line is not last or ends_with_break:
            parts.append(line.ending or text_part("\n"))
    # Slack refuses a container with nothing in it.
    return [_sendable(part.element) for part in merged(parts) or [text_part(" ")]]


def merged(parts: list[Part]) -> list[Part]:
    """Joins text that was one element, and new text with a neighbour that looks the same."""
    joined: list[Part] = []
    for part in parts:
        if joined and _belong_together(joined[-1], part):
            before = joined.pop()
            text = before.element["text"] + part.element["text"]
            part = Part(before.element | {"text": text}, before.source or part.source)  # noqa: PLW2901
        joined.append(part)
    return joined


def _belong_together(one: Part, other: Part) -> bool:
    if not (one.is_text and other.is_text) or _are_different(one.source, other.source):
        return False
    return style_of(one.element) == style_of(other.element)


def _sendable(element: Json) -> Json:
    """A mention that was read from mrkdwn may carry the label that it had there, which rich text has no field for."""
    if element.get("type") in MENTIONS:
        return {key: value for key, value in element.items() if key != "label"}
    return element


def inline_elements(lines: list[Line]) -> list[Json]:
    return [part.element for line in lines for part in line.parts]
