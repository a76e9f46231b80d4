"""What looking at a conversation and looking at a thread have in common."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from agy_slack.errors import SLACK_FAILURES, Problem
from agy_slack.models import Conversation, Message, micros
from agy_slack.records.pages import Limits
from agy_slack.records.probe import Assumption
from agy_slack.records.unreads import Urgency
from agy_slack.store.state import LastCalls
from agy_slack.workspace.assumptions import Assumptions
from agy_slack.workspace.recent import Rereads
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.unreads.judging import answered, asks_something, is_bare_courtesy, is_said_by, ping_urgency
from agy_slack.workspace.unreads.progress import Missed, PendingCheck, Progress
from agy_slack.workspace.unreads.sightings import Sightings


@dataclass
class Findings:
    missed: list[Missed] = field(default_factory=list)
    resume_at: int | None = None
    """Where to go on, when the backlog is longer than what was fetched."""
    failure: Problem | None = None
    is_put_off: bool = False
    """It looks read, so its messages can wait for spare allowance."""


class Scan(NamedTuple):
    """What every check in one call shares."""

    sources: Sources
    reads: Rereads
    progress: Progress
    sightings: Sightings
    last_calls: LastCalls | None
    limits: Limits
    counts_everything: bool
    assumptions: Assumptions


class Inspection(ABC):
    def __init__(self, scan: Scan, check: PendingCheck, conversation: Conversation) -> None:
        self._findings = Findings()
        self._scan = scan
        self._sources = scan.sources
        self._progress = scan.progress
        self._question = scan.progress.question
        self._check = check
        self._conversation = conversation
        self._me = scan.sources.me.id

    @abstractmethod
    async def _read_history(self) -> None: ...

    @abstractmethod
    async def _from_search(self) -> list[Missed]: ...

    async def run(self) -> Findings:
        findings, rules = self._findings, self._sources.rules
        try:
            if await rules.allows(self._conversation):
                await self._read_history()
        except SLACK_FAILURES as failure:
            findings.failure = failure
            # When history cannot be had, search's own copy of a message is better than silence.
            with suppress(*SLACK_FAILURES):
                if self._check.is_likely and await rules.allows(self._conversation):
                    findings.missed += await self._from_search()
        findings.missed = [missed for missed in findings.missed if not self._was_shown(missed)]
        return findings

    def _was_shown(self, missed: Missed) -> bool:
        last_calls = self._scan.last_calls
        if last_calls and (missed.conversation.id, missed.message.at) in last_calls.shown:
            return True
        return missed.key in self._progress.shown_messages

    def _own_mark(self, root: int) -> int | None:
        """How far earlier `since=last` calls have shown a thread or, for no root, the conversation."""
        last_calls = self._scan.last_calls
        return last_calls.marks.get((self._conversation.id, root)) if last_calls else None

    def _thread_marker(self, parent: Message) -> int:
        """Slack's own. Zero where it gives none that can be trusted."""
        return micros(parent.raw.get("last_read")) if self._scan.assumptions.hold(Assumption.THREAD_MARKERS) else 0

    def _capped_marker(self, read_to: int) -> int:
        """From the first `since=last` call on, reading in Slack no longer counts."""
        last_calls = self._scan.last_calls
        return min(read_to, max(last_calls.began, self._question.since)) if last_calls else read_to

    def _is_from_others(self, message: Message) -> bool:
        return message.user != self._me and not message.is_notice and not message.is_tombstone

    def _is_from_bot(self, message: Message) -> bool:
        """A person's post through an app has a bot ID too, so only their account can say."""
        if not message.user or message.user == "USLACKBOT":
            return True
        return "bot_id" in message.raw and any(each.bot for each in self._sources.cache.people([message.user]))

    def _urgency(self, message: Message, otherwise: Urgency) -> Urgency:
        if self._conversation.is_direct and self._question.wants(Urgency.DM):
            return Urgency.DM
        return ping_urgency(message, self._scan.sightings.me_and_my_groups) or otherwise

    def _wanted(self, messages: list[Message], otherwise: Urgency) -> list[Missed]:
        """Those of the kinds that the call asks for, however old, and read or not."""
        from_others = filter(self._is_from_others, messages)
        found = (Missed(self._urgency(message, otherwise), self._conversation, message) for message in from_others)
        return [missed for missed in found if self._question.wants(missed.urgency)]

    def _is_recent(self, missed: Missed) -> bool:
        return missed.message.at >= self._question.since_for(missed.urgency)

    def _unread_among(self, read_to: int | None, wanted: list[Missed], *, is_found: bool = False) -> list[Missed]:
        """A marker is followed as far back as it goes, once anything recent has brought its place to light."""
        recent = list(filter(self._is_recent, wanted))
        if not read_to:
            return recent
        if not recent and not is_found:
            return []
        return [missed for missed in wanted if missed.message.at > read_to]

    def _unanswered(self, found: list[Missed], messages: list[Message]) -> list[Missed]:
        """For `needs_reply`. `messages` is the unbroken run that they were found in."""
        if self._question.only != "needs_reply":
            return found
        is_dm = self._conversation.is_direct
        in_the_run = {message.at for message in messages}  # History says more of a message than search does.
        my_hits = (hit for hit in self._hits() if is_said_by(hit, self._me) and hit.at not in in_the_run)
        dealt_with = answered(messages, my_hits, self._me, is_dm=is_dm)
        kept = []
        for missed in found:
            message = missed.message
            if message in dealt_with or (is_dm and message.at < self._check.my_latest_post):
                continue
            if missed.urgency == Urgency.THREAD and not asks_something(message):
                continue
            needs_none = is_bare_courtesy(message) or self._is_from_bot(message)
            kept.append(missed._replace(urgency=Urgency.NO_ANSWER_NEEDED) if needs_none else missed)
        return kept

    def _hits(self) -> list[Message]:
        return self._scan.sightings.in_conversation(self._conversation.id)

    def _hits_not_yet_found(self) -> list[Message]:
        found = {missed.message.at for missed in self._findings.missed}
        return [hit for hit in self._hits() if hit.at not in found]
