"""Uses search to find where something happened, and turns that into tasks."""

from collections import defaultdict

from agy_slack import budget
from agy_slack.errors import SlackRefusal, Unavailable
from agy_slack.models import Conversation, Message
from agy_slack.parse.times import Window
from agy_slack.workspace.search import LAST_PAGE, Hit, days_around, term_for
from agy_slack.workspace.unreads.activity import Activity
from agy_slack.workspace.unreads.plan import Lead, Plan, Task, Urgency
from agy_slack.workspace.unreads.relevance import pinged
from agy_slack.workspace.workspace import Workspace

_LEADS_AT_ONCE, _PAGES_A_LEAD = 6, 2
_LIKELIHOOD = {"dm": 0, "group": 1, "private": 2, "public": 3}


class Survey:
    def __init__(
        self, workspace: Workspace, plan: Plan, conversations: dict[str, Conversation], pinged_as: list[str]
    ) -> None:
        self._workspace, self._plan, self._conversations, self._pinged_as = workspace, plan, conversations, pinged_as
        self._after = days_around(Window(plan.since), workspace.zone)
        self._failure: Unavailable | None = None
        self._own_threads: set[tuple[str, int]] = set()
        self.hits: dict[str, dict[int, Message]] = defaultdict(dict)

    async def start(self) -> None:
        plan, me, after = self._plan, self._workspace.me.id, self._after
        pings = [] if plan.only == "dms" else [f"<@{me}>", *(f"<!subteam^{group}>" for group in self._pinged_as[1:])]
        plan.leads = [Lead(f"{after} with:<@{me}> is:thread", own=True), *(Lead(f"{after} {term}") for term in pings)]
        with budget.within(12):
            (activity, dms, written), _ = await budget.both(
                budget.together(
                    self._activity(), self._find(f"{after} to:me", 3), self._find(f"{after} from:<@{me}>", 1)
                ),
                self._follow(plan.leads[:_LEADS_AT_ONCE], patience=8),
            )
            # Finding a conversation once hides the rest of it, so its threads get a search of their own.
            others = (hit.conversation for hit in activity.hits if hit.conversation.id not in self._conversations)
            left_out = dict.fromkeys(f"-{term_for(item)}" for item in others if activity.can_exclude)
            plan.leads.append(Lead(" ".join([after, "is:thread", *left_out])))
            await self._follow(plan.leads[-1:], patience=4)
        self._take([*activity.hits, *dms.hits])
        self._take(written.hits, own=True)
        if activity.hits or not self.hits:
            plan.searched_to = activity.reached
        for found in (activity, dms):
            if found.failure:
                plan.note_gap(f"Search failed: {found.failure}")
        # Slack lists conversations in the order of their making, and the newest are the likeliest to be live.
        ranked = list(reversed(self._conversations.values()))
        ranked.sort(key=lambda item: (-max(self.hits.get(item.id, [0])), _LIKELIHOOD[item.kind]))
        plan.tasks = [Task(item.id, Urgency.UNLIKELY) for item in ranked]
        self._queue()

    async def resume(self) -> None:
        plan = self._plan
        before = [(lead, lead.page) for lead in plan.leads]
        with budget.within(12):
            await self._follow(plan.leads[:_LEADS_AT_ONCE], patience=0 if plan.tasks else 8)
        if self._failure and not plan.tasks and before == [(lead, lead.page) for lead in plan.leads]:
            raise self._failure
        self._queue()

    async def _find(self, query: str, calls: int) -> Activity:
        return await Activity(self._workspace.search, self._plan.since).find(query, calls)

    async def _activity(self) -> Activity:
        found = await self._find(self._after, 8)
        if not found.hits and not self._workspace.search.closed and not isinstance(found.failure, Unavailable):
            # Whether Slack takes a query of only a date is undocumented.
            again = await self._find(f"{self._after} -from:<@{self._workspace.me.id}>", 8)
            return again if again.hits or found.failure else found
        return found

    async def _follow(self, leads: list[Lead], *, patience: float) -> None:
        await budget.together(*(self._follow_one(lead, patience) for lead in leads))

    async def _follow_one(self, lead: Lead, patience: float) -> None:
        """A lead stays in the plan until its hits are older than the window, so that a cursor can go on with it."""
        plan = self._plan
        for turn in range(_PAGES_A_LEAD):
            try:
                with budget.within(patience=0 if turn else patience):
                    page = await self._workspace.search.page(lead.query, lead.page)
            except Unavailable as failure:
                self._failure = failure
                return
            except SlackRefusal as refusal:
                plan.note_gap(f"Search failed: {refusal}")
                break
            self._take(page.hits, own=lead.own)
            if lead.page >= page.pages or any(hit.message.at < plan.since for hit in page.hits):
                break
            if lead.page == LAST_PAGE:
                plan.note_gap("There were more thread replies or mentions than Slack's search will list.")
                break
            lead.page += 1
        else:
            return
        plan.leads.remove(lead)

    def _take(self, hits: list[Hit], *, own: bool = False) -> None:
        for hit in hits:
            if hit.conversation.id in self._conversations and hit.message.at >= self._plan.since:
                self.hits[hit.conversation.id].setdefault(hit.message.at, hit.message)
                if own:
                    self._own_threads.add((hit.conversation.id, hit.message.root))

    def _queue(self) -> None:
        plan, me = self._plan, self._workspace.me.id
        tasks = {task.channel: task for task in plan.tasks if not task.root}
        hits = [(channel, message) for channel, found in self.hits.items() for message in found.values()]
        for channel, message in sorted(hits, key=lambda hit: -hit[1].at):
            direct = self._conversations[channel].is_direct and plan.wants(Urgency.DM)
            calls = message.user != me and bool(pinged(message).intersection(self._pinged_as))
            if message.is_reply:
                mine = Urgency.THREAD if (channel, message.root) in self._own_threads else Urgency.UNLIKELY
                urgency = Urgency.DM if direct else Urgency.MENTION if calls else mine
                plan.queue_thread(channel, message.root, Urgency.UNLIKELY if message.user == me else urgency)
            if task := tasks.get(channel):
                task.has_hits = True
                if calls := calls and not message.is_reply:
                    task.mentions.append(message.at)
                urgency = Urgency.DM if direct else Urgency.MENTION if calls else Urgency.CHANNEL
                task.urgency = min(task.urgency, urgency if plan.wants(urgency) else Urgency.UNLIKELY)
