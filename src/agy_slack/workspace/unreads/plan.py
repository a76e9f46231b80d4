"""What is left to check, kept between pages. It holds IDs and timestamps, never text."""

import json
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Self

from agy_slack.models import Conversation, Message
from agy_slack.parse.cursors import bad_cursor
from agy_slack.store.cache import Cache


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
    has_hits: bool = False
    own_latest: int = 0
    """The user's newest message there, which answers the older pages of a DM too."""


@dataclass(eq=False)
class Lead:
    """A search that has more pages to give."""

    query: str
    own: bool = False
    """Whether its hits are in the user's own threads."""
    page: int = 1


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
    started: int
    use_markers: bool
    only: str | None
    total: int = 0
    searched_to: int | None = None
    """How far back search showed all activity. None when it failed, or was seen to miss some."""
    gaps: list[str] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    leads: list[Lead] = field(default_factory=list)
    threads: set[str] = field(default_factory=set)
    """Every thread that was ever queued."""
    checked: list[str] = field(default_factory=list)
    markers: dict[str, int | None] = field(default_factory=dict)
    shown: list[str] = field(default_factory=list)

    def wants(self, urgency: int) -> bool:
        wanted = {"dms": [Urgency.DM], "mentions": [Urgency.MENTION], "needs_reply": [Urgency.DM, Urgency.MENTION]}
        return self.only is None or urgency in wanted[self.only]

    def queue_thread(self, channel: str, root: int, urgency: Urgency) -> None:
        urgency = urgency if self.wants(urgency) else Urgency.UNLIKELY
        if f"{channel} {root}" not in self.threads:
            self.threads.add(f"{channel} {root}")
            self.tasks.append(Task(channel, urgency, root))
        elif urgency != Urgency.UNLIKELY:
            for task in self.tasks:
                if (task.channel, task.root) == (channel, root):
                    task.urgency = min(task.urgency, urgency)

    def note_gap(self, gap: str) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)

    @property
    def complete(self) -> bool:
        return not (self.tasks or self.leads or self.gaps) and self.searched_to is not None

    def save(self, cache: Cache) -> str:
        state = vars(self) | {"tasks": list(map(vars, self.tasks)), "leads": list(map(vars, self.leads))}
        return cache.keep_cursor(json.dumps(state | {"threads": list(self.threads)}))

    @classmethod
    def load(cls, cache: Cache, cursor: str) -> Self:
        if not (saved := cache.kept_cursor(cursor) or "").startswith("{"):
            raise bad_cursor()
        state = json.loads(saved)
        state["tasks"] = [Task(**task) for task in state["tasks"]]
        state["leads"] = [Lead(**lead) for lead in state["leads"]]
        return cls(**state | {"threads": set(state["threads"])})
