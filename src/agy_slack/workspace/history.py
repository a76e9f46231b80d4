"""Fetching messages from one conversation, around the traps in Slack's history and replies."""

from collections.abc import Awaitable
from dataclasses import dataclass, field

from agy_slack.errors import Hint, NotFound, SlackRefusal, Unavailable
from agy_slack.models import Message, as_ts, objects
from agy_slack.records.positions import END_OF_TIME, ReplyRange
from agy_slack.slack.api import Reads, next_cursor
from agy_slack.wire import Json

USUAL_HISTORY_PAGE, LARGEST_HISTORY_PAGE = 300, 999
CAPPED_PAGE = 15
_NEIGHBOURS = 5
_FIRST_SECOND = 1_000_000  # Slack takes a zero as no bound at all.


def _parsed(page: Json) -> list[Message]:
    return sorted(map(Message.parse, objects(page.get("messages"))), key=lambda message: -message.at)


def is_capped(page: Json) -> bool:
    """Of a page for which more was asked. Apps that are distributed outside the Marketplace get 15 messages."""
    return len(page.get("messages", ())) == CAPPED_PAGE and bool(page.get("has_more"))


@dataclass
class History:
    """Walks a conversation backwards from `latest` to `oldest`.

    It never sends `oldest` alone, which would make Slack answer with the wrong end of a long window.
    """

    api: Reads
    channel: str
    latest: int = END_OF_TIME
    size: int = 200
    oldest: int = 0
    exhausted: bool = False
    limited: bool = False
    """A free plan hides what is older."""
    first_page: Awaitable[Json] | None = None
    """Where that has been asked for already."""
    _cursor: str | None = None
    """Only for getting past a page with nothing on it."""
    _bounds: dict[str, object] = field(default_factory=dict)

    async def more(self) -> list[Message]:
        """The next older messages, newest first."""
        cursor, self._cursor = self._cursor, None
        asked, self.first_page = self.first_page, None
        if not cursor and (self.latest != END_OF_TIME or self.oldest):
            oldest = as_ts(self.oldest) if self.oldest else None
            self._bounds = {"oldest": oldest, "latest": as_ts(self.latest), "inclusive": True}
        try:
            page = await (asked or self._ask(cursor))
        except SlackRefusal as refusal:
            if refusal.code == "invalid_cursor" and cursor:
                return []
            raise
        messages = [message for message in _parsed(page) if message.at <= self.latest]
        self.limited |= bool(page.get("is_limited"))
        if messages:
            self.latest = messages[-1].at - 1
            self.exhausted = not (next_cursor(page) or page.get("has_more")) or self.latest < self.oldest
        else:
            self._cursor = next_cursor(page)
            self.exhausted = not self._cursor
        return messages

    async def _ask(self, cursor: str | None) -> Json:
        return await self.api.call(
            "conversations.history", channel=self.channel, limit=self.size, cursor=cursor, **self._bounds
        )


@dataclass
class ForwardHistory:
    """Walks a conversation forwards from `oldest` to `latest`."""

    api: Reads
    channel: str
    oldest: int
    latest: int
    size: int
    exhausted: bool = False
    limited: bool = False

    async def more(self) -> list[Message]:
        """The next newer messages, oldest first."""
        bound = {"oldest": as_ts(max(self.oldest, _FIRST_SECOND)), "inclusive": True}
        page = await self.api.call("conversations.history", channel=self.channel, limit=self.size, **bound)
        messages, end = _parsed(page), self.latest
        self.limited |= bool(page.get("is_limited"))
        if page.get("has_more") or next_cursor(page):
            # Whether that page starts next to `oldest` is undocumented. Walking back from its end is right either way.
            end = min(end, messages[0].at) if messages else end
            back, messages = History(self.api, self.channel, end, LARGEST_HISTORY_PAGE, self.oldest), []
            while not back.exhausted:
                messages += await back.more()
        wanted = [message for message in reversed(messages) if self.oldest <= message.at <= end]
        self.oldest, self.exhausted = end + 1, end == self.latest
        return wanted


@dataclass
class Replies:
    parent: Message | None = None
    messages: list[Message] = field(default_factory=list)
    """Oldest first."""
    missing: ReplyRange | None = None
    failure: Unavailable | None = None


async def fetch_replies(api: Reads, channel: str, wanted: ReplyRange) -> Replies:
    """When Slack fails part-way, this gives what came and the range that did not."""
    replies, found = Replies(), {}
    first = max(wanted.first, wanted.root)  # Slack may refuse a zero ts.
    bounded = first > wanted.root or wanted.last != END_OF_TIME
    bounds = {"oldest": as_ts(first), "latest": as_ts(wanted.last), "inclusive": True} if bounded else {}
    try:
        async for page in api.pages("conversations.replies", channel=channel, ts=as_ts(wanted.root), **bounds):
            for message in _parsed(page):
                if message.at == wanted.root:
                    replies.parent = message
                elif wanted.first <= message.at <= wanted.last:
                    found[message.at] = message
            if page.get("has_more") and not next_cursor(page):
                raise Unavailable("Slack sent only part of a thread.")
    except Unavailable as failure:
        replies.failure = failure
        replies.missing = ReplyRange(wanted.root, max(found) + 1 if found else wanted.first, wanted.last)
    except SlackRefusal as refusal:
        if refusal.code != "thread_not_found":
            raise
    replies.messages = [found[at] for at in sorted(found)]
    return replies


async def find_message(api: Reads, channel: str, at: int, root: int | None = None) -> Message:
    """Exactly this message. Slack's one-message look-ups answer with a neighbour when it is gone."""
    exactly = {"oldest": as_ts(at), "latest": as_ts(at), "inclusive": True}

    async def ask(method: str, **params: object) -> list[Message]:
        try:
            return _parsed(await api.call(method, channel=channel, limit=2, **params))
        except SlackRefusal as refusal:
            if refusal.code not in ("thread_not_found", "message_not_found"):
                raise
            return []

    found = await ask("conversations.replies", ts=as_ts(root or at), **(exactly if root not in (None, at) else {}))
    if all(message.at != at for message in found):
        if found and not root:  # Slack's docs say that a reply's ts gives the start of its thread.
            found = await ask("conversations.replies", ts=as_ts(found[-1].root), **exactly)
        else:
            found = await ask("conversations.history", **exactly)
    for message in found:
        if message.at == at:
            return message
    what = f"That conversation has no message {as_ts(at)}; it may have been deleted."
    raise NotFound(what, Hint("slack_read"), " shows what is there now.")


async def neighbours(api: Reads, channel: str, target: Message) -> list[Message]:
    """A run of messages with no gaps around the target, oldest first."""
    later = _parsed(await api.call("conversations.history", channel=channel, oldest=target.ts, limit=_NEIGHBOURS))
    # Whether that page starts next to `oldest` is undocumented. Walking back from its end shows whether it did.
    for latest in (max([target.at, *(message.at for message in later[-_NEIGHBOURS:])]), target.at):
        run = await History(api, channel, latest, size=2 * _NEIGHBOURS + 1).more()
        if run and run[-1].at <= target.at:
            before = [message for message in run if message.at < target.at][:_NEIGHBOURS]
            return [*reversed(before), target, *(message for message in reversed(run) if message.at > target.at)]
    return [target]
