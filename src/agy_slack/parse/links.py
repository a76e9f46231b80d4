"""Slack's links and message timestamps."""

import re
from dataclasses import dataclass, replace
from urllib.parse import parse_qs, unquote, urlsplit

from agy_slack.errors import BadInput
from agy_slack.models import as_ts, micros
from agy_slack.text import quoted

PUBLIC_FILE_HOST = "slack-files.com"
LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})

_TS = r"[0-9]{9,10}\.[0-9]{6}"
_CHANNEL, _USER = r"(?P<channel>[CDG][A-Z0-9]+)", r"(?P<user>[UW][A-Z0-9]+)"
_FILE = r"(?P<file>F[A-Z0-9]+)(?:/.*)?"
_NAME = r"(?P<name>[@#]?[^/A-Z]+)"
_CLIENT = r"/client/[TE][A-Z0-9]+"
_BESIDE = rf"(?:{_CLIENT}|/messages)/[^/]+"  # The web app's side panel, whichever conversation is open.
_PATHS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:/x-[\w-]+)?/(?:archives|messages)/(?:{_CHANNEL}|{_NAME})(?:/[ps](?P<micros>[0-9]{{15,16}})|/details|/pins)?",
        rf"{_CLIENT}/{_CHANNEL}(?:/(?P<ts>{_TS})|/p(?P<micros>[0-9]{{15,16}})|/details(?:/\w+)?|/pins)?",
        rf"{_BESIDE}/(?:thread|convo)/{_CHANNEL}-(?P<thread>{_TS})(?:/(?P<ts>{_TS}))?",
        rf"/huddle/[TE][A-Z0-9]+/{_CHANNEL}",
        r"/canvas/(?P<canvas_of>[CDG][A-Z0-9]+)",
        rf"(?:{_BESIDE}/(?:user_profile|rimeto_profile|team)|/team)/{_USER}",
        r"/team/(?P<handle>[^/A-Z]+)",
        rf"(?:/(?:files|docs|lists)/[^/]+|{_BESIDE}/files|{_CLIENT}/unified-files/\w+)/{_FILE}",
        r"/files-(?:pri|tmb)/[A-Z0-9]+-(?P<file>F[A-Z0-9]+)[-/].*",
    )
]
_PUBLIC_FILE = re.compile(r"/(?:files-\w+/)?[TE][A-Z0-9]+-(F[A-Z0-9]+)[-/].*")
_WRAPPED = re.compile(r"<(\w+://[^|>]+)(?:\|[^>]*)?>|\[[^\]]*\]\((\w+://[^)]+)\)")


@dataclass(frozen=True)
class Link:
    channel: str | None = None
    message: int | None = None
    thread: int | None = None
    user: str | None = None
    file: str | None = None
    canvas_of: str | None = None
    """A conversation's ID, for the link to its own canvas."""
    name: str | None = None
    """`#eng` or `@maya`, where the link has no ID."""
    workspace: str = ""
    """For a name, which every workspace may have: the ID or the host that the link gives."""


def slack_domain(host: str) -> str | None:
    return next((name for name in ("slack.com", "slack-gov.com") if f".{host}".endswith(f".{name}")), None)


def parse_link(text: str) -> Link | None:
    """None if the text is no link at all. A link that we cannot follow is an error."""
    address = text.strip()
    if wrapped := _WRAPPED.fullmatch(address):
        address = wrapped[1] or wrapped[2]
    if "://" not in address:
        host = address.partition("/")[0].lower()
        if "/" not in address or not (slack_domain(host) or host == PUBLIC_FILE_HOST):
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
    host, path = url.hostname or "", unquote(url.path).rstrip("/")
    query = {name: values[0] for name, values in parse_qs(url.query).items()}
    if any(not re.fullmatch(_TS, query[key]) for key in ("thread_ts", "message", "message_ts") if key in query):
        return None
    thread = micros(query.get("thread_ts")) or None
    message = micros(query.get("message") or query.get("message_ts")) or thread

    if url.scheme == "slack":
        return _app_link(url.netloc, query.get("id", ""), message, thread)
    if host == PUBLIC_FILE_HOST and (public := _PUBLIC_FILE.fullmatch(path)):
        return Link(file=public[1])
    if not slack_domain(host) and host not in LOOPBACK:
        return None
    if not path and re.match(r"/\w", query.get("redir", "")):  # The sign-in page, on the way to a link.
        return _follow(f"https://{host}{query['redir']}")

    workspace = query.get("team") or (host if _names_a_workspace(host) else "")
    if path == "/app_redirect":
        return _redirect(query.get("channel", ""), workspace, message, thread)
    for pattern in _PATHS:
        if match := pattern.fullmatch(path):
            return _from_path(match.groupdict(), workspace, message, thread)
    return None


def _names_a_workspace(host: str) -> bool:
    """An organisation's host is longer, and may stand for any of its workspaces."""
    return host.count(".") == 2 and not host.startswith(("app.", "www.", "my."))


def _app_link(kind: str, some_id: str, message: int | None, thread: int | None) -> Link | None:
    if not some_id.isalnum():
        return None
    by_kind = {"channel": Link(some_id, message, thread), "user": Link(user=some_id), "file": Link(file=some_id)}
    return by_kind.get(kind.removeprefix("share-"))


def _redirect(target: str, workspace: str, message: int | None, thread: int | None) -> Link | None:
    if re.fullmatch(_CHANNEL, target):
        return Link(target, message, thread)
    if re.fullmatch(_USER, target):
        return Link(user=target)
    return Link(None, message, thread, name=_with_sigil(target), workspace=workspace) if target else None


def _from_path(parts: dict[str, str], workspace: str, message: int | None, thread: int | None) -> Link:
    """What the path says of a message wins over what the query said."""
    if parts.get("ts"):
        message = micros(parts["ts"])
        if parts.get("thread"):
            thread = micros(parts["thread"])
    elif parts.get("thread"):
        message = micros(parts["thread"])
    elif parts.get("micros"):
        message = int(parts["micros"])

    link = Link(parts.get("channel"), message, thread, parts.get("user"), parts.get("file"), parts.get("canvas_of"))
    if parts.get("handle"):
        return replace(link, name=f"@{parts['handle']}", workspace=workspace)
    if parts.get("name"):
        return replace(link, name=_with_sigil(parts["name"]), workspace=workspace)
    return link


def _with_sigil(name: str) -> str:
    return name if name.startswith(("@", "#")) else f"#{name}"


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


def names_a_file(text: str) -> bool:
    """Only an ID that starts with F0 counts, since a channel's name may be typed in capitals too."""
    if re.fullmatch(r"F0[A-Z0-9]{4,}", text.strip()):
        return True
    link = parse_link(text)
    return link is not None and bool(link.file or link.canvas_of)


def parse_list_item(text: str) -> str:
    """The ID of the item that a link into a list is to, if any."""
    item = re.search(r"(?:record_id=|/r/)(Rec[A-Z0-9]+)", text)
    return item[1] if item else ""


def parse_scheduled_id(text: str) -> str | None:
    """Slack's examples show both `Q…` and plain numbers."""
    return text.upper() if re.fullmatch("Q[A-Z0-9]+|[0-9]+", text.upper()) else None


def permalink(team_url: str, channel: str, at: int, root: int) -> str:
    link = f"{team_url.rstrip('/')}/archives/{channel}/p{at}"
    return link if root == at else f"{link}?thread_ts={as_ts(root)}&cid={channel}"
