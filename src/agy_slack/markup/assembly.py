"""Turns a scanned line into rich-text elements."""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from agy_slack.markup.document import Part, string, style_of
from agy_slack.markup.spans import Atom, Origin, Span, Typed, Wrap
from agy_slack.text import clean
from agy_slack.wire import Json

# Slack's reference gives these no style.
_UNSTYLED = ("emoji", "broadcast", "date")


class _Look(NamedTuple):
    """What the characters of one element share."""

    style: Json
    link: Part | None
    source: Part | None
    identity: tuple[int, int]
    """Keeps apart two stored elements that look alike."""


def assemble(typed: Typed, start: int, end: int, spans: list[Span]) -> list[Part]:
    atoms = {span.start: span for span in spans if isinstance(span, Atom)}
    wraps = [span for span in spans if isinstance(span, Wrap)]
    marks = {at for wrap in wraps for at in (*range(wrap.start, wrap.inner_start), *range(wrap.inner_end, wrap.end))}
    entering: defaultdict[int, list[Wrap]] = defaultdict(list)
    for wrap in wraps:
        entering[wrap.inner_start].append(wrap)

    pieces: list[tuple[_Look | Part, str]] = []
    style_ends: dict[str, int] = {}
    link: Wrap | None = None
    atom_end = start
    for at in range(start, end):
        for wrap in entering.get(at, ()):
            if wrap.link:
                link = wrap
            elif wrap.style:
                style_ends[wrap.style] = max(wrap.inner_end, style_ends.get(wrap.style, 0))
        if at in marks or at < atom_end:
            continue
        marked = {style: True for style, style_end in style_ends.items() if at < style_end}
        if atom := atoms.get(at):
            pieces.append((_styled_atom(atom.origin, marked), ""))
            atom_end = atom.end
        else:
            linked = link.link if link and at < link.inner_end else None
            pieces.append((_look(typed.origins.get(at), marked, linked), typed.text[at]))

    parts: list[Part] = []
    for look, group in groupby(pieces, lambda piece: piece[0]):
        if isinstance(look, _Look):
            parts.append(_text(look, "".join(character for _, character in group)))
        else:
            parts += [look for _ in group]
    return parts


def _look(origin: Origin | None, marked: Json, link: Part | None) -> _Look:
    if origin is None:
        return _Look(marked, link, None, (id(link), 0))
    if origin.is_unmarked_link:
        link = origin.part
    # A label whose link was taken away is new text.
    source = origin.part if origin.part.is_text else None
    return _Look(origin.unmarked_style | marked, link, source, (id(link), 0 if link else id(source)))


def _text(look: _Look, text: str) -> Part:
    model = look.link or look.source or Part({"type": "text"})
    stored = string(model.element.get("text"))
    if text == clean(stored).replace("\n", " "):
        text = stored  # With the invisible characters that printing left out.
    return Part(_with_style(model.element | {"text": text}, look.style), model.source)


def _styled_atom(origin: Origin, marked: Json) -> Part:
    element = origin.part.element
    if element.get("type") in _UNSTYLED:
        marked = {name: True for name in marked if style_of(element).get(name)}
    return Part(_with_style(element, origin.unmarked_style | marked), origin.part.source)


def _with_style(element: Json, style: Json) -> Json:
    if style == style_of(element):
        return element
    unstyled = {key: value for key, value in element.items() if key != "style"}
    return unstyled | {"style": style} if style else unstyled
