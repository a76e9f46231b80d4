"""Slack's checks on the blocks of a new or edited message."""

import re
from typing import Any

from agy_slack.fake.model import Failure
from agy_slack.wire import Json

_MOST_BLOCKS = 50
_SECTION_CHARACTERS = 3000
_DEEPEST_INDENT = 8
# Slack publishes no rule for the total size. This one refuses both of the payloads that were reported refused.
_BLOCK_OVERHEAD = 50

_STYLES = frozenset({"bold", "italic", "strike", "underline", "highlight", "client_highlight", "unlink"})
# Each inline element's required and optional fields.
_INLINE_FIELDS = {
    "text": ("text", "style"),
    "link": ("url", "text style unsafe"),
    "user": ("user_id", "style"),
    "usergroup": ("usergroup_id", "style"),
    "channel": ("channel_id", "style"),
    "broadcast": ("range", "style"),
    "emoji": ("name", "unicode skin_tone"),
    "date": ("timestamp format", "url fallback style"),
    "color": ("value", "style"),
    "message_mention": ("channel_id message_ts", "author_id thread_ts text url style"),
}
_CONTAINER_FIELDS = {
    "rich_text_section": "",
    "rich_text_quote": "border",
    "rich_text_preformatted": "border language",
    "rich_text_list": "style indent offset border",
}
_PATTERNS = {
    "user_id": r"[UW][A-Z0-9]+",
    "usergroup_id": r"S[A-Z0-9]+",
    "channel_id": r"[CDG][A-Z0-9]+",
    "range": r"here|channel|everyone",
    "url": r"[a-zA-Z][\w+.-]*:\S+",
}


def check_blocks(blocks: list[Json], size_limit: int) -> None:
    """Takes the blocks as Slack stores them, after it has expanded Markdown blocks."""
    _require(len(blocks) <= _MOST_BLOCKS, "no more than 50 items allowed")
    for block in blocks:
        _require("type" in block, "missing required field: type")
        if block["type"] == "rich_text":
            _check_fields(block, "elements", "block_id")
            for container in _elements(block):
                _check_container(container)
        elif block["type"] == "section" and "text" in block:
            text = block["text"].get("text", "") if isinstance(block["text"], dict) else ""
            _require(0 < len(text) <= _SECTION_CHARACTERS, "a section holds 1 to 3000 characters")
    if _characters(blocks) + _BLOCK_OVERHEAD * len(blocks) > size_limit:
        raise Failure("msg_blocks_too_long")


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise Failure("invalid_blocks", response_metadata={"messages": [f"[ERROR] {reason}"]})


def _check_fields(node: Json, required: str, optional: str) -> None:
    for name in required.split():
        _require(name in node, f"missing required field: {name}")
    for name, value in node.items():
        _require(name in f"type {required} {optional}".split(), f"invalid additional property: {name}")
        _require(value is not None, f"{name} must not be null")
        _require(value != "", f"{name} must be more than 0 characters")


def _elements(node: Json) -> list[Json]:
    elements: list[Json] = node["elements"]
    _require(isinstance(elements, list) and elements, "missing element")
    _require(all(isinstance(element, dict) for element in elements), "must provide an object")
    return elements


def _check_container(container: Json) -> None:
    kind = container.get("type", "")
    _require(kind in _CONTAINER_FIELDS, f"unsupported type: {kind}")
    _check_fields(container, "elements", _CONTAINER_FIELDS[kind])
    if kind == "rich_text_list":
        _check_list(container)
        return
    for element in _elements(container):
        if kind == "rich_text_preformatted":
            _require(element.get("type") in ("text", "link"), "preformatted text holds only text and links")
        _check_inline(element)


def _check_list(container: Json) -> None:
    _require(container.get("style") in ("bullet", "ordered"), "a list is bullet or ordered")
    _require(0 <= container.get("indent", 0) <= _DEEPEST_INDENT, "indent must be 0 to 8")
    _require(container.get("offset", 0) >= 0, "offset must not be negative")
    for item in _elements(container):
        _require(item.get("type") == "rich_text_section", "a list holds only sections")
        _check_container(item)


def _check_inline(element: Json) -> None:
    kind = element.get("type", "")
    _require(kind in _INLINE_FIELDS, f"unsupported type: {kind}")
    _check_fields(element, *_INLINE_FIELDS[kind])
    for name in _PATTERNS.keys() & element.keys():
        _require(re.fullmatch(_PATTERNS[name], element[name]), f"invalid {name}")
    allowed = _STYLES | {"code"} if kind in ("text", "link") else _STYLES
    for name, value in element.get("style", {}).items():
        _require(name in allowed and isinstance(value, bool), f"invalid style: {name}")


def _characters(node: Any) -> int:
    if isinstance(node, list):
        return sum(map(_characters, node))
    if not isinstance(node, dict):
        return 0
    own = sum(len(node[key]) for key in ("text", "url") if isinstance(node.get(key), str))
    return own + sum(map(_characters, node.values()))
