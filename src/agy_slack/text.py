"""Small text helpers, and the cleaning that other people's words get before anyone sees them."""

import re
from collections.abc import Iterable

CUT_MARK = " […]"
"""Ends the plain text of a message, where that is not the whole of it."""
LINE_BREAK = re.compile("(\r\n|[\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029])")
_ESCAPE_SEQUENCE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)")
# Tag characters can spell hidden instructions. Their one honest use is in flags such as Scotland's.
_FLAG_OR_HIDDEN = re.compile(
    "(\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f)"
    "|[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ue000\ue001\ufeff\U000e0000-\U000e007f]"
)
_SLACK_TOKEN = re.compile(r"(?:xoxe\.)?xox[a-z]-[\w%-]{8,}")


def clean(text: str) -> str:
    """Drop terminal escapes, controls and direction overrides. Emoji and scripts stay whole."""
    text = _ESCAPE_SEQUENCE.sub("", LINE_BREAK.sub("\n", text))
    return _FLAG_OR_HIDDEN.sub(lambda match: match[1] or "", text)


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(clean(text).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def quoted(text: str) -> str:
    """Someone's input, made safe to repeat in an error."""
    return f'"{one_line(text, 80)}"'


def redact(text: str) -> str:
    return _SLACK_TOKEN.sub("[Slack token removed]", text)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def fitting(text: str, limit: int) -> int:
    """The length of the start of `text` that takes at most `limit` characters once its lines are indented."""
    length = min(len(text), limit)
    while (excess := length + 2 * text.count("\n", 0, length) - limit) > 0:
        length -= max(1, excess // 3)
    return length


def split_list(text: str) -> list[str]:
    """The distinct items of `#eng, @maya`, in order."""
    return list(dict.fromkeys(filter(None, map(str.strip, re.split(r",|\s(?=[@#])", text)))))


def markdown_table(rows: Iterable[Iterable[str]]) -> str:
    """The first row is its header."""
    table = [[LINE_BREAK.sub(" ", cell.replace("|", "\\|")) for cell in row] for row in rows]
    if table:
        table.insert(1, ["---"] * len(table[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in table)


def file_size(size: object) -> str:
    if not isinstance(size, int):
        return ""
    if size < 1000:
        return count(size, "byte")
    return f"{size / 1000:.0f} kB" if size < 1_000_000 else f"{size / 1_000_000:.1f} MB"
