"""Splices one key into or out of TOML.

tomlkit writes the values but not the file: it regroups scattered tables, mixes line ends, and takes the comments
above the next table along with one that is removed.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

lazy import tomlkit

from agy_slack.install.syntax import MAX_DEPTH, TOO_DEEP, KeyPath, Unparsable, check_depth, line_start, nest, newline_of
from agy_slack.text import one_line, quoted
from agy_slack.wire import Json

_STRING_OR_COMMENT = re.compile(
    r'""".*?(?:"{3,5}|\Z)|"[^"\n]*"?'  # Basic strings, whose escapes are already gone.
    r"|'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?"
    r"|(#[^\r\n]*)",
    re.DOTALL,
)
_PUNCTUATION = re.compile(r"[\[\]{},\n]")
_ENDLESS_KEY = re.compile(rf"(?:^|[,{{])(?:[^.\n,={{]*\.){{{MAX_DEPTH}}}", re.MULTILINE)
_LINE_END = re.compile(r"\A\r?\n")
_BLANK_LINE_ABOVE = re.compile(r"(?<=\n)\r?\n\Z")


@dataclass(frozen=True)
class _Statement:
    """A [header], or a key and its value."""

    table: KeyPath
    path: KeyPath
    start: int
    end: int
    value_start: int | None = None


def load(text: str) -> Json:
    # tomllib takes quadratic time over a key with very many dots.
    if _ENDLESS_KEY.search(_masked(text)):
        raise Unparsable(TOO_DEEP)
    try:
        # As text, nan equals itself when the documents before and after an edit are compared.
        document = tomllib.loads(text, parse_float=str)
    except RecursionError:
        raise Unparsable(TOO_DEEP) from None
    except ValueError as error:
        why = one_line(str(error))
        shorter = why.removesuffix(" (at end of document)")
        raise Unparsable(shorter, text, None if shorter == why else len(text)) from None
    check_depth(document)
    return document


def put(text: str, path: KeyPath, value: Any) -> str:
    mask = _masked(text)
    statements, inline = _scope(text, mask, path)
    for statement in statements:
        if statement.path == path and statement.value_start:
            return text[: statement.value_start] + _value(value) + text[statement.end :]
    if inline and inline.value_start:
        at, depth = inline.value_start + 1, len(inline.path) + 1
        # Where a sibling's dotted key has made a table on the way, ours must be dotted that far too.
        while any(_under(statement.path, path[:depth]) for statement in statements) and depth < len(path):
            depth += 1
        pair = _pair(path[len(inline.path) : depth], nest(path[depth:], value))
        return f"{text[:at]} {pair}{',' if statements else ' '}{text[at:]}"

    newline, parent = newline_of(text), path[:-1]
    siblings = [s for s in statements if _under(s.path, parent) and _under(parent, s.table)]
    is_server = len(path) <= 2
    if siblings and not is_server:
        at = _line_end(text, siblings[-1].end)
        return text[:at] + newline + _pair(path[len(siblings[-1].table) :], value) + text[at:]
    header, pairs = (path, value) if is_server else (parent, {path[-1]: value})
    lines = [f"[{_key(header)}]", *(_pair((key,), item) for key, item in pairs.items())]
    gap = "" if not text else newline if text.endswith("\n") else newline * 2
    return text + gap + newline.join(lines) + newline


def drop(text: str, path: KeyPath) -> str:
    while True:
        mask = _masked(text)
        statements, inline = _scope(text, mask, path)
        last = next((statement for statement in reversed(statements) if _under(statement.path, path)), None)
        if last is None:
            return text
        text = _cut_member(text, mask, last) if inline else _cut_lines(text, last)


def _cut_lines(text: str, statement: _Statement) -> str:
    before = text[: line_start(text, statement.start)]
    after = _LINE_END.sub("", text[_line_end(text, statement.end) :])
    if statement.value_start:
        return before + after
    # A header takes with it the blank line that sets its table apart.
    return _BLANK_LINE_ABOVE.sub("", before) + after if before else _LINE_END.sub("", after)


def _cut_member(text: str, mask: str, member: _Statement) -> str:
    start = len(mask[: member.start].rstrip())
    following = len(mask) - len(mask[member.end :].lstrip())
    if mask[following] == ",":
        return text[:start] + text[following + 1 :]
    if mask[start - 1] == ",":
        start -= 1
    return text[:start] + text[member.end :]


def _masked(text: str) -> str:
    """The same length, with only structure left: strings become letters and comments become spaces."""
    unescaped = text.replace("\\\\", "ss").replace('\\"', "ss")
    return _STRING_OR_COMMENT.sub(lambda match: (" " if match[1] else "s") * len(match[0]), unescaped)


def _under(path: KeyPath, prefix: KeyPath) -> bool:
    return path[: len(prefix)] == prefix


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    if end < 0:
        return len(text)
    return end - 1 if text[end - 1] == "\r" else end


def _scope(text: str, mask: str, path: KeyPath) -> tuple[list[_Statement], _Statement | None]:
    """The statements among which `path` belongs, and the inline table that holds them, if any."""
    statements, inline = list(_statements(text, mask, 0, len(text), ())), None
    while holder := next((s for s in statements if s.value_start and s.path != path and _under(path, s.path)), None):
        at = holder.value_start or 0
        if mask[at] != "{":
            raise Unparsable(f"{quoted(holder.path[-1])} should be a table", text, at)
        statements, inline = list(_statements(text, mask, at + 1, holder.end - 1, holder.path)), holder
    return statements, inline


def _statements(text: str, mask: str, start: int, end: int, table: KeyPath) -> Iterator[_Statement]:
    for left, right in _pieces(mask, start, end):
        if mask[left] == "[":
            table = _parse_key(text[left:right].strip("[]"))
            yield _Statement(table, table, left, right)
        else:
            equals = mask.index("=", left)
            value_start = right - len(mask[equals + 1 : right].lstrip())
            yield _Statement(table, table + _parse_key(text[left:equals]), left, right, value_start)


def _pieces(mask: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The spans between commas and line ends that are outside all brackets, without their padding."""
    cuts, depth = [], 0
    for mark in _PUNCTUATION.finditer(mask, start, end):
        if mark[0] in "[{":
            depth += 1
        elif mark[0] in "]}":
            depth -= 1
        elif depth == 0 and mark[0] in ",\n":
            cuts.append(mark.start())
    for cut in (*cuts, end):
        piece = mask[start:cut]
        if piece.strip():
            yield cut - len(piece.lstrip()), start + len(piece.rstrip())
        start = cut + 1


def _parse_key(source: str) -> KeyPath:
    keys, level = [], tomllib.loads(f"{source} = 0")
    while isinstance(level, dict):
        ((key, level),) = level.items()
        keys.append(key)
    return tuple(keys)


def _key(path: KeyPath) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in path)


def _pair(path: KeyPath, value: Any) -> str:
    return f"{_key(path)} = {_value(value)}"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair((key,), item) for key, item in value.items()) + " }"
    return str(tomlkit.item(value).as_string())
