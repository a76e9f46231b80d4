"""Works through the pending checks, most urgent first, until a result is full or the allowance is spent."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Problem, SlackRefusal, Unavailable
from agy_slack.models import Conversation
from agy_slack.records.pages import Limits
from agy_slack.records.unreads import Urgency
from agy_slack.workspace.paging import least_size
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.unreads.checks import Findings, Inspector
from agy_slack.workspace.unreads.discovery import Discovery
from agy_slack.workspace.unreads.progress import Missed, PendingCheck, Progress

_SMALL_BATCH, _LARGE_BATCH = 6, 40
# Where search saw everything, a first call spot-checks the rest, unless there are so few that it can finish the job.
_SPOT_CHECKS, _FEW = 12, 30
# Each conversation gets this many messages in before any other gets more.
_FAIR_SHARE = 50
_FRESH_LIST_SECONDS, _RECENT_LIST_SECONDS = 5, 60


class Scanner:
    """One call's share of a scan."""

    def __init__(self, sources: Sources, progress: Progress, limits: Limits, *, is_first_call: bool) -> None:
        self._sources = sources
        self._progress = progress
        self._limits = limits
        self._is_first_call = is_first_call
        self._findings: dict[PendingCheck, Findings] = {}
        self._conversations: dict[str, Conversation] = {}

    async def run(self) -> None:
        progress = self._progress
        with budget.leaving_time_for_names(leave_reserve=True):
            await self._list_conversations()
            my_groups = await self._my_groups()
            discovery = Discovery(self._sources, progress, self._conversations, my_groups)
            await (discovery.start() if self._is_first_call else discovery.resume())
            progress.checks = [check for check in progress.checks if check.channel in self._conversations]
            await self._run_checks(Inspector(self._sources, progress, self._limits, my_groups, discovery.hits))

        failures = [findings.failure for findings in self._findings.values() if findings.failure]
        has_nothing_to_show = failures and not self._any_succeeded() and not self.missed()
        if has_nothing_to_show and (self._is_first_call or isinstance(failures[0], Unavailable)):
            raise failures[0]

    async def _list_conversations(self) -> None:
        sources, progress = self._sources, self._progress
        with budget.within(leave_reserve=False):
            mine = await sources.conversations.mine(
                _FRESH_LIST_SECONDS if self._is_first_call else _RECENT_LIST_SECONDS
            )
        live = [item for item in mine.values() if not item.archived]
        channels = [] if progress.only == "dms" else [item for item in live if not item.is_direct]
        # The rules may need a look-up for a DM, so those are judged when their turn comes.
        dms = [item for item in live if item.is_direct]
        self._conversations = {item.id: item for item in (*await sources.rules.readable(channels), *dms)}
        if self._is_first_call:
            progress.conversation_count = len(self._conversations)
            for why in sources.conversations.unlisted.values():
                progress.note_failure(f"Some conversations cannot be listed: {why}")

    async def _my_groups(self) -> list[str]:
        with suppress(*SLACK_FAILURES), budget.briefly():
            return [group.id for group in await self._sources.people.groups() if self._sources.me.id in group.members]
        if self._is_first_call and self._progress.only != "dms":
            self._progress.note_failure("Your user groups could not be listed, so their mentions were not looked for.")
        return []

    async def _run_checks(self, inspector: Inspector) -> None:
        batch_size = _SMALL_BATCH
        while budget.remaining() > 1 and (batch := self._next_batch(batch_size)):
            has_an_answer = self.missed() or (self._is_first_call and self._any_succeeded())
            is_worth_waiting = batch[0].is_likely or not has_an_answer
            with budget.within(patience=budget.remaining() if is_worth_waiting else 0):
                results = await budget.together(
                    *(inspector.run(each, self._conversations[each.channel]) for each in batch)
                )
            for check, findings in zip(batch, results, strict=True):
                # One that turned out to hold something, and was not waited for, gets a second turn.
                gets_second_turn = findings.failure and check.is_likely and not is_worth_waiting
                if not gets_second_turn:
                    self._findings[check] = findings
            is_mostly_empty = self._size(self.missed()) < self._limits.room / 4
            batch_size = _LARGE_BATCH if is_mostly_empty else _SMALL_BATCH

    def _size(self, found: Iterable[Missed]) -> int:
        return sum(least_size(missed.message, self._limits) for missed in found)

    def _any_succeeded(self) -> bool:
        return any(not findings.failure for findings in self._findings.values())

    def _next_batch(self, size: int) -> list[PendingCheck]:
        waiting = [check for check in self._progress.checks if check not in self._findings]
        if not waiting:
            return []
        waiting.sort(key=lambda check: check.urgency)
        as_urgent = (missed for missed in self.missed() if missed.urgency <= waiting[0].urgency)
        if self._size(as_urgent) > self._limits.room:
            return []
        if likely := [check for check in waiting if check.is_likely]:
            return likely[:size]
        # Each kind of check draws on another method's allowance, so each goes on until its own runs out.
        return [check for kind in ("thread", "dm", "channel") for check in self._next_unlikely(waiting, kind, size)]

    def _next_unlikely(self, waiting: list[PendingCheck], kind: str, size: int) -> list[PendingCheck]:
        queue = [check for check in waiting if self._kind(check) == kind]
        tried = [found for check, found in self._findings.items() if not check.is_likely and self._kind(check) == kind]
        if any(isinstance(findings.failure, Unavailable) for findings in tried):
            return []
        search_saw_everything = self._progress.searched_to == self._progress.since
        if self._is_first_call and search_saw_everything and len(queue) + len(tried) > _FEW:
            size = min(size, max(0, _SPOT_CHECKS - len(tried)))
        return queue[:size]

    def _kind(self, check: PendingCheck) -> str:
        if check.root:
            return "thread"
        return "dm" if self._conversations[check.channel].kind == "dm" else "channel"

    def failure(self) -> Problem | None:
        """What stopped a check that was expected to find something."""
        for check, findings in self._findings.items():
            if findings.failure and (check.is_likely or not self._is_first_call):
                return findings.failure
        return None

    def missed(self) -> list[Missed]:
        """In the order in which they earn a place in the result."""
        found = {missed.key: missed for findings in self._findings.values() for missed in findings.missed}
        counts: Counter[tuple[Urgency, str]] = Counter()
        group_order: dict[tuple[Urgency, str], int] = {}
        ranked = []
        for missed in sorted(found.values(), key=lambda missed: -missed.message.at):
            group = (missed.urgency, missed.conversation.id)
            round_number = counts[group] // _FAIR_SHARE
            counts[group] += 1
            ranked.append(((missed.urgency, round_number, group_order.setdefault(group, len(group_order))), missed))
        return [missed for _, missed in sorted(ranked, key=lambda entry: entry[0])]

    def mark_shown(self, shown: list[Missed]) -> None:
        """Whatever failed or did not fit stays pending."""
        progress = self._progress
        progress.shown_messages.update(missed.key for missed in shown)
        finished = set()
        for check, findings in self._findings.items():
            not_shown = [missed for missed in findings.missed if missed.key not in progress.shown_messages]
            if isinstance(findings.failure, SlackRefusal):
                progress.note_failure(str(findings.failure))
                finished.add(check)
            elif findings.failure or not_shown or findings.resume_at is not None:
                self._requeue(check, findings, not_shown)
            else:
                finished.add(check)
            if not check.root and not findings.failure:
                progress.checked_conversations.add(check.channel)
        progress.checks = [check for check in progress.checks if check not in finished]

    def _requeue(self, check: PendingCheck, findings: Findings, not_shown: list[Missed]) -> None:
        if check.root:
            if findings.resume_at is not None and not not_shown:
                check.resume_at = findings.resume_at
        elif findings.resume_at is not None or not findings.failure:
            # History runs backwards, so it goes on from the newest message that is still to be shown.
            check.resume_at = max([findings.resume_at or 0, *(missed.message.at for missed in not_shown)])
        if not findings.failure:
            backlog = Urgency.DM if self._conversations[check.channel].is_direct else Urgency.CHANNEL
            check.urgency = min((missed.urgency for missed in not_shown), default=backlog)
