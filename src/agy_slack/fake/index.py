"""An inverted index of every message, so that a search is a few set operations."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from agy_slack.fake.model import APP_ID, Conversation
from agy_slack.wire import Json

_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(rf"<[@#!][\w^]+|[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_PROSE_KEYS = frozenset({"text", "title", "value", "pretext", "fallback", "footer", "url", "plain_text"})
_MENTION_PREFIXES = {"user_id": "<@", "usergroup_id": "<!subteam^", "range": "<!"}
_UNSEARCHABLE = frozenset({"channel_join", "channel_leave", "tombstone"})


def words(text: str) -> list[str]:
    """A mention is one word, and so is each character of a script without spaces."""
    return _WORD.findall(text.casefold())


def message_words(message: Json) -> list[str]:
    return words(" ".join(_prose(message)))


def _prose(node: Any) -> Iterator[str]:
    if isinstance(node, list):
        for item in node:
            yield from _prose(item)
    elif isinstance(node, dict):
        for key, value in node.items():
            if not isinstance(value, str):
                yield from _prose(value)
            elif key in _PROSE_KEYS:
                yield value
            elif key in _MENTION_PREFIXES:
                yield _MENTION_PREFIXES[key] + value


def _facets(conversation: Conversation, message: Json, found: list[str]) -> Iterator[str]:
    yield f"in:{conversation.id}"
    yield f"from:{message.get('user')}"
    if not conversation.is_public:
        yield "is:private"
    if conversation.is_direct:
        yield "is:dm"
    if "thread_ts" in message:
        yield "is:thread"
    if "bot_id" in message and message.get("app_id") != APP_ID:
        yield "is:bot"
    if message.get("pinned_to"):
        yield "has:pin"
    if "https" in found or "http" in found:
        yield "has:link"
    for reaction in message.get("reactions", ()):
        yield f"has::{reaction['name']}:"


class Index:
    """Keyed by ts, which the store keeps unique across conversations."""

    def __init__(self) -> None:
        self.by_word: defaultdict[str, set[str]] = defaultdict(set)
        self.by_facet: defaultdict[str, set[str]] = defaultdict(set)
        self.by_time: list[str] = []
        self.places: dict[str, Conversation] = {}

    def message(self, ts: str) -> Json:
        return self.places[ts].messages[ts]

    def add(self, conversation: Conversation, message: Json) -> None:
        if message.get("subtype") in _UNSEARCHABLE:
            return
        ts = message["ts"]
        self.places[ts] = conversation
        insort(self.by_time, ts)
        for posting in self._postings(conversation, message):
            posting.add(ts)

    def remove(self, conversation: Conversation, message: Json) -> None:
        ts = message["ts"]
        if self.places.pop(ts, None):
            del self.by_time[bisect_left(self.by_time, ts)]
            for posting in self._postings(conversation, message):
                posting.discard(ts)

    def _postings(self, conversation: Conversation, message: Json) -> list[set[str]]:
        found = message_words(message)
        facets = _facets(conversation, message, found)
        return [self.by_word[word] for word in found] + [self.by_facet[facet] for facet in facets]
