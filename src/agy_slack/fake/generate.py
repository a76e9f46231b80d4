"""Large workspaces from a seed, for benchmarks and for tests at scale."""

import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from random import Random

from agy_slack.fake import prose
from agy_slack.fake.model import DAY, Conversation
from agy_slack.fake.slack import FakeSlack

_HOUR = 3600
_FEWEST_PEOPLE = 20

Reference = tuple[str, str]
"""A channel ID and a ts."""


@dataclass(frozen=True)
class Generated:
    slack: FakeSlack
    token: str
    me: str
    random: Random

    def colleague(self, conversation: Conversation) -> str:
        return self.random.choice([member for member in conversation.members if member != self.me])

    def say(
        self, conversation: Conversation, at: float, *, by: str = "", thread: str | None = None, mention: bool = False
    ) -> str:
        text = (f"<@{self.me}> " if mention else "") + prose.chat_line(self.random)
        return self.slack.post(conversation.id, by or self.colleague(conversation), text, at=at, thread=thread)


@dataclass(frozen=True)
class Truth:
    unread: set[Reference] = field(default_factory=set)
    urgent: set[Reference] = field(default_factory=set)
    """The unread messages that are in a DM or mention the user."""
    read: set[Reference] = field(default_factory=set)


def generate(
    seed: int, *, people: int = 1000, channels: int = 200, joined: int = 50, now: Callable[[], float] = time.time
) -> Generated:
    """A workspace with no messages yet. The user, @sam, is in `joined` conversations, one of them #eng."""
    if people < _FEWEST_PEOPLE:
        raise ValueError(f"A generated workspace needs at least {_FEWEST_PEOPLE} people.")
    random, slack = Random(seed), FakeSlack(now)
    me = slack.add_user("sam", "Sam Rivera", title="Staff Engineer")
    active = _add_people(slack, random, people - 1)

    mine = max(1, min(joined * 45 // 100, channels * 3 // 4))
    joined_positions = {0, *random.sample(range(1, channels), mine - 1)}
    names: Counter[str] = Counter()
    for position in range(channels):
        subject = random.choice(prose.SUBJECTS)
        name = _numbered(names, f"{random.choice(prose.CHANNEL_PREFIXES)}-{subject}", "-") if position else "eng"
        is_mine = position in joined_positions
        members = [*random.sample(active, random.randint(8, 15)), me] if is_mine else random.sample(active, 3)
        private = is_mine and position > 0 and random.random() < 0.2
        slack.add_channel(name, members, private=private, purpose=f"Questions and updates about {subject}")

    for colleague in random.sample(active, min((joined - mine) * 4 // 5, len(active))):
        slack.add_dm(me, colleague)
    while len(slack.joined[me]) < joined:
        slack.add_dm(me, *random.sample(active, random.randint(2, 5)))
    return Generated(slack, slack.add_token(me), me, random)


def _add_people(slack: FakeSlack, random: Random, number: int) -> list[str]:
    """Returns those whose accounts are live."""
    handles: Counter[str] = Counter()
    active = []
    for position in range(number):
        first, last = random.choice(prose.FIRST_NAMES), random.choice(prose.LAST_NAMES)
        given, family = _ascii(first), _ascii(last)
        deleted = position % 25 == 24
        user_id = slack.add_user(
            _numbered(handles, random.choice((f"{given}.{family}", given[0] + family)), ""),
            f"{first} {last}",
            display_name=random.choice(("", first, f"{first} {last}")),
            title=random.choice(prose.TITLES),
            tz=random.choice(prose.ZONES),
            deleted=deleted,
        )
        if not deleted:
            active.append(user_id)
    return active


@cache
def _ascii(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.lower().replace("ø", "o"))
    return "".join(letter for letter in letters if "a" <= letter <= "z")


def _numbered(seen: Counter[str], name: str, separator: str) -> str:
    seen[name] += 1
    return name if seen[name] == 1 else f"{name}{separator}{seen[name]}"


def add_day(
    generated: Generated, channel: str = "eng", messages: int = 60, replies: int = 40, threads: int = 8
) -> list[str]:
    """Fill the last three hours of a channel. Returns every ts, oldest first."""
    slack, random = generated.slack, generated.random
    conversation, now = slack.conversations[slack.channel_id(channel)], slack.now()
    posted = [generated.say(conversation, now - random.uniform(300, 3 * _HOUR)) for _ in range(messages)]
    parents = random.sample(posted, min(threads, replies, messages))
    for parent in (parents + random.choices(parents, k=replies - len(parents))) if parents else []:
        at = random.uniform(float(parent) + 1, min(float(parent) + _HOUR, now - 60))
        posted.append(generated.say(conversation, at, thread=parent))
    return sorted(posted)


def add_unreads(
    generated: Generated,
    *,
    active: int = 30,
    unread_conversations: int = 20,
    unread: int = 80,
    noise: int = 3000,
    days: int = 14,
) -> Truth:
    """Give the user `unread` messages from the last `days`. Whatever was already there counts as read."""
    slack, random = generated.slack, generated.random
    backlog = _Backlog(generated, days)
    joined = slack.joined[generated.me]
    empty = [each for each in joined if not each.messages]
    random.shuffle(empty)
    dms, channels = [each for each in empty if each.is_direct], [each for each in empty if not each.is_direct]
    # Channels hold most unreads, however many DMs there are.
    dm_count = unread_conversations * 3 // 10
    ranked = dms[:dm_count] + channels[: unread_conversations - dm_count]
    chosen = {each.id for each in ranked}
    ranked += [each for each in empty if each.id not in chosen]
    for conversation in ranked[active:]:
        backlog.add_old_history(conversation)
    for conversation in ranked[:active]:
        backlog.add_read_history(conversation)
    for conversation in joined:
        backlog.mark_read(conversation)
    backlog.add_unread(ranked[: min(unread_conversations, active, unread)], unread)
    add_noise(generated, noise, slack.now() - days * DAY * 0.97)
    return backlog.truth


def add_noise(generated: Generated, number: int, since: float) -> None:
    """In public channels that the user has not joined."""
    slack, random = generated.slack, generated.random
    unjoined = [each for each in slack.public_channels if generated.me not in each.members]
    busy = random.sample(unjoined, min(len(unjoined), 200))
    weights = [1 / rank for rank in range(1, len(busy) + 1)]
    moments = sorted(random.uniform(since, slack.now() - 60) for _ in range(number if busy else 0))
    for at in moments:
        generated.say(random.choices(busy, weights)[0], at)


class _Backlog:
    def __init__(self, generated: Generated, days: int) -> None:
        self.truth = Truth()
        self._generated = generated
        self._slack, self._random, self._me = generated.slack, generated.random, generated.me
        self._span = days * DAY
        # A margin at each end keeps the truth the same for a reader who comes a little later.
        self._start, self._end = self._slack.now() - self._span * 0.97, self._slack.now() - 60

    def add_old_history(self, conversation: Conversation) -> None:
        for _ in range(self._random.randint(1, 3)):
            self._generated.say(conversation, self._start - self._random.uniform(3, 300) * DAY)

    def add_read_history(self, conversation: Conversation) -> None:
        random = self._random
        stopped = self._end - (self._end - self._start) * random.uniform(0.1, 0.95) ** 2
        for _ in range(random.randint(3, 12)):
            by = self._me if random.random() < 0.25 else ""
            mention = not by and random.random() < 0.08
            self._generated.say(conversation, random.uniform(self._start, stopped), by=by, mention=mention)

    def mark_read(self, conversation: Conversation) -> None:
        self.truth.read.update((conversation.id, ts) for ts in conversation.messages)
        self._slack.set_last_read(conversation.id, self._me, conversation.timeline[-1])

    def add_unread(self, conversations: list[Conversation], number: int) -> None:
        if not conversations:
            return
        # The first channel gets only its one message, a mention in an old thread, so it looks fully read.
        first_channel = next((each for each in conversations if not each.is_direct), None)
        others = [each for each in conversations if each is not first_channel] or conversations
        weights = [self._random.uniform(0.3, 1) * (1 if each.is_direct else 3) for each in others]
        places = conversations + self._random.choices(others, weights, k=number - len(conversations))
        for dm in (each for each in places if each.is_direct):
            self._record(dm, self._generated.say(dm, self._unread_time(dm)), urgent=True)
        for turn, channel in enumerate(each for each in places if not each.is_direct):
            if turn % 20 == 0:
                self._mention_in_old_thread(channel)
            elif turn % 15 == 2:
                self._reply_in_own_thread(channel)
            else:
                mention = turn % 12 == 1
                ts = self._generated.say(channel, self._unread_time(channel), mention=mention)
                self._record(channel, ts, urgent=mention)

    def _mention_in_old_thread(self, channel: Conversation) -> None:
        parent = self._generated.say(channel, self._start - self._random.uniform(60, 200) * DAY)
        self.truth.read.add((channel.id, parent))
        ts = self._generated.say(channel, self._unread_time(channel), thread=parent, mention=True)
        self._record(channel, ts, urgent=True)

    def _reply_in_own_thread(self, channel: Conversation) -> None:
        """The user has read one reply and not the next. The parent may be older than the window."""
        last_read = float(channel.last_read[self._me])
        began = last_read - self._random.uniform(_HOUR, self._span / 2)
        parent = self._generated.say(channel, began, by=self._me)
        seen = self._generated.say(channel, self._random.uniform(began + 1, last_read), thread=parent)
        self.truth.read.update([(channel.id, parent), (channel.id, seen)])
        self._slack.set_thread_read(channel.id, parent, self._me, seen)
        self._record(channel, self._generated.say(channel, self._unread_time(channel), thread=parent), urgent=False)

    def _unread_time(self, conversation: Conversation) -> float:
        return self._random.uniform(float(conversation.last_read[self._me]) + 1, self._end)

    def _record(self, conversation: Conversation, ts: str, *, urgent: bool) -> None:
        self.truth.unread.add((conversation.id, ts))
        if urgent:
            self.truth.urgent.add((conversation.id, ts))
