"""Block Kit as Markdown. A shape without a rule of its own gives up its text, so none is lost."""

import re
from itertools import groupby
from typing import Any

from agy_slack.markup import markup
from agy_slack.markup.names import Names
from agy_slack.models import field_of, objects
from agy_slack.wire import Json

_MAX_DEPTH = 24
_PLAIN_LAYOUTS = frozenset({"section", "card", "carousel", "container", "input", "file", "plan", "task_card", "alert"})
_READING_ORDER = ("level", "title", "rich_text_title", "label", "subtitle", "text", "body", "description", "fields")
_NOT_PROSE = re.compile(
    r"type|id|.*_ids?|style|color|.*icon.*|.*thumb.*|image_url|avatar_url|confirm|width|align|column_settings|source"
    r"|mimetype|filetype|ts|.*_ts|format|url_private.*|.*html.*|default_collapsed"
)
_MARKS = (("bold", "**"), ("italic", "_"), ("strike", "~~"))


def string(value: Any) -> str:
    return "" if value is None or isinstance(value, bool | dict | list) else str(value)


def lines(*parts: str) -> str:
    return "\n".join(part for part in parts if part.strip())


def quote(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.split("\n")) if text else ""


def render_blocks(blocks: Any, names: Names) -> str:
    return lines(*(_node(block, names, 0, is_block=True) for block in objects(blocks)))


def collect_text(node: Any, names: Names) -> str:
    return _node(node, names, 0)


def _node(node: Any, names: Names, depth: int, *, is_block: bool = False) -> str:
    if depth > _MAX_DEPTH:
        return _flatten(node)
    if isinstance(node, list):
        return lines(*(_node(item, names, depth + 1) for item in node))
    if not isinstance(node, dict):
        return string(node)

    def part(key: str) -> str:
        return _node(node.get(key), names, depth + 1)

    match kind := string(node.get("type")):
        case "mrkdwn":
            return markup.from_mrkdwn(part("text"), names)
        case "plain_text":
            return markup.unescape(part("text"))
        case "markdown":
            return markup.from_markdown(part("text"), names)
        case "raw_text" | "raw_number":
            return part("text") or part("value")
        case "header":
            return f"**{part('text')}**"
        case "divider":
            return "---"
        case "context" | "actions" | "context_actions":
            row = " · ".join(filter(None, (_node(item, names, depth + 1) for item in objects(node.get("elements")))))
            return lines(row, _node(node | {"type": None, "elements": None}, names, depth + 1))
        case "button" | "icon_button" | "workflow_button":
            return f"[button: {markup.link(part('url'), part('text'))}]"
        case "image":
            label = " - ".join(dict.fromkeys(filter(None, (part("title"), part("alt_text")))))
            source = string(field_of(node, "slack_file", "id")) or (part("image_url") if is_block else "")
            return f"[image: {label} {source}".rstrip() + "]"
        case "url":
            return markup.link(part("url"), part("text"))
        case "table" | "data_table":
            return lines(part("caption"), _table(node.get("rows"), names, depth))
        case "rich_text":
            return _rich_text(node, names, depth)
    keys = sorted(node, key=lambda key: _READING_ORDER.index(key) if key in _READING_ORDER else len(_READING_ORDER))
    text = lines(*dict.fromkeys(part(key) for key in keys if not _NOT_PROSE.fullmatch(key)))
    return f"[{kind or 'unknown'} block] {text}".rstrip() if is_block and kind not in _PLAIN_LAYOUTS else text


def _flatten(node: Any) -> str:
    """Without recursion, for nesting that only an attack would have."""
    found, stack = [], [node]
    while stack:
        item = stack.pop()
        if isinstance(item, dict):
            stack.extend(value for key, value in reversed(item.items()) if not _NOT_PROSE.fullmatch(key))
        elif isinstance(item, list):
            stack.extend(reversed(item))
        else:
            found.append(string(item))
    return lines(*found)


def _table(rows: Any, names: Names, depth: int) -> str:
    table = [
        [_node(cell, names, depth + 1).replace("|", "\\|").replace("\n", " ") for cell in row]
        for row in (rows if isinstance(rows, list) else [])
        if isinstance(row, list)
    ]
    if table:
        table.insert(1, ["---"] * len(table[0]))
    return lines(*(f"| {' | '.join(row)} |" for row in table))


def _rich_text(block: Json, names: Names, depth: int) -> str:
    parts = []
    for element in objects(block.get("elements")):
        match element.get("type"):
            case "rich_text_list":
                parts.append(_list(element, names, depth))
            case "rich_text_quote":
                parts.append(quote(_inline(element, names, depth)))
            case "rich_text_preformatted":
                code = _inline(element, names, depth, plain=True)
                parts.append(markup.code_block(code, string(element.get("language"))))
            case "rich_text_section":
                parts.append(_inline(element, names, depth).removesuffix("\n"))
            case _:
                parts.append(_node(element, names, depth + 1))
    return "\n".join(parts).strip("\n")


def _list(element: Json, names: Names, depth: int) -> str:
    indent, offset = (value if isinstance(value := element.get(key), int) else 0 for key in ("indent", "offset"))
    return "\n".join(
        f"{'    ' * min(indent, 8)}{f'{number}.' if element.get('style') == 'ordered' else '-'} "
        + _inline(item, names, depth)
        for number, item in enumerate(objects(element.get("elements")), offset + 1)
    )


def _inline(section: Json, names: Names, depth: int, *, plain: bool = False) -> str:
    def styles(element: Json) -> list[str]:
        return [] if plain else [mark for name, mark in (*_MARKS, ("code", "`")) if field_of(element, "style", name)]

    runs = []
    for marks, elements in groupby(objects(section.get("elements")), styles):
        text = "".join(_element(element, names, depth, plain=plain or "`" in marks) for element in elements)
        runs.append("\n".join(_marked(line, marks) for line in text.split("\n")) if marks else text)
    return "".join(runs)


def _marked(line: str, marks: list[str]) -> str:
    """Markdown's marks must touch their words."""
    words = line.strip()
    return line.replace(words, f"{''.join(marks)}{words}{''.join(reversed(marks))}", 1) if words else line


def _element(element: Json, names: Names, depth: int, *, plain: bool) -> str:
    def get(key: str) -> str:
        return string(element.get(key))

    match get("type"):
        case "text":
            return get("text") if plain else names.literal(get("text"))
        case "user":
            return names.person(get("user_id"))
        case "usergroup":
            return names.group(get("usergroup_id"))
        case "channel":
            return names.channel(get("channel_id"))
        case "broadcast":
            return f"@{get('range')}"
        case "emoji":
            return f":{get('name')}:" + (f":skin-tone-{get('skin_tone')}:" if get("skin_tone") else "")
        case "date":
            return markup.date_text(element.get("timestamp"), get("fallback"), names)
        case _ if get("url"):
            label = get("text") or get("label")
            return (label or get("url")) if plain else markup.link(get("url"), label)
    text = _node(element, names, depth + 1).replace("\n", " ")
    return text or f"[{get('type')} {get('file_id') or get('user_id') or get('team_id')}".rstrip() + "]"
