"""Lets an edit keep the lines that it did not touch.

Results print a message for reading: `2*3*4` and `@li` look the same whether or not they were markup. So a line
that comes back unchanged is swapped for Markdown that says exactly what the original did.
"""

import re
from datetime import UTC

from agy_slack.render.body import render_body
from agy_slack.render.names import Names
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
        return (_SPECIAL_IN_MRKDWN if mrkdwn else _SPECIAL).sub(r"\\\g<0>", text)


def own_words(message: Json) -> Json:
    """The part of a message that an edit replaces."""
    return {key: message[key] for key in ("text", "blocks", "client_msg_id") if key in message}


def keep_untouched(new: str, message: Json, printed_words: str, printed_whole: str) -> tuple[str, set[str]]:
    """The new text, and those of its lines that came from the original."""
    source, printed = render_body(own_words(message), _Source("", UTC)).split("\n"), printed_words.split("\n")
    exact = dict(zip(printed, source, strict=True)) if len(printed) == len(source) else {}
    first, *rest = new.split("\n")
    indented = [line for line in rest if line.strip()]
    if all(line.startswith("  ") for line in indented) and any(
        line[2:] in exact and line not in exact for line in indented
    ):
        rest = [line[2:] for line in rest]  # The indent that results add.
    # Files and link previews are printed after the words, and stay on the message by themselves.
    attached = set(printed_whole.split("\n")) - set(printed) - {""}
    lines = [line for line in (first, *rest) if line not in attached]
    return "\n".join(exact.get(line, line) for line in lines), {exact[line] for line in lines if line in exact}
