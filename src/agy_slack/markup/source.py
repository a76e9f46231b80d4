"""Lets an edit keep the lines that it did not touch.

Results print a message for reading: `2*3*4` and `@li` look the same whether or not they were markup. So a line
that comes back unchanged is swapped for Markdown that says exactly what the original did.
"""

import re
from datetime import UTC
from difflib import SequenceMatcher
from itertools import accumulate
from operator import xor

from agy_slack.markup.body import render_body
from agy_slack.markup.names import Names
from agy_slack.wire import Json

_SPECIAL = re.compile(r"[\\*`\[]|(?<![^\W_])_|_(?![^\W_])|^#(?=#* )|^[-=](?=[-=]*$)", re.MULTILINE)
_SPECIAL_IN_MRKDWN = re.compile(r"[\\*\[]|_(?=_)|(?<=_)_|^#(?=#* )|^[-=](?=[-=]*$)", re.MULTILINE)


class _Source(Names):
    def person(self, user_id: str, hint: str = "") -> str:
        return f"<@{user_id}>"

    def channel(self, channel_id: str, hint: str = "") -> str:
        return f"<#{channel_id}>"

    def group(self, group_id: str, hint: str = "") -> str:
        return f"<!subteam^{group_id}>"

    def literal(self, text: str, *, mrkdwn: bool = False) -> str:
        text = (_SPECIAL_IN_MRKDWN if mrkdwn else _SPECIAL).sub(r"\\\g<0>", text)
        # Text that looks like one of Slack's tokens. mrkdwn loses one layer of entities afterwards.
        return re.sub("&lt;(?=[@#!])", "&amp;lt;", text) if mrkdwn else re.sub("<(?=[@#!])", "&lt;", text)


def own_words(message: Json) -> Json:
    """The part of a message that an edit replaces."""
    return {key: message[key] for key in ("text", "blocks", "client_msg_id") if key in message}


def keep_untouched(new: str, message: Json, printed_words: str, printed_whole: str) -> tuple[str, set[int]]:
    """The new text, and the numbers of the lines that came from the original."""
    lines, printed, whole = (text.split("\n") for text in (new.strip("\n").rstrip(), printed_words, printed_whole))
    if all(line.startswith("  ") or not line.strip() for line in lines[1:]):
        # The indent that results add, unless indenting is the whole edit.
        flush, known = [lines[0], *(line[2:] for line in lines[1:])], set(whole)
        if flush != whole and sum(line in known for line in flush) > sum(line in known for line in lines):
            lines = flush
    # Files and link previews are printed after the words, and stay on the message by themselves.
    attached = whole[len(printed) :] if whole[: len(printed)] == printed else whole
    if attached and lines[-len(attached) :] == attached:
        lines = lines[: -len(attached)]
    source, untouched = render_body(own_words(message), _Source("", UTC)).split("\n"), set[int]()
    if len(source) == len(printed):
        for old, at, length in SequenceMatcher(None, _in_context(printed), _in_context(lines)).get_matching_blocks():
            lines[at : at + length] = source[old : old + length]
            untouched.update(range(at, at + length))
    return "\n".join(lines), untouched


def _in_context(lines: list[str]) -> list[tuple[str, bool]]:
    """Each line with whether it is inside a code block, where the same characters mean something else."""
    in_code = accumulate((line.lstrip().startswith(("```", "~~~")) for line in lines), xor)
    return list(zip(lines, in_code, strict=True))
