"""What Slack makes of a `markdown` block: rich text, with headers, dividers and tables between."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from agy_slack.wire import Json

_SLACK_TOKEN = re.compile(r"<(@|#|!subteam\^|!(?=here|channel|everyone))(\w+)(?:\|[^>]*)?>")
_TOKEN_ELEMENTS = {
    "@": ("user", "user_id"),
    "#": ("channel", "channel_id"),
    "!subteam^": ("usergroup", "usergroup_id"),
    "!": ("broadcast", "range"),
}
_EMOJI = re.compile(r"(?<!\w):([a-z0-9_+-]+):(?!\w)")
_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
_LISTS = {"bullet_list": "bullet", "ordered_list": "ordered"}


def _slack_token(state: StateInline, silent: bool) -> bool:
    match = _SLACK_TOKEN.match(state.src, state.pos)
    if not match:
        return False
    if not silent:
        kind, key = _TOKEN_ELEMENTS[match[1]]
        state.push("slack", "", 0).meta = {"type": kind, key: match[2]}
    state.pos = match.end()
    return True


_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.inline.ruler.before("autolink", "slack", _slack_token)


def translate(markdown: str) -> list[Json]:
    blocks: list[Json] = []
    for node in SyntaxTreeNode(_PARSER.parse(markdown)).children:
        # A header holds only plain text, so a heading with a mention or a link stays rich text.
        if node.type == "heading" and all(element["type"] == "text" for element in _inline(node, {})):
            blocks.append({"type": "header", "text": {"type": "plain_text", "text": _plain(node)}})
        elif node.type == "hr":
            blocks.append({"type": "divider"})
        elif node.type == "table":
            rows = [row for part in node.children for row in part.children]
            blocks.append({"type": "table", "rows": [[_cell(cell) for cell in row.children] for row in rows]})
        else:
            if not blocks or blocks[-1]["type"] != "rich_text":
                blocks.append({"type": "rich_text", "elements": []})
            _append(blocks[-1]["elements"], node)
    return blocks


def _append(elements: list[Json], node: SyntaxTreeNode) -> None:
    if node.type in _LISTS:
        elements += _lists(node, 0)
    elif node.type in ("fence", "code_block"):
        elements.append({"type": "rich_text_preformatted", "elements": [_text(node.content.removesuffix("\n"), {})]})
    elif node.type == "blockquote":
        elements.append({"type": "rich_text_quote", "elements": _lines(node.children)})
    elif elements and elements[-1]["type"] == "rich_text_section":
        elements[-1]["elements"] += [_text("\n\n", {}), *_inline(node, {})]
    else:
        elements.append(_section([node]))


def _lists(node: SyntaxTreeNode, indent: int) -> Iterator[Json]:
    """A nested list becomes a sibling with a deeper indent, splitting its parent in two."""
    items: list[Json] = []
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        items.append(_section([child for child in item.children if child.type not in _LISTS]))
        nested = [child for child in item.children if child.type in _LISTS]
        if nested or item is node.children[-1]:
            offset = {"offset": number - len(items)} if node.type == "ordered_list" and number > len(items) else {}
            yield {"type": "rich_text_list", "style": _LISTS[node.type], "indent": indent, "elements": items, **offset}
            items = []
        for child in nested:
            yield from _lists(child, indent + 1)


def _cell(node: SyntaxTreeNode) -> Json:
    return {"type": "rich_text", "elements": [_section([node])]}


def _section(nodes: list[SyntaxTreeNode]) -> Json:
    return {"type": "rich_text_section", "elements": _lines(nodes)}


def _lines(nodes: list[SyntaxTreeNode]) -> list[Json]:
    return [element for node in nodes for element in (_text("\n", {}), *_inline(node, {}))][1:]


def _inline(node: SyntaxTreeNode, style: Json) -> Iterator[Json]:
    if node.type == "slack":
        yield dict(node.meta)
    elif node.type in ("softbreak", "hardbreak"):
        yield _text("\n", {})
    elif node.type in ("code_inline", "fence", "code_block"):
        yield _text(node.content, style | {"code": True})
    elif node.type in ("link", "image"):
        yield _text(_plain(node), style) | {"type": "link", "url": node.attrs.get("href") or node.attrs.get("src", "")}
    elif node.type == "text":
        for position, piece in enumerate(_EMOJI.split(node.content)):
            if piece:
                yield {"type": "emoji", "name": piece} if position % 2 else _text(piece, style)
    else:
        inner = style | {_STYLES[node.type]: True} if node.type in _STYLES else style
        for child in node.children:
            yield from _inline(child, inner)


def _text(text: str, style: Json) -> Json:
    return {"type": "text", "text": text, **({"style": style} if style else {})}


def _plain(node: SyntaxTreeNode) -> str:
    return "".join(part.content for part in node.walk() if part.type in ("text", "code_inline"))
