"""Some of the user's recent history, read without search, so that search can be held against it."""

from collections import Counter
from dataclasses import dataclass, field

from agy_slack import budget
from agy_slack.models import Conversation, Kind, Message, message_key, objects
from agy_slack.records.positions import ReplyRange
from agy_slack.records.probe import Outcome
from agy_slack.wire import Json
from agy_slack.workspace.history import CAPPED_PAGE, fetch_replies, is_capped
from agy_slack.workspace.probe.asking import Asker
from agy_slack.workspace.slack_search import Hit
from agy_slack.workspace.sources import Sources

_CONVERSATIONS: dict[Kind, int] = {"public": 6, "private": 2, "dm": 5, "group": 1}
_THREADS, _APP_AUTHORS = 4, 5
_PAGE, _READ_SINGLY = 200, 2
_WRITTEN_SUBTYPES = (None, "file_share", "thread_broadcast", "bot_message")


def _is_typed(message: Message) -> bool:
    """By a person, in one of Slack's own clients."""
    return message.user not in ("", "USLACKBOT") and "bot_id" not in message.raw


@dataclass
class Sample:
    since: int
    messages: dict[str, Hit] = field(default_factory=dict)
    """Each as search should give it, by key."""
    described: list[Conversation] = field(default_factory=list)
    """With their read markers."""
    parents: list[Hit] = field(default_factory=list)
    """Of the threads that were opened, with their read markers."""
    bots: set[str] = field(default_factory=set)
    full_history: Outcome = "not_enough_data"

    def add(self, conversation: Conversation, messages: list[Message]) -> None:
        for message in messages:
            if message.at >= self.since and message.raw.get("subtype") in _WRITTEN_SUBTYPES:
                hit = _as_hit(conversation, message)
                self.messages[hit.key] = hit

    def typed(self) -> list[Hit]:
        """Oldest first."""
        found = (each for each in self.messages.values() if _is_typed(each.message))
        return sorted(found, key=lambda each: each.message.at)

    def from_bots(self) -> list[Hit]:
        return [each for each in self.messages.values() if self.is_from_bot(each)]

    def is_from_bot(self, hit: Hit) -> bool:
        return not hit.message.user or hit.message.user in self.bots


def _as_hit(conversation: Conversation, message: Message) -> Hit:
    return Hit(message_key(conversation.id, message.at), conversation, message)


class Sampler:
    def __init__(self, sources: Sources, asker: Asker, since: int) -> None:
        self._sources = sources
        self._asker = asker
        self._sample = Sample(since)

    async def take(self, mine: list[Conversation], my_posts: list[Hit], latest: list[Hit]) -> Sample:
        """The hits only suggest where to look."""
        chosen = await self._choose(mine, my_posts, latest)
        hits = Counter(hit.conversation.id for hit in (*my_posts, *latest))
        await self._read_all(sorted(chosen, key=lambda item: -hits[item.id]))
        threads = self._threads(chosen, my_posts)
        await budget.together(*map(self._describe, chosen), *map(self._open, threads), self._find_bots())
        return self._sample

    async def _choose(self, mine: list[Conversation], my_posts: list[Hit], latest: list[Hit]) -> list[Conversation]:
        my_newest, newest = ({hit.conversation.id: hit.message.at for hit in hits[::-1]} for hits in (my_posts, latest))
        # Slack lists the newest conversations last, and they are the likeliest to be live.
        live = (item for item in reversed(mine) if not item.archived)
        likeliest = sorted(live, key=lambda item: (-my_newest.get(item.id, 0), -newest.get(item.id, 0)))
        chosen: list[Conversation] = []
        for kind, most in _CONVERSATIONS.items():
            candidates = [item for item in likeliest if item.kind == kind]
            if kind in ("dm", "group"):  # The rules may need a look-up for each.
                candidates = candidates[: 2 * most]
            chosen += (await self._asker.attempt(self._sources.rules.readable(candidates)) or [])[:most]
        return chosen

    async def _read_all(self, busiest_first: list[Conversation]) -> None:
        """The cap allows one call a minute. That call should show it, and the next should hold back the rest."""
        for conversation in busiest_first[:_READ_SINGLY]:
            await self._read(conversation)
            if self._sample.full_history == "fails":
                return
        await budget.together(*map(self._read, busiest_first[_READ_SINGLY:]))

    async def _newest_page(self, conversation: Conversation) -> Json:
        async for page in self._sources.api.pages("conversations.history", channel=conversation.id, limit=_PAGE):
            if page.get("messages"):
                return page
        return {}

    async def _read(self, conversation: Conversation) -> None:
        page = await self._asker.attempt(self._newest_page(conversation)) or {}
        messages = [Message.parse(raw) for raw in objects(page.get("messages"))]
        self._sample.add(conversation, messages)
        if len(messages) > CAPPED_PAGE:
            self._sample.full_history = "works"
        elif is_capped(page) and self._sample.full_history != "works":
            self._sample.full_history = "fails"

    async def _describe(self, conversation: Conversation) -> None:
        if described := await self._asker.attempt(self._sources.conversations.fetch(conversation.id)):
            self._sample.described.append(described)

    async def _find_bots(self) -> None:
        """A person's post through an app has a bot ID too, so only their account can say."""
        messages = (each.message for each in self._sample.messages.values())
        authors = sorted({message.user for message in messages if message.user and "bot_id" in message.raw})
        lookups = (self._asker.attempt(self._sources.people.fetch(author)) for author in authors[:_APP_AUTHORS])
        self._sample.bots = {person.id for person in await budget.together(*lookups) if person and person.bot}

    def _threads(self, chosen: list[Conversation], my_posts: list[Hit]) -> list[tuple[Conversation, int]]:
        """The user's own first."""
        me, by_id = self._sources.me.id, {item.id: item for item in chosen}
        parents = [each for each in self._sample.messages.values() if each.message.reply_count]
        parents.sort(key=lambda each: (me not in (each.message.raw.get("reply_users") or ()), -each.message.at))
        replies = [post for post in my_posts if post.message.is_reply and post.conversation.id in by_id]
        threads = dict.fromkeys((by_id[each.conversation.id], each.message.root) for each in (*replies, *parents))
        return list(threads)[: 1 if self._sample.full_history == "fails" else _THREADS]

    async def _open(self, thread: tuple[Conversation, int]) -> None:
        conversation, root = thread
        found = await self._asker.attempt(fetch_replies(self._sources.api, conversation.id, ReplyRange(root)))
        if found and found.failure:
            self._asker.obstacles.add(found.failure.code)
        elif found and found.parent:
            self._sample.add(conversation, found.messages)
            self._sample.parents.append(_as_hit(conversation, found.parent))
