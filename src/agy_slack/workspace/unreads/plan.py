"""What is left to check, kept between pages. It holds IDs and timestamps, never text."""

import json
import re
import secrets
from dataclasses import asdict, dataclass, field
from enum import IntEnum
from typing import Self

from agy_slack.models import Conversation, Message, objects
from agy_slack.render.body import is_forward
from agy_slack.resolve.cursors import bad_cursor
from agy_slack.workspace.cache import Cache

_CURSOR_SECONDS = 24 * 3600


class Urgency(IntEnum):
    DM = 0
    MENTION = 1
    THREAD = 2
    CHANNEL = 3
    UNLIKELY = 4
    """Nothing suggests that it holds anything, but only a look can show that."""


@dataclass(eq=False)
class Task:
    """A conversation's own messages or, with a `root`, one of its threads."""

    channel: str
    urgency: int
    root: int = 0
    resume: int | None = None
    """Where an earlier page stopped. History runs backwards from it, and a thread forwards."""
    mentions: list[int] = field(default_factory=list)
    """Found by search, so that they need not wait behind a long backlog."""


@dataclass(frozen=True)
class Item:
    urgency: Urgency
    conversation: Conversation
    message: Message
    parent: Message | None = None
    state_known: bool = True
    from_search: bool = False

    @property
    def key(self) -> str:
        return f"{self.conversation.id} {self.message.at}"


@dataclass
class Plan:
    since: int
    use_markers: bool
    only: str | None
    total: int = 0
    searched_to: int | None = None
    """How far back search showed all activity. None when it did not work."""
    gaps: list[str] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    threads: list[str] = field(default_factory=list)
    """Every thread that was ever queued."""
    checked: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    markers: dict[str, int | None] = field(default_factory=dict)
    shown: list[str] = field(default_factory=list)

    def wants(self, urgency: int) -> bool:
        wanted = {"dms": [Urgency.DM], "mentions": [Urgency.MENTION], "needs_reply": [Urgency.DM, Urgency.MENTION]}
        return self.only is None or urgency in wanted[self.only]

    def queue_thread(self, channel: str, root: int, urgency: Urgency) -> None:
        urgency = urgency if self.wants(urgency) else Urgency.UNLIKELY
        if f"{channel} {root}" not in self.threads:
            self.threads.append(f"{channel} {root}")
            self.tasks.append(Task(channel, urgency, root))
        elif urgency != Urgency.UNLIKELY:
            for task in self.tasks:
                if (task.channel, task.root) == (channel, root):
                    task.urgency = min(task.urgency, urgency)

    def save(self, cache: Cache) -> str:
        """Too large for a model to copy, so the cursor is a key to it."""
        cursor = "u" + secrets.token_hex(5)
        cache.set_note("unreads", cursor, json.dumps(asdict(self)), _CURSOR_SECONDS)
        return cursor

    @classmethod
    def load(cls, cache: Cache, cursor: str) -> Self:
        if (saved := cache.note("unreads", cursor.strip("`'\""))) is None:
            raise bad_cursor()
        state = json.loads(saved)
        return cls(**state | {"tasks": [Task(**task) for task in state["tasks"]]})


def mentions(message: Message, ids: list[str]) -> bool:
    """Whether the message pings one of these people or groups. A forwarded quote pings nobody."""
    raw = message.raw
    own = [
        raw.get("text"),
        raw.get("blocks"),
        [item for item in objects(raw.get("attachments")) if not is_forward(item)],
    ]
    anyone = "|".join(map(re.escape, ids))
    return bool(re.search(rf'<(?:@|!subteam\^)(?:{anyone})[|>]|"user(?:group)?_id": "(?:{anyone})"', json.dumps(own)))
