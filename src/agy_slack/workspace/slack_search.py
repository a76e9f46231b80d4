"""Slack's message search, one page at a time."""

from dataclasses import dataclass
from datetime import timedelta, tzinfo
from urllib.parse import parse_qs, urlsplit

from agy_slack.errors import SlackRefusal
from agy_slack.models import Conversation, Identity, Message, field_of, objects
from agy_slack.parse.times import Window, local
from agy_slack.slack import failures
from agy_slack.slack.api import Reader
from agy_slack.wire import Json

PAGE_SIZE = 100
LAST_PAGE = 100
# In microseconds. A message that search lacks after this long was missed, not delayed.
LONGEST_LAG = 3_600_000_000


@dataclass(frozen=True)
class Hit:
    conversation: Conversation
    message: Message

    @classmethod
    def parse(cls, raw: Json) -> "Hit":
        # A hit has no thread_ts of its own; its permalink does.
        thread = parse_qs(urlsplit(raw.get("permalink") or "").query).get("thread_ts")
        return cls(Conversation.parse(raw["channel"]), Message.parse(raw, thread[0] if thread else None))


@dataclass(frozen=True)
class Hits:
    hits: list[Hit]
    pages: int


def days_around(window: Window, zone: tzinfo | None) -> str:
    """Two days wider each side: Slack leaves out the named day, and its zone may not be ours."""
    bounds = (("after", window.since, -2), ("before", window.latest, 2))
    return " ".join(
        f"{name}:{local(moment, zone).date() + timedelta(days=days)}" for name, moment, days in bounds if moment
    )


def term_for(conversation: Conversation) -> str:
    return f"in:<@{conversation.partner}>" if conversation.partner else f"in:<#{conversation.id}>"


class SlackSearch:
    def __init__(self, api: Reader, me: Identity) -> None:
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
        if self._me.scopes is not None and "search:read" not in self._me.scopes:
            return failures.missing_scope("search:read", "search", self._api.login)
        return None

    async def page(self, query: str, number: int = 1, *, newest: bool = True, size: int = PAGE_SIZE) -> Hits:
        if closed := self.closed:
            raise closed
        sort = "timestamp" if newest else "score"
        found = await self._api.call(
            "search.messages", query=query, count=size, page=number, sort=sort, sort_dir="desc"
        )
        matches = objects(field_of(found, "messages", "matches"))
        pages = field_of(found, "messages", "paging", "pages") or field_of(
            found, "messages", "pagination", "page_count"
        )
        return Hits(
            [Hit.parse(match) for match in matches if field_of(match, "channel", "id")],
            pages or number + (len(matches) >= size),
        )
