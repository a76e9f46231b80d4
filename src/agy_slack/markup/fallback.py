"""The `text` that goes with a message's blocks. Slack shows it in notifications and lists of scheduled messages."""

import html
import re
from datetime import UTC

from agy_slack.markup.blocks import describer
from agy_slack.markup.document import Box, Line, string
from agy_slack.markup.names import Names
from agy_slack.markup.printing import Mark, Printer
from agy_slack.text import CUT_MARK
from agy_slack.wire import Json

# Slack refuses an edit whose `text` is over 4,000 bytes. It counts each emoji as its `:name:`.
_MOST_BYTES = 3_900
_EMOJI_BYTES = 64
_MAY_BE_EMOJI = re.compile("[\u00a9\u00ae\u203c-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]")
_UNCUTTABLE = re.compile(r"<[^<>]*>|&\w+;|.", re.DOTALL)


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def fallback_text(lines: list[Line]) -> str:
    names = Names(UTC)
    text = _MrkdwnPrinter(names, describer(names)).print(lines).text
    size = 0
    for piece in _UNCUTTABLE.finditer(text):
        size += len(piece[0].encode()) + _EMOJI_BYTES * len(_MAY_BE_EMOJI.findall(piece[0]))
        if size > _MOST_BYTES:
            return text[: piece.start()].rstrip() + CUT_MARK
    return text


class _MrkdwnPrinter(Printer):
    """Only real mentions and links are live. Everything else is escaped."""

    marks = (Mark("bold", "*", "*"), Mark("italic", "_", "_"), Mark("strike", "~", "~"))
    quote_mark = "&gt; "
    bullet = "• "

    def plain(self, text: str) -> str:
        return escape(super().plain(text))

    def fence_opening(self, fence: str, box: Box) -> str:
        return fence

    def label(self, element: Json) -> str:
        return ""

    def atom(self, element: Json, *, in_code: bool) -> str:
        def get(key: str) -> str:
            return escape(string(element.get(key)))

        match get("type"):
            case "user":
                return f"<@{get('user_id')}>"
            case "usergroup":
                return f"<!subteam^{get('usergroup_id')}>"
            case "channel":
                return f"<#{get('channel_id')}>"
            case "broadcast":
                return f"<!{get('range')}>"
            case "date" if get("fallback"):
                return f"<!date^{get('timestamp')}^{get('format')}|{get('fallback')}>"
            case "link":
                url = get("url").replace("|", "%7C")
                return f"<{url}|{get('text')}>" if get("text") else f"<{url}>"
        return escape(super().atom(element, in_code=in_code))
