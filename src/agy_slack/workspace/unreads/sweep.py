"""Works through a plan, most urgent first, until a result is full or the allowance is spent."""

from collections import Counter
from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Problem, SlackRefusal, Unavailable
from agy_slack.markup.fence import ROOM
from agy_slack.markup.messages import least_size
from agy_slack.models import Conversation
from agy_slack.workspace.unreads.checks import Checker, Outcome
from agy_slack.workspace.unreads.plan import Item, Plan, Task, Urgency
from agy_slack.workspace.unreads.survey import Survey
from agy_slack.workspace.workspace import Workspace

_FIRST_WAVE, _LARGEST_WAVE = 6, 40
# Where search saw everything, a first call spot-checks the rest, unless that few more would finish the job.
_SPOT_CHECKS, _FEW = 12, 30
# Each conversation gets this many messages in before any other gets more.
_FAIR_SHARE = 50


class Sweep:
    def __init__(self, workspace: Workspace, plan: Plan, *, first: bool) -> None:
        self._workspace, self.plan, self._first = workspace, plan, first
        self._outcomes: dict[Task, Outcome] = {}
        self._conversations: dict[str, Conversation] = {}

    async def run(self) -> None:
        with budget.within(budget.remaining() - 2, frugal=True):
            await self._list_conversations()
            pinged_as = await self._pinged_as()
            survey = Survey(self._workspace, self.plan, self._conversations, pinged_as)
            await (survey.start() if self._first else survey.resume())
            self.plan.tasks = [task for task in self.plan.tasks if task.channel in self._conversations]
            await self._work(Checker(self._workspace, self.plan, pinged_as, survey.hits))
        failures = [outcome.failure for outcome in self._outcomes.values() if outcome.failure]
        if (
            failures
            and not self._any_checked
            and not self.items()
            and (self._first or isinstance(failures[0], Unavailable))
        ):
            raise failures[0]

    async def _list_conversations(self) -> None:
        workspace, plan = self._workspace, self.plan
        with budget.within(frugal=False):
            mine = (await workspace.conversations.mine(5 if self._first else 60)).values()
        live = [item for item in mine if not item.archived and (item.is_direct or plan.only != "dms")]
        # The rules may need a look-up for a DM, so those are judged when their turn comes.
        channels = await workspace.rules.readable(item for item in live if not item.is_direct)
        self._conversations = {item.id: item for item in (*channels, *(item for item in live if item.is_direct))}
        if self._first:
            plan.total = len(self._conversations)
            plan.gaps += [
                f"Some conversations cannot be listed: {why}" for why in workspace.conversations.unlisted.values()
            ]

    async def _pinged_as(self) -> list[str]:
        me = self._workspace.me.id
        with suppress(*SLACK_FAILURES), budget.within(5, patience=1):
            return [me, *(group.id for group in await self._workspace.people.groups() if me in group.members)]
        if self._first and self.plan.only != "dms":
            self.plan.note_gap("Your user groups could not be listed, so their mentions were not looked for.")
        return [me]

    async def _work(self, checker: Checker) -> None:
        size = _FIRST_WAVE
        while budget.remaining() > 1 and (wave := self._next_wave(size)):
            unlikely = wave[0].urgency == Urgency.UNLIKELY
            patient = not unlikely or not (self.items() or (self._first and self._any_checked))
            with budget.within(patience=budget.remaining() if patient else 0):
                checks = (checker.check(task, self._conversations[task.channel]) for task in wave)
                outcomes = dict(zip(wave, await budget.together(*checks), strict=True))
            if unlikely and not patient:  # One that turned out to hold something gets a second, patient turn.
                outcomes = {t: o for t, o in outcomes.items() if not o.failure or t.urgency == Urgency.UNLIKELY}
            self._outcomes |= outcomes
            used = sum(least_size(item.message) for item in self.items())
            size = _LARGEST_WAVE if used < ROOM / 4 else _FIRST_WAVE

    @property
    def _any_checked(self) -> bool:
        return any(not outcome.failure for outcome in self._outcomes.values())

    def _next_wave(self, size: int) -> list[Task]:
        waiting = sorted((t for t in self.plan.tasks if t not in self._outcomes), key=lambda task: task.urgency)
        if not waiting or sum(least_size(i.message) for i in self.items() if i.urgency <= waiting[0].urgency) > ROOM:
            return []
        if likely := [task for task in waiting if task.urgency != Urgency.UNLIKELY]:
            return likely[:size]
        wave = []
        # Each kind of check draws on another method's allowance, so each goes on until its own runs out.
        for kind in ("thread", "dm", "channel"):
            queue = [task for task in waiting if self._kind(task) == kind]
            tried = [o for t, o in self._outcomes.items() if t.urgency == Urgency.UNLIKELY and self._kind(t) == kind]
            if any(isinstance(outcome.failure, Unavailable) for outcome in tried):
                continue
            spot_check = self._first and self.plan.searched_to == self.plan.since and len(queue) + len(tried) > _FEW
            wave += queue[: max(0, min(size, _SPOT_CHECKS - len(tried))) if spot_check else size]
        return wave

    def _kind(self, task: Task) -> str:
        return "thread" if task.root else "dm" if self._conversations[task.channel].kind == "dm" else "channel"

    @property
    def failure(self) -> Problem | None:
        """What stopped a check that was expected to find something."""
        failures = (o.failure for t, o in self._outcomes.items() if t.urgency != Urgency.UNLIKELY or not self._first)
        return next(filter(None, failures), None)

    def items(self) -> list[Item]:
        """In the order in which they earn a place in the result."""
        found = {item.key: item for outcome in self._outcomes.values() for item in outcome.items}
        newest_first = sorted(found.values(), key=lambda item: -item.message.at)
        taken: Counter[tuple[int, str]] = Counter()
        rank: dict[tuple[int, str], int] = {}

        def priority(item: Item) -> tuple[int, int, int]:
            group = (item.urgency, item.conversation.id)
            taken[group] += 1
            return item.urgency, (taken[group] - 1) // _FAIR_SHARE, rank.setdefault(group, len(rank))

        return sorted(newest_first, key=priority)

    def settle(self, shown: list[Item]) -> None:
        """Take what was shown out of the plan. Whatever failed or did not fit stays in it."""
        plan, keys = self.plan, {item.key for item in shown}
        plan.shown += keys
        finished = set()
        for task, outcome in self._outcomes.items():
            left = [item for item in outcome.items if item.key not in keys]
            if isinstance(outcome.failure, SlackRefusal):
                plan.note_gap(str(outcome.failure))
                finished.add(task)
            elif outcome.failure or left or outcome.resume is not None:
                self._requeue(task, outcome, left)
            else:
                finished.add(task)
            if not task.root and not outcome.failure and task.channel not in plan.checked:
                plan.checked.append(task.channel)
        plan.tasks = [task for task in plan.tasks if task not in finished]

    def _requeue(self, task: Task, outcome: Outcome, left: list[Item]) -> None:
        if task.root:
            if outcome.resume is not None and not left:
                task.resume = outcome.resume
        elif outcome.resume is not None or not outcome.failure:
            # History runs backwards, so it goes on from the newest message that is still owed.
            task.resume = max([outcome.resume or 0, *(item.message.at for item in left)])
        if not outcome.failure:
            backlog = Urgency.DM if self._conversations[task.channel].is_direct else Urgency.CHANNEL
            task.urgency = min((item.urgency for item in left), default=backlog)
