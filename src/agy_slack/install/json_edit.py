"""Splices one key into or out of JSON, which may have comments and trailing commas.

Those are overwritten with spaces in a copy. The standard parser reads the copy, and its offsets fit the original.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

from agy_slack.install.syntax import NEWLINE, TOO_DEEP, KeyPath, Unparsable, check_depth, line_start, nest, newline_of
from agy_slack.text import quoted
from agy_slack.wire import Json

# Unterminated strings and comments match too, so that no input is scanned twice.
_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*+"?'
_COMMENT = re.compile(rf'(?:{_STRING}|[^"/]+)++|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_MAY_TRAIL = re.compile(r",\s*[\]}]")
_NOT_JSON = re.compile(rf"{_STRING}|(NaN|-?Infinity)")
_VISIBLE = re.compile(r"[^ \t\r\n]|\Z")
_REST_OF_LINE_BLANK = re.compile(r"[ \t]*[\r\n]")
_FIRST_INDENT = re.compile(r'[\r\n]([ \t]+)"')


class _BadConstant(Exception):
    pass


def _refuse_constant(name: str) -> None:
    raise _BadConstant(name)


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


@dataclass(frozen=True)
class _Member:
    key: str
    start: int
    value_start: int
    end: int
    comma: int | None


@dataclass(frozen=True)
class _Object:
    open: int
    close: int
    members: list[_Member]


def load(text: str) -> Json:
    plain = _without_trailing_commas(_without_comments(text))
    if _skip(plain, 0) == len(plain):
        return {}
    try:
        document = _DECODER.decode(plain)
    except json.JSONDecodeError as error:
        raise Unparsable(error.msg.removesuffix(" at").removesuffix(" starting"), text, error.pos) from None
    except _BadConstant as error:
        at = next(match.start() for match in _NOT_JSON.finditer(plain) if match[1])
        raise Unparsable(f"{error} is not JSON", text, at) from None
    except RecursionError:
        raise Unparsable(TOO_DEEP) from None
    except ValueError:
        raise Unparsable("a number in it is too long") from None
    if not isinstance(document, dict):
        raise Unparsable("Expecting an object", text, _skip(plain, 0))
    check_depth(document)
    return document


def liberties(text: str) -> set[str]:
    """What the text uses that strict JSON lacks."""
    bare = _without_comments(text)
    used = {"comments": bare != text, "trailing commas": _without_trailing_commas(bare) != bare}
    return {name for name, is_used in used.items() if is_used}


def put(text: str, path: KeyPath, value: Any) -> str:
    newline = newline_of(text)
    if not _without_comments(text).strip():
        text += ("" if text[-1:] in "\r\n" else newline) + "{}" + newline
    bare = _without_comments(text)
    parent, member, rest = _descend(text, bare, path)
    unit = found[1] if (found := _FIRST_INDENT.search(bare)) else "  "
    outer = _indent_at(text, parent.open)
    first = parent.members[0].start if parent.members else parent.close
    line_end = NEWLINE.search(bare, parent.open, first)
    compact = bool(parent.members) and not line_end
    indent = _indent_at(text, first) if parent.members else outer + unit

    lines = json.dumps(nest(rest[1:], value), indent=None if compact else unit, ensure_ascii=False)
    rendered = lines.replace("\n", newline + indent)
    if member:
        return text[: member.value_start] + rendered + text[member.end :]
    # As the first member it is one insertion: no neighbour needs a comma, and comments stay with their owners.
    new = f"{json.dumps(rest[0], ensure_ascii=False)}: {rendered}{',' if parent.members else ''}"
    if line_end:
        at, new = line_end.start(), newline + indent + new
    elif compact:
        at = parent.open + 1
    else:
        at, new = parent.close, newline + indent + new + newline + outer
    return text[:at] + new + text[at:]


def drop(text: str, path: KeyPath) -> str:
    parent, member, _ = _descend(text, _without_comments(text), path)
    if member is None:
        return text
    before, after = text[: member.start], text[member.end :]
    if member.comma is not None:
        after = text[member.end : member.comma] + text[member.comma + 1 :]
    elif len(parent.members) > 1 and (comma := parent.members[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    if len(parent.members) == 1 and not before[parent.open + 1 :].strip() and after.lstrip().startswith("}"):
        return before[: parent.open + 1] + after.lstrip()
    above = before.rstrip(" \t")
    if above.endswith(("\r", "\n")) and _REST_OF_LINE_BLANK.match(after):
        before = above.removesuffix("\n").removesuffix("\r")
    return before + after


def _without_comments(text: str) -> str:
    def blank(match: re.Match[str]) -> str:
        comment = match[1]
        if comment and comment.startswith("/*") and not comment[2:].endswith("*/"):
            raise Unparsable("Unterminated comment", text, match.start())
        return " " * len(comment) if comment else match[0]

    return _COMMENT.sub(blank, text)


def _without_trailing_commas(bare: str) -> str:
    return _TRAILING_COMMA.sub(lambda match: " " if match[1] else match[0], bare) if _MAY_TRAIL.search(bare) else bare


def _skip(bare: str, at: int) -> int:
    return next(_VISIBLE.finditer(bare, at)).start()


def _indent_at(text: str, at: int) -> str:
    line = text[line_start(text, at) : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _descend(text: str, bare: str, path: KeyPath) -> tuple[_Object, _Member | None, KeyPath]:
    """The deepest object on the path, the member if the whole path exists, and the path from that object on."""
    plain = _without_trailing_commas(bare)
    at = _skip(plain, 0)
    while True:
        parent = _read_object(bare, plain, at)
        named = [member for member in parent.members if member.key == path[0]]
        if len(named) > 1:
            raise Unparsable(f"{quoted(path[0])} appears twice", text, named[1].start)
        if not named or len(path) == 1:
            return parent, next(iter(named), None), path
        at = named[0].value_start
        if plain[at] != "{":
            raise Unparsable(f"{quoted(path[0])} should be an object", text, at)
        path = path[1:]


def _read_object(bare: str, plain: str, start: int) -> _Object:
    members = []
    at = _skip(bare, start + 1)
    while bare[at] != "}":
        key, key_end = _DECODER.raw_decode(plain, at)
        value_start = _skip(bare, _skip(bare, key_end) + 1)
        _, end = _DECODER.raw_decode(plain, value_start)
        following = _skip(bare, end)
        comma = following if bare[following] == "," else None
        members.append(_Member(key, at, value_start, end, comma))
        at = following if comma is None else _skip(bare, comma + 1)
    return _Object(start, at, members)
