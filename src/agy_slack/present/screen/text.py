"""Draws a message's text. Everything is built as styled spans, so no text is ever read as markup or an escape."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style
from rich.text import Text
lazy from emoji_data_python import emoji_data
lazy from rich.syntax import Syntax

from agy_slack.markup.blocks import print_lines
from agy_slack.markup.body import Body
from agy_slack.markup.chat_markdown import parse
from agy_slack.markup.document import CODE, MENTIONS, QUOTE, string
from agy_slack.markup.inline import NAME
from agy_slack.markup.names import Names
from agy_slack.markup.printing import Printed, PrintedLine
from agy_slack.markup.spans import Atom, Span, Typed, Wrap
from agy_slack.text import clean, redact

# Only the terminal's own sixteen colours, and neither black, white nor yellow: those suit any background.
MENTION, LINK, CODE_SPAN, QUIET = "bold blue", "underline blue", "magenta", "dim"
_WRAP_STYLES = {"bold": "bold", "italic": "italic", "strike": "strike", "code": CODE_SPAN}
_QUOTE_BAR, _CODE_BAR = "▎ ", "┆ "
_DEEPEST_QUOTE = 4
_NARROWEST = 16
_LONGEST_DRAWN = 200_000
_OPENABLE = re.compile(r"(?:https?://|mailto:)[!-~]+")
_SHORTCODE = re.compile(r":([a-z0-9_+-]+):(?::skin-tone-([2-6]):)?")
_SKIN_TONES = dict(zip("23456", "\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff", strict=True))


class Drawn(NamedTuple):
    """One line before wrapping, with what goes in front of its first row and of the others."""

    text: Text
    first: Text = Text()
    others: Text = Text()


def safe(text: str, style: str | Style = "") -> Text:
    return Text(redact(clean(text)).expandtabs(4), style)


def link_style(url: str) -> Style:
    return Style.parse(LINK) + Style(link=url if _OPENABLE.fullmatch(url) and redact(url) == url else None)


@cache
def _glyphs() -> dict[str, str]:
    return {name: emoji.char for emoji in emoji_data for name in emoji.short_names}


def with_glyphs(text: str) -> str:
    """A workspace's own emoji have no glyph, and keep their names."""

    def glyph(shortcode: re.Match[str]) -> str:
        found = _glyphs().get(shortcode[1])
        return found + _SKIN_TONES.get(shortcode[2], "") if found else shortcode[0]

    return _SHORTCODE.sub(glyph, text)


def draw_body(body: Body) -> list[Drawn]:
    words = list(_draw_printed(body.words))
    while words and not words[-1].text.plain.strip():
        words.pop()
    return [*_draw_markdown(body.before), *words, *_draw_markdown(body.after)]


def draw_document(markdown: str) -> Iterator[Drawn]:
    """Drawing is slow, so a very long document stays as it is written."""
    if len(markdown) > _LONGEST_DRAWN:
        return map(Drawn, draw_code(markdown))
    return _draw_markdown(markdown)


def draw_code(code: str, language: str = "", filename: str = "") -> list[Text]:
    text = safe(code)
    if (language or filename) and len(code) <= _LONGEST_DRAWN:
        lexer = language or Syntax.guess_lexer(filename)
        coloured = Syntax("", lexer, theme="ansi_light", background_color="default").highlight(text.plain)
        if coloured.plain.rstrip("\n") == text.plain.rstrip("\n"):
            text.spans = coloured[: len(text)].spans  # It ends with a newline of its own.
    return list(text.split("\n", allow_blank=True))


def wrapped(console: Console, line: Drawn, width: int) -> Iterator[Text]:
    """An address that fits no row is left whole on one of its own, where the terminal can still open it."""
    room = max(width - line.first.cell_len, _NARROWEST)
    rows: list[Text] = []
    too_long = [url.span() for url in _OPENABLE.finditer(line.text.plain) if cell_len(url[0]) > room]
    pieces = line.text.divide([edge for span in too_long for edge in span])
    for number, piece in enumerate(pieces):
        if number % 2:
            rows.append(piece)
        elif piece.plain.strip() or not too_long:
            fits = piece.cell_len <= room and "\n" not in piece.plain
            rows += [piece] if fits else piece.wrap(console, room, overflow="fold")
    for number, row in enumerate(rows):
        joined = Text.assemble(line.others if number else line.first, row)
        joined.rstrip()
        yield joined


def behind(line: Drawn, first: Text, others: Text | None = None) -> Drawn:
    others = first if others is None else others
    return Drawn(line.text, Text.assemble(first, line.first), Text.assemble(others, line.others))


def _draw_markdown(markdown: str, depth: int = 0) -> Iterator[Drawn]:
    """Attachments, tables and other blocks, which come as Markdown."""
    if not markdown:
        return
    for is_quoted, group in groupby(markdown.split("\n"), lambda line: line.startswith("> ") or line == ">"):
        if is_quoted and depth < _DEEPEST_QUOTE:
            inner = _draw_markdown("\n".join(line[2:] for line in group), depth + 1)
            yield from (behind(line, Text(_QUOTE_BAR, QUIET)) for line in inner)
        else:
            yield from _draw_printed(print_lines(parse(Typed.afresh("\n".join(group))), Names(None)))


def _draw_printed(printed: Printed) -> Iterator[Drawn]:
    spans = sorted(printed.spans, key=lambda span: span.start)

    def inline(line: PrintedLine) -> Text:
        first, last = (bisect_left(spans, edge, key=lambda span: span.start) for edge in (line.content_start, line.end))
        return _draw_inline(printed.text, line.content_start, line.end, spans[first:last])

    for box, group in groupby(printed.lines, lambda line: line.line.box):
        lines = list(group)
        if box.is_opaque:
            yield from _draw_markdown(printed.text[lines[0].start : lines[0].end])
        elif box.kind == CODE:
            bar = Text(_CODE_BAR, QUIET)
            code = "\n".join(printed.text[line.start : line.end] for line in lines)
            yield from (Drawn(text, bar, bar) for text in draw_code(code, string(box.fields.get("language"))))
        elif box.kind == QUOTE:
            yield from (Drawn(inline(line), Text(_QUOTE_BAR, QUIET), Text(_QUOTE_BAR, QUIET)) for line in lines)
        else:
            for line in lines:
                marker = printed.text[line.start : line.content_start].replace("    ", "  ").replace("- ", "• ")
                yield Drawn(inline(line), Text(marker), Text(" " * len(marker)))


def _draw_inline(source: str, start: int, end: int, spans: list[Span]) -> Text:
    text = Text()
    # Each mark and each atom is replaced. Marks become nothing, and a link's closing mark becomes its address.
    replaced: dict[int, tuple[int, Text]] = {}
    for span in spans:
        if isinstance(span, Atom):
            replaced[span.start] = span.end, _draw_atom(source[span.start : span.end], span)
        else:
            replaced[span.start] = span.inner_start, Text()
            replaced[span.inner_end] = span.end, _address_after(span)
    lengths: dict[int, int] = {}
    position = start
    for at, (until, replacement) in sorted(replaced.items()):
        text.append_text(safe(source[position:at]))
        lengths[at] = len(text)
        text.append_text(replacement)
        position = until
    text.append_text(safe(source[position:end]))
    for wrap in (span for span in spans if isinstance(span, Wrap)):
        style = link_style(string(wrap.link.element["url"])) if wrap.link else _WRAP_STYLES[wrap.style]
        text.stylize(style, lengths[wrap.start], lengths[wrap.inner_end])
    return text


def _address_after(wrap: Wrap) -> Text:
    """A label must not hide where its link leads."""
    if wrap.link is None:
        return Text()
    return safe(f" ({''.join(string(wrap.link.element['url']).split())})", QUIET)


def _draw_atom(printed: str, atom: Atom) -> Text:
    element = atom.origin.part.element
    kind = element.get("type")
    if kind == "emoji":
        return safe(with_glyphs(printed))
    if kind in (NAME, *MENTIONS):
        return safe(printed, MENTION)
    # Only an address that is shown whole can be clicked.
    is_address = printed == string(element.get("url")).removeprefix("mailto:")
    return safe(printed, link_style(string(element["url"])) if is_address and printed else "")
