"""Looks at one conversation or thread, and decides which of its messages the user has missed."""

from contextlib import suppress
from dataclasses import dataclass, field

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, NotFound, Problem
from agy_slack.markup.fence import ROOM
from agy_slack.markup.messages import least_size
from agy_slack.models import Conversation, Message, micros
from agy_slack.parse.times import Window
from agy_slack.slack.pacing import Throttled
from agy_slack.workspace.messages import END_OF_TIME, History, Stretch, fetch_replies, find_message
from agy_slack.workspace.search import LONGEST_LAG, days_around, term_for
from agy_slack.workspace.unreads.plan import Item, Plan, Task, Urgency
from agy_slack.workspace.unreads.relevance import answered, pinged
from agy_slack.workspace.workspace import Workspace

_HISTORY_PAGES = 8


@dataclass
class Outcome:
    items: list[Item] = field(default_factory=list)
    resume: int | None = None
    """Where history goes on, when the backlog is longer than what was fetched."""
    failure: Problem | None = None


class Checker:
    def __init__(
        self, workspace: Workspace, plan: Plan, pinged_as: list[str], hits: dict[str, dict[int, Message]]
    ) -> None:
        self._workspace, self._plan, self._pinged_as, self._hits = workspace, plan, pinged_as, hits
        self._me = workspace.me.id
        self._shown = set(plan.shown)

    async def check(self, task: Task, conversation: Conversation) -> Outcome:
        outcome = Outcome()
        try:
            if await self._workspace.rules.allows(conversation):
                await (self._thread if task.root else self._conversation)(task, conversation, outcome)
        except SLACK_FAILURES as failure:
            outcome.failure = failure
            with suppress(*SLACK_FAILURES):
                outcome.items += await self._from_search(task, conversation, outcome)
        outcome.items = [item for item in outcome.items if item.key not in self._shown]
        return outcome

    def _is_news(self, message: Message) -> bool:
        hidden = message.is_notice or message.raw.get("subtype") == "tombstone"
        return message.at >= self._plan.since and message.user != self._me and not hidden

    def _urgency(self, conversation: Conversation, message: Message, otherwise: Urgency) -> Urgency:
        if conversation.is_direct and self._plan.wants(Urgency.DM):
            return Urgency.DM
        return Urgency.MENTION if pinged(message).intersection(self._pinged_as) else otherwise

    def _wanted(
        self, task: Task, conversation: Conversation, messages: list[Message], otherwise: Urgency
    ) -> list[tuple[Urgency, Message]]:
        done: set[Message] = set()
        if self._plan.only == "needs_reply":
            done = answered(messages, self._me, direct=conversation.is_direct, own_latest=task.own_latest)
        ranked = (
            (self._urgency(conversation, m, otherwise), m) for m in messages if self._is_news(m) and m not in done
        )
        return [(urgency, message) for urgency, message in ranked if self._plan.wants(urgency)]

    async def _marker(self, conversation: Conversation) -> int | None:
        """How far the user has read. None when Slack does not say."""
        if not self._plan.use_markers:
            return 0
        if conversation.id not in self._plan.markers:
            current = await self._workspace.conversations.fetch(conversation.id)
            self._plan.markers[conversation.id] = current.last_read if current else None
        return self._plan.markers[conversation.id]

    async def _unread(
        self, task: Task, conversation: Conversation, messages: list[Message], *, searched: bool
    ) -> list[Item]:
        wanted = self._wanted(task, conversation, messages, Urgency.CHANNEL)
        marker = await self._marker(conversation) if wanted else 0
        return [
            Item(urgency, conversation, message, state_known=marker is not None, from_search=searched)
            for urgency, message in wanted
            if message.at > (marker or 0)
        ]

    async def _dm_is_quiet(self, task: Task, conversation: Conversation) -> bool:
        """A DM's info names its newest message, which spares a history call."""
        plan = self._plan
        if conversation.kind != "dm" or task.has_hits or conversation.id in plan.markers:
            return False
        if not (current := await self._workspace.conversations.fetch(conversation.id)):
            return True
        plan.markers[conversation.id] = current.last_read
        return current.latest is not None and current.latest < plan.since

    async def _conversation(self, task: Task, conversation: Conversation, outcome: Outcome) -> None:
        if await self._dm_is_quiet(task, conversation):
            return
        history = History(self._workspace.api, conversation.id, task.resume or END_OF_TIME)
        messages: list[Message] = []
        for _ in range(_HISTORY_PAGES):
            batch = await history.more()
            messages += batch
            self._learn_from(task, conversation, batch)
            if task.urgency == Urgency.UNLIKELY and (
                wanted := self._wanted(task, conversation, batch, Urgency.CHANNEL)
            ):
                task.urgency = min(urgency for urgency, _ in wanted)  # Now worth waiting for its read marker.
            outcome.items = await self._unread(task, conversation, messages, searched=False)
            marker = self._plan.markers.get(conversation.id) if self._plan.use_markers else 0
            done = history.exhausted or history.latest < max(self._plan.since, (marker or 0) + 1)
            outcome.resume = None if done else history.latest
            if done or sum(least_size(item.message) for item in outcome.items) > ROOM:
                break
        walked = {message.at for message in messages}
        for at in task.mentions:
            if history.latest < at <= (task.resume or END_OF_TIME) and at not in walked:
                await self._queue_if_reply(conversation, at)
        if outcome.resume is not None:
            behind = [await self._mention(conversation, at) for at in task.mentions if at <= outcome.resume]
            outcome.items += await self._unread(task, conversation, list(filter(None, behind)), searched=True)

    async def _mention(self, conversation: Conversation, at: int) -> Message | None:
        if f"{conversation.id} {at}" in self._shown or at <= (await self._marker(conversation) or 0):
            return None
        # A hit has no reactions or replies, so it cannot show whether the user has answered.
        hit = self._hits.get(conversation.id, {}).get(at) if self._plan.only != "needs_reply" else None
        with suppress(NotFound):
            return hit or await find_message(self._workspace.api, conversation.id, at)
        return None

    async def _queue_if_reply(self, conversation: Conversation, at: int) -> None:
        """A hit that history lacks was deleted, or is a reply whose link did not say so."""
        with suppress(NotFound):
            reply = await find_message(self._workspace.api, conversation.id, at)
            self._plan.queue_thread(conversation.id, reply.root, self._urgency(conversation, reply, Urgency.UNLIKELY))

    def _learn_from(self, task: Task, conversation: Conversation, messages: list[Message]) -> None:
        plan = self._plan
        task.own_latest = max([task.own_latest, *(message.at for message in messages if message.user == self._me)])
        indexed = Window(plan.searched_to, plan.started - LONGEST_LAG)
        if not task.has_hits and any(self._is_news(message) and indexed.holds(message.at) for message in messages):
            plan.searched_to = None  # Search should have seen this, so its silence about the others shows nothing.
        for parent in messages:
            read_to = micros(parent.raw.get("last_read")) if self._plan.use_markers else 0
            repliers = parent.raw.get("reply_users") or []
            if not parent.replied_since(max(self._plan.since, read_to + 1)) or repliers == [self._me]:
                continue
            involved = self._me in (parent.user, *repliers) or parent.raw.get("subscribed")
            urgency = Urgency.THREAD if involved or self._me in pinged(parent) else Urgency.UNLIKELY
            self._plan.queue_thread(conversation.id, parent.at, Urgency.DM if conversation.is_direct else urgency)

    async def _thread(self, task: Task, conversation: Conversation, outcome: Outcome) -> None:
        found = await fetch_replies(self._workspace.api, conversation.id, Stretch(task.root, task.resume or 0))
        parent = found.parent
        thread = [*([parent] if parent else []), *found.messages]
        joined_at = (m.at for m in thread if m.user == self._me or self._me in pinged(m))
        following = (task.resume and task.urgency <= Urgency.THREAD) or (parent and parent.raw.get("subscribed"))
        joined = 0 if following else min(joined_at, default=END_OF_TIME)
        given = micros(parent.raw.get("last_read")) if parent else 0
        # Without a marker, the user has at least read up to their own last reply or reaction.
        marker = given or max((m.at for m in found.messages if m.user == self._me or m.reacted_by(self._me)), default=0)
        replies = [message for message in found.messages if not message.is_broadcast or message.user == self._me]
        outcome.items = [
            Item(urgency, conversation, message, parent, state_known=bool(given) or not self._plan.use_markers)
            for urgency, message in self._wanted(task, conversation, replies, Urgency.THREAD)
            if message.at > marker or not self._plan.use_markers
            if urgency != Urgency.THREAD or message.at > joined
        ]
        if found.failure and found.missing:
            outcome.resume = found.missing.first if found.messages else None
            if joined != END_OF_TIME:
                task.urgency = min(task.urgency, Urgency.THREAD)
            raise found.failure

    async def _search_in(self, conversation: Conversation) -> None:
        """Under the cap, search allows twenty calls for each one of history."""
        window = Window(max(self._plan.since, await self._marker(conversation) or 0))
        query = f"{term_for(conversation)} {days_around(window, self._workspace.zone)}"
        with suppress(*SLACK_FAILURES), budget.within(patience=0):
            found = (await self._workspace.search.page(query)).hits
            hits = {hit.message.at: hit.message for hit in found if hit.conversation.id == conversation.id}
            self._hits.setdefault(conversation.id, {}).update(hits)

    async def _from_search(self, task: Task, conversation: Conversation, outcome: Outcome) -> list[Item]:
        """When history cannot be had, search's own copy of a message is better than silence."""
        if task.urgency == Urgency.UNLIKELY or not await self._workspace.rules.allows(conversation):
            return []
        capped = isinstance(outcome.failure, Throttled) and outcome.failure.seconds > budget.CALL_SECONDS
        listed = conversation.kind == "dm" and conversation.id in self._hits  # By the search for `to:me`.
        if capped and not task.root and not listed:
            await self._search_in(conversation)
        have = {item.message.at for item in outcome.items}
        hits = [hit for hit in self._hits.get(conversation.id, {}).values() if hit.at not in have]
        if not task.root:
            return await self._unread(task, conversation, [hit for hit in hits if not hit.is_reply], searched=True)
        replies = [hit for hit in hits if hit.is_reply and hit.root == task.root]
        own_last = max((hit.at for hit in replies if hit.user == self._me and self._plan.use_markers), default=0)
        return [
            Item(urgency, conversation, message, state_known=not self._plan.use_markers, from_search=True)
            for urgency, message in self._wanted(task, conversation, replies, Urgency.THREAD)
            if message.at > own_last
        ]
