"""A Markdown table as aligned preformatted text, since rich text has no tables."""

import re
from itertools import zip_longest

lazy from rich.cells import cell_len

from agy_slack.markup.assembly import assemble
from agy_slack.markup.document import CODE, Box, Line, Part, text_part
from agy_slack.markup.inline import NAME, scan
from agy_slack.markup.spans import Atom, Span, Typed

_CELL_BORDER = re.compile(r"(?<!\\)\|")
# One long cell must not pad every other row to its length.
_WIDEST_COLUMN = 60


def is_divider(row: str) -> bool:
    return "|" in row and all(re.fullmatch(":?-+:?", cell) for cell in _cells(row))


def aligned(rows: list[str]) -> list[Line]:
    """Takes the header, the divider and the body."""
    header, divider, *body = map(_cells, rows)
    table = [[_cell_parts(cell) for cell in row] for row in (header, *body)]
    columns = zip_longest(*table, fillvalue=list[Part]())
    widths = [min(max(1, *map(_width, column)), _WIDEST_COLUMN) for column in columns]
    to_the_right = {number for number, cell in enumerate(divider) if cell.startswith("-") and cell.endswith(":")}
    table.insert(1, [[text_part("-" * width)] for width in widths])

    box = Box({"type": CODE})
    lines = []
    for row in table:
        parts = [text_part("|")]
        for number, cell in enumerate(row):
            padding = " " * (widths[number] - _width(cell))
            before, after = (padding, "") if number in to_the_right else ("", padding)
            parts += [text_part(f" {before}"), *cell, text_part(f"{after} |")]
        lines.append(Line(box, parts))
    return lines


def _cells(row: str) -> list[str]:
    cells = _CELL_BORDER.split(row.strip().removeprefix("|"))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell.strip().replace("\\|", "|") for cell in cells]


def _cell_parts(cell: str) -> list[Part]:
    """Preformatted text has no emphasis, so those marks go. Names stay marked, to be reported as pinging nobody."""
    typed = Typed.afresh(cell)
    spans = list(filter(_applies_in_a_cell, scan(typed, 0, len(cell), [])))
    elements = (part.element for part in assemble(typed, 0, len(cell), spans))
    return [Part({"type": element["type"], "text": element["text"]}) for element in elements]


def _applies_in_a_cell(span: Span) -> bool:
    if isinstance(span, Atom):
        return bool(span.origin.part.element["type"] == NAME)
    return span.style in ("bold", "italic", "code")


def _width(cell: list[Part]) -> int:
    return sum(cell_len(part.element["text"]) for part in cell)
