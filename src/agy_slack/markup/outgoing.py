"""Reads the Markdown that is about to be sent: its mentions, its links, and its form in Slack's older mrkdwn."""

import html
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from agy_slack.errors import BadInput

MASS_PINGS = ("here", "channel", "everyone")
# Thai, Chinese, Japanese and Korean put no space around a mention.
UNSPACED = "\u0e00-\u0eff\u2e80-\ud7ff"
_LETTER = rf"[^\W_{UNSPACED}]"
_DEEPEST = 16

# Indented text counts as prose: if Slack disagrees about what is code, a ping must not hide there.
_PARSER = MarkdownIt("commonmark", {"html": False}).disable("code").enable("strikethrough")
_URL = re.compile(r"(?:\b\w{2,20}://|\bwww\.|(?<![\w.@-])[\w-]++(?:\.[\w-]++)++/)[^\s<>]*[^\s<>.,;:!?)\]*_`]")
_CANDIDATE = re.compile(
    r"<(?:[@#!][^<>\s|]+|(?:https?|mailto):[^<>\s|]+(?=\|))(?:\|[^<>\n]*)?>"
    rf"|(?P<url>{_URL.pattern})"
    rf"|(?<!{_LETTER})(?<![\\&@#])(?:@[^\W_](?:[\w.'’+-]|@(?=\w))*+(?!/\w)|#[^\W_][\w-]*+)"
)
_MARKED = re.compile("\ue000([0-9]+)\ue001")
_BARE_MASS_PING = re.compile(rf"(?<!{_LETTER})@(here|channel|everyone)(?!(?:[.-]|_*){_LETTER})", re.IGNORECASE)
_MASS_TOKEN = re.compile(r"<\s*!\s*(here|channel|everyone|group)\b", re.IGNORECASE)
_PING_TOKEN = re.compile(r"<(?:@|!subteam\^)([A-Z0-9]+)[|>]")


@dataclass(frozen=True)
class Candidate:
    """`@name`, `#name` or one of Slack's own `<…>` tokens, outside code and links."""

    start: int
    text: str


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def _tokens(markdown: str) -> list[Token]:
    """The parser drops what is nested too deeply, and a ping could hide there."""
    tokens = _PARSER.parse(markdown)
    if any(each.level > _DEEPEST for token in tokens for each in (token, *(token.children or ()))):
        raise BadInput("The text nests quotes, lists or emphasis too deeply.", "Flatten it, or put it in a code block.")
    return tokens


def _tree(markdown: str) -> SyntaxTreeNode:
    return SyntaxTreeNode(_tokens(markdown))


def _prose(markdown: str, *, labels: bool) -> Iterator[str]:
    for token in _tokens(markdown):
        words, in_link = [], False
        for child in token.children or ():
            in_link = child.type == "link_open" or (in_link and child.type != "link_close")
            if child.type in ("text", "image") and (labels or not (in_link or child.type == "image")):
                words.append(child.content)
            elif child.type in ("softbreak", "hardbreak", "code_inline"):
                words.append(" ")
        yield "".join(words)


def candidates(markdown: str) -> list[Candidate]:
    """The parser keeps no positions, so each match is swapped for a number to see where it lands."""
    found: list[Candidate] = []

    def mark(match: re.Match[str]) -> str:
        if match["url"]:
            return match[0]
        found.append(Candidate(match.start(), match[0]))
        return f"\ue000{len(found) - 1}\ue001"

    prose = " ".join(_prose(_CANDIDATE.sub(mark, markdown), labels=False))
    in_prose = set(_MARKED.findall(prose))
    return [candidate for index, candidate in enumerate(found) if str(index) in in_prose]


def _undisguised(text: str) -> str:
    text = unicodedata.normalize("NFKC", html.unescape(text))
    return "".join(char for char in text if char != "\\" and unicodedata.category(char) != "Cf")


def mass_pings(markdown: str) -> list[str]:
    """In any spelling. Slack's own token counts even in code, where it is unknown whether Slack fires it."""
    prose = _URL.sub(" ", _undisguised("\n".join(_prose(markdown, labels=True))))
    found = _BARE_MASS_PING.findall(prose) + _MASS_TOKEN.findall(f"{_undisguised(markdown)} {prose}")
    return sorted({f"@{name.lower()}" for name in found})


def pinged_ids(markdown: str) -> list[str]:
    return list(dict.fromkeys(_PING_TOKEN.findall(_undisguised(markdown))))


def urls(markdown: str) -> list[str]:
    found = []
    for node in _tree(markdown).walk(include_self=False):
        if node.type in ("link", "image"):
            found.append(str(node.attrs.get("href") or node.attrs.get("src")))
        elif node.type in ("text", "code_inline", "fence"):
            found += _URL.findall(node.content)
    return list(dict.fromkeys(filter(None, found)))


def to_mrkdwn(markdown: str, tokens: Collection[str]) -> str:
    """For the places that take no Markdown. Only `tokens` stay live; everything else is escaped."""

    def render(node: SyntaxTreeNode) -> str:
        parts = [render(child) for child in node.children]
        inner = "".join(parts)
        match node.type:
            case "text":
                pieces = re.split("(<[@#!][^<>]*>)", node.content)
                return "".join(piece if piece in tokens else escape(piece) for piece in pieces)
            case "softbreak" | "hardbreak":
                return "\n"
            case "strong" | "heading" | "em" | "s":
                mark = {"em": "_", "s": "~"}.get(node.type, "*")
                return f"{mark}{inner}{mark}"
            case "code_inline":
                return f"`{escape(node.content)}`"
            case "fence":
                return f"```\n{escape(node.content)}```"
            case "link" | "image":
                url = escape(str(node.attrs.get("href") or node.attrs.get("src") or ""))
                label = re.sub("[<>]", "", inner)
                return f"<{url}|{label or url}>" if re.match(r"[a-zA-Z][\w+.-]*:", url) else f"{inner} ({url})"
            case "bullet_list" | "ordered_list":
                start = int(node.attrs.get("start", 1))
                bullets = (f"{start + n}." if node.type == "ordered_list" else "•" for n in range(len(parts)))
                return "\n".join(f"{b} " + part.replace("\n", "\n    ") for b, part in zip(bullets, parts, strict=True))
            case "blockquote":
                return "> " + "\n".join(parts).replace("\n", "\n> ")
            case "hr":
                return "———"
            case "root" | "list_item":
                return ("\n\n" if node.type == "root" else "\n").join(parts)
        return inner

    return render(_tree(markdown))
