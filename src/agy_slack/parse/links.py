"""Slack's links and message timestamps."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from agy_slack.errors import BadInput
from agy_slack.models import as_ts, micros
from agy_slack.text import quoted

LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})

_TS = r"[0-9]{9,10}\.[0-9]{6}"
_CHANNEL = r"(?P<channel>[CDG][A-Z0-9]+)"
_PATHS = [
    re.compile(pattern)
    for pattern in (
        rf"/(?:archives|messages)/{_CHANNEL}(?:/p(?P<p>[0-9]{{15,16}}))?",
        rf"/client/[TE][A-Z0-9]+/{_CHANNEL}(?:/(?P<ts>{_TS}))?",
        rf"/client/[TE][A-Z0-9]+/[^/]+/thread/{_CHANNEL}-(?P<ts>{_TS})",
        r"/team/(?P<user>[UW][A-Z0-9]+)",
        r"/(?:files|docs|lists)/[A-Z0-9]+/(?P<file>F[A-Z0-9]+)(?:/.*)?",
        r"/files-pri/[A-Z0-9]+-(?P<file>F[A-Z0-9]+)/.*",
    )
]
_WRAPPED = re.compile(r"<(\w+://[^|>]+)(?:\|[^>]*)?>|\[[^\]]*\]\((\w+://[^)]+)\)")


@dataclass(frozen=True)
class Link:
    channel: str | None = None
    message: int | None = None
    thread: int | None = None
    user: str | None = None
    file: str | None = None


def slack_domain(host: str) -> str | None:
    return next((name for name in ("slack.com", "slack-gov.com") if f".{host}".endswith(f".{name}")), None)


def parse_link(text: str) -> Link | None:
    """None if the text is no link at all. A link that we cannot follow is an error."""
    address = text.strip()
    if wrapped := _WRAPPED.fullmatch(address):
        address = wrapped[1] or wrapped[2]
    if "://" not in address:
        if "/" not in address or not slack_domain(address.partition("/")[0].lower()):
            return None
        address = f"https://{address}"
    try:
        link = _follow(address.replace("&amp;", "&").rstrip(".,;)"))
    except ValueError:
        link = None
    if link is None:
        raise BadInput(
            f"{quoted(text)} is not a link to a Slack conversation, message, person or file.",
            'Use "Copy link" in Slack, or give a name such as #eng.',
        )
    return link


def _follow(address: str) -> Link | None:
    url = urlsplit(address)
    query = {name: values[0] for name, values in parse_qs(url.query).items()}
    if any(not re.fullmatch(_TS, query[key]) for key in ("thread_ts", "message") if key in query):
        return None
    thread, message = (micros(query.get(key)) or None for key in ("thread_ts", "message"))
    if url.scheme == "slack" and url.netloc in ("channel", "user", "file") and query.get("id", "").isalnum():
        if url.netloc == "channel":
            return Link(query["id"], message or thread, thread)
        return Link(user=query["id"]) if url.netloc == "user" else Link(file=query["id"])
    if not slack_domain(url.hostname or "") and url.hostname not in LOOPBACK:
        return None
    for pattern in _PATHS:
        if match := pattern.fullmatch(url.path.rstrip("/")):
            part = match.groupdict().get
            message = int(match["p"]) if part("p") else micros(part("ts")) or thread
            return Link(part("channel"), message, thread, part("user"), part("file"))
    return None


def parse_message(text: str) -> Link:
    """A ts, or a permalink."""
    ts = text.strip().strip("`'\"").removeprefix("ts ")
    if re.fullmatch(_TS, ts):
        return Link(message=micros(ts))
    if re.fullmatch(r"p[0-9]{16}", ts):
        return Link(message=int(ts[1:]))
    link = parse_link(text)
    if link is None or link.message is None:
        raise BadInput(
            f"{quoted(text)} does not name a message.",
            "Give its reference as results print it, its permalink, or its ts with all six decimals.",
        )
    return link


def parse_file(text: str) -> str | None:
    """A file's ID, from the ID as results print it or from its link."""
    if printed := re.match(r"\[?(?:file )?(F[A-Z0-9]+)(?:$|:)", text.strip()):
        return printed[1]
    link = parse_link(text)
    return link.file if link else None


def parse_scheduled_id(text: str) -> str | None:
    """Slack's examples show both `Q…` and plain numbers."""
    return text.upper() if re.fullmatch("Q[A-Z0-9]+|[0-9]+", text.upper()) else None


def permalink(team_url: str, channel: str, at: int, root: int) -> str:
    link = f"{team_url.rstrip('/')}/archives/{channel}/p{at}"
    return link if root == at else f"{link}?thread_ts={as_ts(root)}&cid={channel}"
