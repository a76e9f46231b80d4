"""What an edit changes, line by line, with the changed words picked out."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from rich.text import Text

from agy_slack.present.screen.text import QUIET, Drawn, safe

_CONTEXT_LINES = 2
_GUTTER = Text("  ")


def difference(before: str, after: str) -> Iterator[Drawn]:
    old, new = before.split("\n"), after.split("\n")
    if old == new:
        yield Drawn(Text("The text stays as it is.", QUIET))
        return
    shown_to = 0
    for group in SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(_CONTEXT_LINES):
        yield from _skipped(group[0][1] - shown_to)
        for change, old_start, old_end, new_start, new_end in group:
            removed, added = "\n".join(old[old_start:old_end]), "\n".join(new[new_start:new_end])
            if change == "equal":
                yield from (Drawn(safe(line, QUIET), _GUTTER, _GUTTER) for line in old[old_start:old_end])
            if change in ("replace", "delete"):
                yield from _side("- ", "red", removed, added)
            if change in ("replace", "insert"):
                yield from _side("+ ", "green", added, removed)
            shown_to = old_end
    yield from _skipped(len(old) - shown_to)


def _skipped(lines: int) -> Iterator[Drawn]:
    if lines > 0:
        yield Drawn(Text(f"⋯ {lines} unchanged", QUIET), _GUTTER, _GUTTER)


def _side(sign: str, colour: str, text: str, other: str) -> Iterator[Drawn]:
    words, other_words = (re.findall(r"\w+|\W", safe(each).plain) for each in (text, other))
    marked = Text(style=colour)
    for change, start, end, _, _ in SequenceMatcher(None, words, other_words).get_opcodes():
        marked.append("".join(words[start:end]), "reverse" if change != "equal" and other else "")
    for line in marked.split("\n", allow_blank=True):
        yield Drawn(line, Text(sign, f"bold {colour}"), _GUTTER)
