"""Uses search to find where something happened, and turns that into a plan."""

from collections import defaultdict
from dataclasses import dataclass, field

from agy_slack.errors import Problem, SlackRefusal, Unavailable
from agy_slack.models import Conversation, Message
from agy_slack.resolve.times import Window
from agy_slack.slack import budget
from agy_slack.workspace.search import Hit, Hits, days_around, term_for
from agy_slack.workspace.unreads.plan import Plan, Task, Urgency, mentions
from agy_slack.workspace.workspace import Workspace

_GROUPS_SEARCHED = 3
_LIKELIHOOD = {"dm": 0, "group": 1, "private": 2, "public": 3}


@dataclass
class _Found:
    hits: list[Hit] = field(default_factory=list)
    reached: int | None = None
    """Everything from here on was seen."""
    failure: Problem | None = None


class Survey:
    def __init__(self, workspace: Workspace, plan: Plan, pinged_as: list[str]) -> None:
        self._workspace, self._plan, self._pinged_as = workspace, plan, pinged_as
        self._after = days_around(Window(plan.since), workspace.zone)
        self.hits: dict[str, dict[int, Message]] = defaultdict(dict)

    async def run(self, conversations: dict[str, Conversation]) -> None:
        plan, me = self._plan, self._workspace.me.id
        mention_terms = [f"<@{me}>", *(f"<!subteam^{group}>" for group in self._pinged_as[1:])]
        if plan.only == "dms":
            mention_terms = []
        elif len(mention_terms) > _GROUPS_SEARCHED + 1:
            plan.gaps.append(f"Mentions were searched for only {_GROUPS_SEARCHED} of your user groups.")
        with budget.within(12):
            activity, dms, followed, written, *mentioned = await budget.together(
                self._activity(),
                self._conversations(f"{self._after} to:me", 3),
                self._pages(f"{self._after} with:<@{me}> is:thread", 2),
                self._pages(f"{self._after} from:<@{me}>", 1),
                *(self._pages(f"{self._after} {term}", 3) for term in mention_terms[: _GROUPS_SEARCHED + 1]),
            )
        searches = [activity, dms, followed, written, *mentioned]
        if activity.hits or not any(found.hits for found in searches):
            plan.searched_to = activity.reached
        plan.gaps += dict.fromkeys(f"Search failed: {found.failure}" for found in searches if found.failure)
        if any(found.reached not in (None, plan.since) for found in (followed, *mentioned)):
            plan.gaps.append("There were more mentions or thread replies than search could list; narrow it with since.")
        for hit in (hit for found in searches for hit in found.hits if hit.conversation.id in conversations):
            self.hits[hit.conversation.id].setdefault(hit.message.at, hit.message)
        own = (*followed.hits, *written.hits)
        self._queue(conversations, {(hit.conversation.id, hit.message.root) for hit in own})

    def _queue(self, conversations: dict[str, Conversation], own_threads: set[tuple[str, int]]) -> None:
        plan, me = self._plan, self._workspace.me.id
        for channel, hits in sorted(self.hits.items(), key=lambda pair: -max(pair[1])):
            direct = conversations[channel].is_direct and plan.wants(Urgency.DM)
            task = Task(channel, Urgency.DM if direct else Urgency.CHANNEL)
            for message in sorted(hits.values(), key=lambda message: -message.at):
                pinged = message.user != me and mentions(message, self._pinged_as)
                if message.is_reply:
                    urgency = Urgency.UNLIKELY
                    if message.user != me and (direct or pinged or (channel, message.root) in own_threads):
                        urgency = Urgency.DM if direct else Urgency.MENTION if pinged else Urgency.THREAD
                    plan.queue_thread(channel, message.root, urgency)
                elif pinged:
                    task.mentions.append(message.at)
                    task.urgency = min(task.urgency, Urgency.MENTION)
            task.urgency = task.urgency if plan.wants(task.urgency) else Urgency.UNLIKELY
            plan.tasks.append(task)
        # Slack lists conversations in the order of their making, and the newest are the likeliest to be live.
        quiet = [item for item in reversed(conversations.values()) if item.id not in self.hits]
        quiet.sort(key=lambda item: _LIKELIHOOD[item.kind])
        plan.tasks += [Task(item.id, Urgency.UNLIKELY) for item in quiet]

    async def _page(self, found: _Found, query: str, number: int) -> Hits:
        # A search's first page is worth a wait. Later ones take what allowance there is.
        with budget.within(patience=8 if found.reached is None else 0):
            page = await self._workspace.search.page(query, number)
        found.hits += [hit for hit in page.hits if hit.message.at >= self._plan.since]
        return page

    def _advance(self, found: _Found, page: Hits, number: int) -> bool:
        """Note how far back this page reached, and say whether that is far enough."""
        oldest = min((hit.message.at for hit in page.hits), default=found.reached)
        found.reached = self._plan.since if number >= page.pages else oldest and max(oldest, self._plan.since)
        return found.reached == self._plan.since

    async def _pages(self, query: str, limit: int) -> _Found:
        found = _Found()
        try:
            for number in range(1, limit + 1):
                if self._advance(found, await self._page(found, query, number), number):
                    break
        except (Unavailable, SlackRefusal) as failure:
            found.failure = failure if found.reached is None else None
        return found

    async def _activity(self) -> _Found:
        found = await self._conversations(self._after, 10)
        if not found.hits and not self._workspace.search.closed and not isinstance(found.failure, Unavailable):
            # Whether Slack takes a query of only a date is undocumented.
            again = await self._conversations(f"{self._after} -from:<@{self._workspace.me.id}>", 9)
            return again if again.hits or found.failure else found
        return found

    async def _conversations(self, base: str, calls: int) -> _Found:
        """Find every conversation with a hit. Leaving out those already seen gets past the busy ones in a few calls.

        Slack may refuse, ignore or misread `-in:`, so plain paging takes over at any sign of that.
        """
        found = await self._pages(base, 1)
        query, number, excluding, trusted = base, 1, True, False
        for _ in range(calls - 1):
            if found.reached in (None, self._plan.since):
                break
            seen = {hit.conversation.id: f"-{term_for(hit.conversation)}" for hit in found.hits}
            try:
                if excluding:
                    narrower = " ".join([base, *seen.values()])
                    page = await self._page(found, narrower, 1)
                    echoed = any(hit.conversation.id in seen for hit in page.hits)
                    excluding = trusted = not echoed and (trusted or bool(page.hits))
                    if excluding:
                        query, number = narrower, 1
                        self._advance(found, page, number)
                else:
                    number += 1
                    self._advance(found, await self._page(found, query, number), number)
            except SlackRefusal:
                if not excluding:
                    break
                excluding = False
            except Unavailable:
                break
        return found
