"""Slack's search, one page at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta, tzinfo
from urllib.parse import parse_qs, urlsplit

from agy_slack.errors import SlackRefusal
from agy_slack.models import Conversation, Identity, Message, field_of, message_key, micros, objects
from agy_slack.parse.times import MINUTE, Window, local
from agy_slack.slack import failures
from agy_slack.slack.api import Reads
from agy_slack.wire import Json
from agy_slack.workspace.files.answers import lacking

PAGE_SIZE = 100
LAST_PAGE = 100
# Slack gives no limit, and may refuse a longer one.
LONGEST_QUERY = 999
USUAL_LAG = 5 * MINUTE
# In microseconds. A message that search lacks after this long was missed, not delayed.
LONGEST_LAG = 3_600_000_000


@dataclass(frozen=True, order=True)
class Hit:
    key: str
    """The same however often the message is found."""
    conversation: Conversation = field(compare=False)
    message: Message = field(compare=False)

    @classmethod
    def parse(cls, raw: Json) -> Hit:
        # A hit has no thread_ts of its own; its permalink does.
        thread = parse_qs(urlsplit(raw.get("permalink") or "").query).get("thread_ts")
        conversation, message = Conversation.parse(raw["channel"]), Message.parse(raw, thread[0] if thread else None)
        return cls(message_key(conversation.id, message.at), conversation, message)

    @classmethod
    def of_file(cls, file: Json) -> Hit:
        """A file is in no one conversation, and stands in for its message."""
        at = micros(str(file.get("created") or file.get("timestamp") or 0))
        return cls(file["id"], Conversation("", "", "private"), Message(file, at, at))


@dataclass(frozen=True)
class Hits:
    hits: list[Hit]
    is_last: bool
    total: int
    """On all pages."""

    def reaches(self, moment: int) -> bool:
        """For hits by time: whether no later page has any from this moment on."""
        return any(hit.message.at < moment for hit in self.hits)


def days_around(window: Window, zone: tzinfo | None) -> str:
    """Two days wider each side: Slack leaves out the named day, and its zone may not be ours."""
    bounds = (("after", window.since, -2), ("before", window.latest, 2))
    return " ".join(
        f"{name}:{local(moment, zone).date() + timedelta(days=days)}" for name, moment, days in bounds if moment
    )


def query_of(*terms: str) -> str:
    return " ".join(filter(None, terms))


def term_for(conversation: Conversation) -> str:
    return f"in:<@{conversation.partner}>" if conversation.partner else f"in:<#{conversation.id}>"


def in_batches(query: str, conversations: Iterable[Conversation]) -> dict[str, list[Conversation]]:
    """As few queries as can name them all, each with those that it names."""
    batches: list[tuple[str, list[Conversation]]] = []
    for conversation in conversations:
        term = f" {term_for(conversation)}"
        has_room = batches and len(batches[-1][0] + term) <= LONGEST_QUERY
        text, named = batches.pop() if has_room else (query, [])
        batches.append((text + term, [*named, conversation]))
    return dict(batches)


class SlackSearch:
    def __init__(self, api: Reads, me: Identity) -> None:
        self._api = api
        self._me = me

    @property
    def closed(self) -> SlackRefusal | None:
        """Why this token cannot search, where that is known without trying."""
        if self._me.is_bot:
            return SlackRefusal(
                "not_allowed_token_type",
                "Slack's search is closed to bot tokens.",
                f"Sign in with a user token (xoxp-): `{self._api.login}`.",
            )
        if not self._me.may_use("search:read"):
            return failures.missing_scope("search:read", "search", self._api.login)
        return None

    async def page(self, query: str, number: int = 1, *, newest: bool = True, size: int = PAGE_SIZE) -> Hits:
        return await self._page("messages", query, number, newest, size)

    async def page_of_files(self, query: str, number: int, *, newest: bool, size: int) -> Hits:
        return await self._page("files", query, number, newest, size)

    async def _page(self, kind: str, query: str, number: int, newest: bool, size: int) -> Hits:
        if closed := self.closed:
            raise closed
        sort = "timestamp" if newest else "score"
        found = await self._api.call(f"search.{kind}", query=query, count=size, page=number, sort=sort, sort_dir="desc")
        results = found.get(kind)
        if not isinstance(results, dict):
            raise lacking("the results")
        matches = objects(field_of(results, "matches"))
        pages = field_of(results, "paging", "pages") or field_of(results, "pagination", "page_count")
        if kind == "files":
            hits = [Hit.of_file(match) for match in matches if match.get("id")]
        else:
            hits = [Hit.parse(match) for match in matches if field_of(match, "channel", "id")]
        return Hits(
            hits=hits,
            is_last=number >= pages if pages else len(matches) < size,
            total=field_of(results, "total") or (number - 1) * size + len(matches),
        )
