"""Reads Slack's older mrkdwn into rich text, so that one printer serves both."""

import re

from agy_slack.markup.document import CODE, QUOTE, SECTION, Box, Line, Part, blocks_of, text_part
from agy_slack.text import LINE_BREAK
from agy_slack.wire import Json

EMOJI = r":(?P<emoji>[a-z0-9_+-]{1,100}):(?::skin-tone-(?P<skin_tone>[2-6]):)?(?![A-Za-z0-9])"

_CODE_BLOCK = re.compile(r"\n?```((?:[^`]|`(?!``))++)```\n?")
_TOKEN = re.compile(r"<([^<>\n]++)>")
_INLINE = re.compile(
    r"`(?P<code>[^`\n]++)`|<(?P<token>[^<>\n]++)>"
    r"|(?<![^\W_])(?<!\*)\*(?![\s*])(?P<bold>(?:<[^<>\n]*+>|[^*\n<])++)(?<!\s)\*(?![^\W_]|\*)"
    r"|(?<![^\W_])(?<!~)~(?![\s~])(?P<strike>(?:<[^<>\n]*+>|[^~\n<])++)(?<!\s)~(?![^\W_]|~)"
    rf"|(?<![A-Za-z0-9]){EMOJI}"
    r"|(?<!\w)_(?![\s_])(?P<italic>(?:<[^<>\n]*+>|[^_\n<]|(?<=\w)_(?=[^\W_]))++)(?<!\s)_(?!\w)"
)
_QUOTE_MARK = re.compile(r"(?:&gt;|>)(?!&gt;|>) ?")
_DATE = re.compile(r"!date\^([0-9]{1,10})\^([^^]+)(?:\^(\w+:\S+))?")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def emoji_element(match: re.Match[str]) -> Json:
    """From a match of `EMOJI`."""
    element: Json = {"type": "emoji", "name": match["emoji"]}
    if match["skin_tone"]:
        element["skin_tone"] = int(match["skin_tone"])
    return element


def token_element(token: str) -> Json | None:
    """What the inside of one of Slack's `<…>` tokens stands for, if anything."""
    target, _, label = token.partition("|")
    labelled = {"label": label} if label else {}
    if re.fullmatch("@[A-Z0-9]+", target):
        return {"type": "user", "user_id": target[1:], **labelled}
    if re.fullmatch("#[CDG][A-Z0-9]+", target):
        return {"type": "channel", "channel_id": target[1:], **labelled}
    if group := re.fullmatch(r"!subteam\^(\w+)", target):
        return {"type": "usergroup", "usergroup_id": group[1], **labelled}
    if target in ("!here", "!channel", "!everyone", "!group"):
        return {"type": "broadcast", "range": "channel" if target == "!group" else target[1:]}
    if date := _DATE.fullmatch(target):
        fields = {"format": date[2], "url": date[3], "fallback": label}
        return {"type": "date", "timestamp": int(date[1])} | {key: value for key, value in fields.items() if value}
    if re.fullmatch(r"[a-zA-Z][\w+.-]*:\S+", target):
        return {"type": "link", "url": target} | ({"text": label} if label else {})
    return None


def mrkdwn_lines(text: str) -> list[Line]:
    lines: list[Line] = []
    for number, piece in enumerate(_CODE_BLOCK.split(LINE_BREAK.sub("\n", text))):
        if number % 2:
            box = Box({"type": CODE})
            lines += [Line(box, _verbatim(line, {})) for line in piece.strip("\n").split("\n")]
        elif piece:
            lines += map(_line, piece.split("\n"))
    return lines


def mrkdwn_blocks(text: str) -> list[Json]:
    return blocks_of(mrkdwn_lines(text))


def _line(text: str) -> Line:
    if mark := _QUOTE_MARK.match(text):
        return Line(Box({"type": QUOTE}), _parts(text[mark.end() :], {}))
    return Line(Box({"type": SECTION}), _parts(text, {}))


def _parts(text: str, style: Json) -> list[Part]:
    parts: list[Part] = []
    end = 0
    for match in _INLINE.finditer(text):
        parts += _plain(text[end : match.start()], style)
        end = match.end()
        if match["emoji"]:
            parts.append(Part(emoji_element(match)))
        elif match["token"]:
            parts.append(_token(match["token"], style))
        elif match["code"]:
            parts += _verbatim(match["code"], style | {"code": True})
        else:
            name = str(match.lastgroup)
            parts += _parts(match[name], style | {name: True})
    return parts + _plain(text[end:], style)


def _verbatim(text: str, style: Json) -> list[Part]:
    """Code has no emphasis, but Slack still writes its links and mentions as tokens."""
    parts: list[Part] = []
    for number, piece in enumerate(_TOKEN.split(text)):
        parts += [_token(piece, style)] if number % 2 else _plain(piece, style)
    return parts


def _plain(text: str, style: Json) -> list[Part]:
    # Entities come last, so that an escaped `&lt;@U1&gt;` stays the text that it was.
    return [text_part(unescape(text), style)] if text else []


def _token(token: str, style: Json) -> Part:
    element = token_element(unescape(token))
    if element is None:
        return text_part(unescape(f"<{token}>"), style)
    return Part(element | {"style": style} if style else element)
