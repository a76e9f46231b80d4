"""Works through the pending checks, most urgent first, until the answer is whole or the allowance is spent."""

from collections.abc import Iterable
from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Problem, SlackRefusal, Unavailable
from agy_slack.models import Conversation
from agy_slack.records.pages import Limits
from agy_slack.records.unreads import Urgency
from agy_slack.store.state import LastCalls
from agy_slack.workspace.recent import Rereads
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.threads import least_size
from agy_slack.workspace.unreads.blind_spots import blind_spots
from agy_slack.workspace.unreads.discovery import Discovery
from agy_slack.workspace.unreads.in_conversation import ConversationInspection
from agy_slack.workspace.unreads.in_thread import ThreadInspection
from agy_slack.workspace.unreads.inspection import Findings, Scan
from agy_slack.workspace.unreads.progress import Missed, PendingCheck, Progress
from agy_slack.workspace.unreads.sightings import Sightings

_SMALL_BATCH, _LARGE_BATCH = 6, 40
# Where search saw everything, a first call spot-checks the rest, unless there are so few that it can finish the job.
_SPOT_CHECKS, _FEW = 12, 30
_MOST_APPS = 20
_FRESH_LIST_SECONDS, _RECENT_LIST_SECONDS = 5, 60


class Scanner:
    """One call's share of a scan."""

    def __init__(
        self, sources: Sources, progress: Progress, last_calls: LastCalls | None, limits: Limits, *, is_first_call: bool
    ) -> None:
        self._sources = sources
        self._progress = progress
        self._last_calls = last_calls
        self._limits = limits
        self._is_first_call = is_first_call
        self.counts_everything = is_first_call and not limits.wants_all and not progress.question.channel
        """Otherwise it stops once it has a result's worth."""
        self.reads = Rereads(
            sources.api, sources.recent, refreshes=is_first_call, insists=bool(progress.question.channel)
        )
        self._assumptions = sources.assumptions()
        self.blind_spots = blind_spots(progress.question, self._assumptions)
        self.lacks_groups_for_now = False
        self.findings: dict[PendingCheck, Findings] = {}
        self.conversations: dict[str, Conversation] = {}

    async def run(self) -> None:
        sources, progress = self._sources, self._progress
        with budget.leaving_time_for_names():
            mine, my_groups = await budget.both(self._list_conversations(), self._my_groups())
            sightings = Sightings(progress, sources.me.id, my_groups)
            discovery = Discovery(sources, progress, sightings, my_groups, self._assumptions)
            if self._is_first_call:
                _, apps = await budget.both(discovery.start(list(self.conversations.values())), self._apps())
                self._queue_conversations(sightings.likeliest_first(self.conversations.values()), apps)
            else:
                await discovery.resume()
            await self._add_unlisted(sightings.conversations_of_mine(), mine)
            sightings.queue_checks(self.conversations)
            self.reads.matter_most = {item.id for item in self.conversations.values() if item.is_direct}
            progress.checks = [check for check in progress.checks if check.channel in self.conversations]
            scan = Scan(
                sources,
                self.reads,
                progress,
                sightings,
                self._last_calls,
                self._limits,
                self.counts_everything,
                self._assumptions,
            )
            await self._run_checks(scan)

        failures = [findings.failure for findings in self.findings.values() if findings.failure]
        has_nothing_to_show = failures and not self._any_succeeded() and not self.missed()
        if has_nothing_to_show and (self._is_first_call or isinstance(failures[0], Unavailable)):
            raise failures[0]

    async def _list_conversations(self) -> dict[str, Conversation]:
        """Returns all that Slack lists, wanted or not. An archived one is looked into only if search leads there."""
        sources, progress = self._sources, self._progress
        mine = await sources.conversations.mine(_FRESH_LIST_SECONDS if self._is_first_call else _RECENT_LIST_SECONDS)
        still_open = (item for item in mine.values() if not item.archived)
        wanted = list(filter(self._is_wanted, [*progress.unlisted.values(), *still_open]))
        channels = await sources.rules.readable(item for item in wanted if not item.is_direct)
        # The rules may need a look-up for a DM, so those are judged when their turn comes.
        self.conversations = {item.id: item for item in (*channels, *(item for item in wanted if item.is_direct))}
        if self._is_first_call:
            for why in sources.conversations.unlisted.values():
                progress.note_failure(f"Some conversations cannot be listed: {why}")
        return mine

    def _is_wanted(self, conversation: Conversation) -> bool:
        question = self._progress.question
        if question.only == "dms" and not conversation.is_direct:
            return False
        return question.channel in (None, conversation.id)

    async def _my_groups(self) -> list[str]:
        try:
            with budget.briefly():
                groups = await self._sources.people.groups()
            return [group.id for group in groups if self._sources.me.id in group.members]
        except SLACK_FAILURES as failure:
            self.lacks_groups_for_now = isinstance(failure, Unavailable)
        if self._is_first_call and self._progress.question.wants(Urgency.MENTION):
            self._progress.note_failure("Your user groups could not be listed, so their mentions were not looked for.")
        return []

    async def _apps(self) -> set[str]:
        """Those that the user has a DM with, as far as the directory has loaded. Search may hide their messages."""
        loader = self._sources.people.loader
        partners = {item.partner for item in self.conversations.values() if item.partner}
        if partners:
            await loader.settle(lambda: loader.complete, seconds=1)
        return {"USLACKBOT", *(person.id for person in self._sources.cache.people(partners) if person.bot)}

    def _queue_conversations(self, conversations: list[Conversation], apps: set[str]) -> None:
        progress = self._progress
        with_apps = [item.id for item in conversations if item.partner in apps][:_MOST_APPS]
        for conversation in conversations:
            urgency = Urgency.UNLIKELY
            if progress.question.channel:
                urgency = Urgency.CHANNEL
            elif conversation.id in with_apps:
                urgency = progress.if_wanted(Urgency.DM)
            elif conversation.is_general and progress.question.searches_for_everyone:
                urgency = Urgency.EVERYONE  # Only here does @everyone work, and a look is surer than a search.
            if conversation.member is not False or progress.question.channel:
                progress.checks.append(PendingCheck(conversation.id, urgency))
                progress.conversation_count += 1

    async def _add_unlisted(self, sighted: list[Conversation], mine: dict[str, Conversation]) -> None:
        new = (mine.get(item.id, item) for item in sighted if item.id not in self._progress.unlisted)
        wanted = [item for item in new if self._is_wanted(item) and (item.archived or item.id not in mine)]
        with suppress(*SLACK_FAILURES):
            found = await self._sources.rules.readable(wanted)
            self._progress.unlisted |= {item.id: item for item in found}
            self.conversations |= self._progress.unlisted
            self._queue_conversations(found, apps=set())
            return
        self._progress.note_failure("Search found conversations that could not be held against the channel rules.")

    async def _run_checks(self, scan: Scan) -> None:
        async def inspect(check: PendingCheck) -> Findings:
            kind = ThreadInspection if check.root else ConversationInspection
            return await kind(scan, check, self.conversations[check.channel]).run()

        batch_size = _LARGE_BATCH if self.counts_everything else _SMALL_BATCH
        while budget.remaining() > 1 and (batch := self._next_batch(batch_size)):
            is_likely = batch[0].is_likely
            has_an_answer = self.missed() or (self._is_first_call and self._any_succeeded())
            patience = budget.remaining() if is_likely or not has_an_answer else 0
            with budget.within(patience=patience, need=budget.Need.ESSENTIAL if is_likely else budget.Need.OPTIONAL):
                results = await budget.together(*map(inspect, batch))
            for check, findings in zip(batch, results, strict=True):
                turned_out_likely = check.is_likely and not is_likely
                gets_second_turn = findings.is_put_off or (findings.failure and turned_out_likely)
                if not gets_second_turn:
                    self.findings[check] = findings
            is_mostly_empty = self._size(self.missed()) < self._limits.room / 4
            batch_size = _LARGE_BATCH if is_mostly_empty or self.counts_everything else _SMALL_BATCH

    def _size(self, found: Iterable[Missed]) -> int:
        return sum(least_size(missed.message, self._limits) for missed in found)

    def _any_succeeded(self) -> bool:
        has_read_a_marker = self._is_first_call and bool(self._progress.read_markers)
        return has_read_a_marker or any(not findings.failure for findings in self.findings.values())

    def _next_batch(self, size: int) -> list[PendingCheck]:
        waiting = [check for check in self._progress.checks if check not in self.findings]
        if not waiting:
            return []
        waiting.sort(key=lambda check: (check.urgency, not check.is_favoured))
        as_urgent = (missed for missed in self.missed() if missed.urgency <= waiting[0].urgency)
        if not self.counts_everything and self._size(as_urgent) > self._limits.room:
            return []
        if likely := [check for check in waiting if check.is_likely]:
            return likely[:size]
        # Each kind of check draws on another method's allowance, so each goes on until its own runs out.
        return [check for kind in ("thread", "dm", "channel") for check in self._next_unlikely(waiting, kind, size)]

    def _next_unlikely(self, waiting: list[PendingCheck], kind: str, size: int) -> list[PendingCheck]:
        queue = [check for check in waiting if self._kind(check) == kind]
        tried = {check: found for check, found in self.findings.items() if not check.is_likely}
        tried = {check: found for check, found in tried.items() if self._kind(check) == kind}
        if any(isinstance(findings.failure, Unavailable) for findings in tried.values()):
            return []
        search_saw_everything = self._progress.searched_to == self._progress.question.since and not self.blind_spots
        if self._is_first_call and search_saw_everything and len(queue) + len(tried) > _FEW:
            favoured = sum(check.is_favoured for check in queue)
            spot_checks_left = _SPOT_CHECKS - sum(not check.is_favoured for check in tried)
            size = min(size, favoured + max(0, spot_checks_left))
        return queue[:size]

    def _kind(self, check: PendingCheck) -> str:
        if check.root:
            return "thread"
        needs_only_info = self.conversations[check.channel].kind == "dm" and not check.is_favoured
        return "dm" if needs_only_info else "channel"

    def failure(self) -> Problem | None:
        """What stopped a check that was expected to find something."""
        for check, findings in self.findings.items():
            if findings.failure and (check.is_likely or not self._is_first_call):
                return findings.failure
        return None

    def missed(self) -> list[Missed]:
        return list({missed.key: missed for found in self.findings.values() for missed in found.missed}.values())

    def mark_shown(self, shown: list[Missed]) -> list[PendingCheck]:
        """Returns the checks that are finished. Whatever failed or did not fit stays pending."""
        progress = self._progress
        progress.shown_messages.update(missed.key for missed in shown)
        finished, given_up = set(), set()
        for check, findings in self.findings.items():
            not_shown = [missed for missed in findings.missed if missed.key not in progress.shown_messages]
            if isinstance(findings.failure, SlackRefusal):
                progress.note_failure(str(findings.failure))
                given_up.add(check)
            elif findings.failure or not_shown or findings.resume_at is not None:
                self._requeue(check, findings, not_shown)
            else:
                finished.add(check)
            if not check.root and not findings.failure:
                progress.checked_conversations.add(check.channel)
        progress.checks = [check for check in progress.checks if check not in finished and check not in given_up]
        return list(finished)

    def _requeue(self, check: PendingCheck, findings: Findings, not_shown: list[Missed]) -> None:
        if check.root:
            if findings.resume_at is not None and not not_shown:
                check.resume_at = findings.resume_at
        elif findings.resume_at is not None or not findings.failure:
            # History runs backwards, so it goes on from the newest message that is still to be shown.
            check.resume_at = max([findings.resume_at or 0, *(missed.message.at for missed in not_shown)])
        if not findings.failure:
            backlog = Urgency.DM if self.conversations[check.channel].is_direct else Urgency.CHANNEL
            check.urgency = min((missed.urgency for missed in not_shown), default=backlog)
