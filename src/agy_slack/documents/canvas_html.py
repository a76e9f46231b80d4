"""A canvas's HTML as Markdown. General converters lose its links, ticks and numbering, which are Slack's own markup."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

from agy_slack.documents.entities import defused
from agy_slack.text import markdown_table

_SIGNS_OF_A_CANVAS = re.compile(r"quip-canvas-content|temp:C:|data-section-style|class=.line\b")
_NUMBERED, _CHECKLIST = "6", "7"
_MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~", "strike": "~~", "code": "`"}
_HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
_LISTS = ("ul", "ol")
_BLOCKS = {*_HEADINGS, *_LISTS, "p", "div", "li", "pre", "blockquote", "table", "hr", "html", "body", "main", "section"}
_NEVER_CLOSED = ("br", "hr", "img", "meta", "link", "input", "col")
_UNSEEN = ("head", "script", "style")
_MENTION = re.compile(r"@[UW][A-Z0-9]+|#[CDG][A-Z0-9]+")
_DEEPEST = 60


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str | None] = field(default_factory=dict)
    children: list[_Element | str] = field(default_factory=list)

    def get(self, name: str) -> str:
        return self.attributes.get(name) or ""


class _Tree(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [_Element("div")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = _Element(tag, dict(attrs))
        self.open[-1].children.append(element)
        if tag not in _NEVER_CLOSED and len(self.open) < _DEEPEST:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        for depth in reversed(range(1, len(self.open))):
            if self.open[depth].tag == tag:
                del self.open[depth:]
                return

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data.replace("\u200b", "").replace("\xa0", " "))


def is_canvas(page: str) -> bool:
    """Slack's sign-in page comes with the same status and type."""
    return bool(_SIGNS_OF_A_CANVAS.search(page))


def to_markdown(page: str) -> str:
    tree = _Tree()
    tree.feed(defused(page).replace("<![", "&lt;!["))  # Older Pythons' parsers raise on one that they do not know.
    # Older Pythons' `close` takes quadratic time over tags that never end, so what is left is taken as text.
    tree.handle_data(html.unescape(tree.rawdata))
    return "\n".join(_lines_in(tree.open[0], ""))


def _lines_in(parent: _Element, list_style: str) -> Iterator[str]:
    words: list[str] = []
    for child in parent.children:
        if isinstance(child, _Element) and child.tag in _BLOCKS:
            yield from _filled_lines(words)
            words = []
            yield from _block(child, child.get("data-section-style") or list_style)
        else:
            words.append(_inline(child))
    yield from _filled_lines(words)


def _filled_lines(words: list[str]) -> Iterator[str]:
    return filter(None, map(str.strip, "".join(words).split("\n")))


def _block(element: _Element, list_style: str) -> list[str]:
    if element.tag == "hr":
        return ["---"]
    if element.tag == "pre" or "prettyprint" in element.get("class"):
        return ["```", *_verbatim(element).strip("\n").split("\n"), "```"]
    if element.tag in _LISTS:
        return list(_list(element, _NUMBERED if element.tag == "ol" else list_style))
    if element.tag == "table":
        return [*markdown_table(_rows(element)).split("\n"), ""]
    lines = list(_lines_in(element, list_style))
    if element.tag in _HEADINGS and lines:
        return [f"{_HEADINGS[element.tag]} {' '.join(lines)}"]
    if element.tag == "blockquote":
        return [f"> {line}" for line in lines]
    return lines


def _list(element: _Element, style: str) -> Iterator[str]:
    """A nested list may be inside its item, or the item's next sibling."""
    number = 0
    for child in element.children:
        lines = list(_lines_in(_Element("div", children=[child]), style))
        if lines and isinstance(child, _Element) and child.tag == "li":
            number += 1
            yield f"{_marker(child, style, number)} {lines.pop(0)}"
        yield from (f"    {line}" for line in lines)


def _marker(item: _Element, style: str, number: int) -> str:
    if style == _CHECKLIST:
        return "- [x]" if "checked" in item.get("class").split() else "- [ ]"
    return f"{number}." if style == _NUMBERED else "-"


def _rows(element: _Element) -> Iterator[list[str]]:
    for child in element.children:
        if isinstance(child, str):
            continue
        if child.tag == "tr":
            yield [" ".join(_lines_in(cell, "")) for cell in child.children if isinstance(cell, _Element)]
        else:
            yield from _rows(child)


def _verbatim(node: _Element | str) -> str:
    if isinstance(node, str):
        return node
    return "\n" if node.tag == "br" else "".join(map(_verbatim, node.children))


def _inline(node: _Element | str) -> str:
    if isinstance(node, str):
        return re.sub(r"\s+", " ", node)
    if node.tag in _UNSEEN:
        return ""
    if node.tag == "br":
        return "\n"
    if node.tag == "img":
        is_emoji = "data-is-slack" in node.attributes  # Its name follows as text.
        return "" if is_emoji else f"![{node.get('alt')}]({node.get('src')})"

    text = "".join(map(_inline, node.children))
    if node.tag in _BLOCKS:
        return f"{text}\n"
    if node.tag in ("a", "control") and _MENTION.fullmatch(text):
        return f"<{text}>"
    if address := node.get("href"):
        return address if text.strip() in ("", address) else f"[{text}]({address})"
    if node.tag in _MARKS and (words := text.strip()):
        return text.replace(words, f"{_MARKS[node.tag]}{words}{_MARKS[node.tag]}", 1)
    return text
