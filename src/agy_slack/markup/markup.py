"""Slack's mrkdwn as standard Markdown, the dialect that the writing tools take."""

import re

from agy_slack.markup.names import Names
from agy_slack.parse.times import local

_TOKEN = r"<([^<>\n]+)>"
_MARKUP = re.compile(
    r"```(?P<block>(?:[^`]|`(?!``))++)```|`(?P<code>[^`\n]++)`|<(?P<token>[^<>\n]++)>"
    r"|(?<![\w*])\*(?![\s*])(?P<bold>(?:<[^<>\n]*+>|[^*\n<])++)(?<!\s)\*(?![\w*])"
    r"|(?<![\w~])~(?![\s~])(?P<strike>(?:<[^<>\n]*+>|[^~\n<])++)(?<!\s)~(?![\w~])"
)
_SLACK_TOKEN = re.compile(r"<([@#!][^<>\n]+)>")


def from_mrkdwn(text: str, names: Names) -> str:
    # Entities come last, so that an escaped `&lt;@U1&gt;` stays the text that it was.
    return unescape(_convert(text, names))


def from_markdown(text: str, names: Names) -> str:
    return _SLACK_TOKEN.sub(lambda match: _token(match[1], names), text)


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def link(url: str, label: str = "") -> str:
    address = url.removeprefix("mailto:").removeprefix("tel:")
    if not url or not label or label in (address, url.partition("://")[2]):
        return address or label
    return f"[{label}]({url})"


def code_block(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    lines = code.strip("\n")
    return f"{fence}{language}\n{lines}\n{fence}"


def date_text(seconds: object, fallback: str, names: Names) -> str:
    if fallback or not re.fullmatch("[0-9]{1,10}", str(seconds)):
        return fallback
    return f"{local(int(str(seconds)) * 1_000_000, names.zone):%Y-%m-%d %H:%M %Z}"


def _convert(text: str, names: Names) -> str:
    def replace(match: re.Match[str]) -> str:
        kind = match.lastgroup or ""
        if kind == "token":
            return _token(match[kind], names)
        if kind in ("bold", "strike"):
            mark = "**" if kind == "bold" else "~~"
            return f"{mark}{_convert(match[kind], names)}{mark}"
        code = re.sub(_TOKEN, lambda token: _token(token[1], names, in_code=True), match[kind])
        if kind == "code":
            return f"`{code}`"
        before = "" if text[match.start() - 1 : match.start()] in "\n" else "\n"
        after = "" if text[match.end() : match.end() + 1] in "\n" else "\n"
        return before + code_block(code) + after

    parts, end = [], 0
    for match in _MARKUP.finditer(text):
        parts += [names.literal(text[end : match.start()], mrkdwn=True), replace(match)]
        end = match.end()
    return "".join([*parts, names.literal(text[end:], mrkdwn=True)])


def _token(token: str, names: Names, *, in_code: bool = False) -> str:
    target, _, label = token.partition("|")
    if re.fullmatch("@[UW][A-Z0-9]+", target):
        return names.person(target[1:], label)
    if re.fullmatch("#[CDG][A-Z0-9]+", target):
        return names.channel(target[1:], label)
    if target.startswith("!subteam^"):
        return names.group(target.removeprefix("!subteam^"), label)
    if target.startswith("!date^"):
        return date_text(target.split("^")[1], label, names)
    if target in ("!here", "!channel", "!everyone"):
        return f"@{target[1:]}"
    if re.match(r"[a-zA-Z][\w+.-]*:\S", target):
        return (label or target) if in_code else link(target, label)
    return f"<{token}>"
