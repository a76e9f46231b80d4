"""One page of what the user missed."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from agy_slack.errors import SLACK_FAILURES, Problem
from agy_slack.models import Conversation, Message, Place
from agy_slack.parse.times import DAY, moment_of
from agy_slack.records.pages import Gap, Limits
from agy_slack.records.unreads import (
    DAYS_FOR_THE_REST,
    DAYS_FOR_URGENT,
    Backlog,
    Coverage,
    Question,
    StillToCheck,
    Unread,
    Unreads,
    Urgency,
)
from agy_slack.store.state import Address
from agy_slack.text import one_line
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.slack_search import LONGEST_LAG
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.unreads.fitting import Fitter
from agy_slack.workspace.unreads.progress import Missed, PendingCheck, Progress
from agy_slack.workspace.unreads.scanner import Scanner

_MOST_FAILURES_SHOWN, _LONGEST_FAILURE = 4, 300


class Marked(NamedTuple):
    """A conversation's read marker, and the messages after it."""

    place: Place
    marker: int
    unread: list[Message]
    has_more: bool


class Everything(NamedTuple):
    conversations: list[Marked]
    unchecked: int
    """Conversations with activity that Slack left no time to check."""
    may_have_missed_some: bool
    has_replies: bool


class UnreadsService:
    def __init__(self, sources: Sources, conversations: Conversations) -> None:
        self._sources = sources
        self._conversations = conversations
        self._account = sources.account

    async def begin(
        self, *, since: int | None = None, since_last: bool = False, only: str | None = None, place: Place | None = None
    ) -> Progress:
        now = moment_of(self._sources.now())
        question = Question("read_markers", now, now - DAYS_FOR_THE_REST * DAY, now - DAYS_FOR_URGENT * DAY, only)
        if since_last:
            covered_to = self._sources.state.last_calls(self._account, now, question.since).covered_to
            question = question._replace(
                basis="last_call",
                since=min(question.since, covered_to),
                urgent_since=min(question.urgent_since, covered_to),
            )
        elif since is not None:
            question = question._replace(basis="window", since=since, urgent_since=since)
        elif only == "needs_reply":  # Reading is not answering.
            question = question._replace(basis="window")
        if place is None:
            return Progress(question)
        conversation = await self._conversations.readable(place)
        is_joined = conversation.id in await self._sources.conversations.mine() or conversation.kind != "public"
        unlisted = {conversation.id: replace(conversation, member=is_joined)}
        return Progress(question._replace(channel=conversation.id), unlisted=unlisted)

    async def page(
        self, progress: Progress, *, is_continued: bool, links: bool, limits: Limits
    ) -> tuple[Unreads, Progress | None]:
        """Gives what fits, and the progress to go on from."""
        sources, question = self._sources, progress.question
        place = await self._conversations.place(f"<#{question.channel}>") if question.channel else None
        last_calls = None
        if question.basis == "last_call":
            last_calls = sources.state.last_calls(self._account, question.asked_at, question.since)
        scanner = Scanner(sources, progress, last_calls, limits, is_first_call=not is_continued)
        await scanner.run()
        failure = scanner.failure()

        def record(unreads: tuple[Unread, ...], backlogs: tuple[Backlog, ...]) -> Unreads:
            checked = len(progress.checked_conversations)
            return Unreads(
                now=sources.now(),
                gaps=_gaps(progress, scanner.blind_spots, failure),
                question=question,
                place=place,
                unreads=unreads,
                backlogs=backlogs,
                coverage=Coverage(checked, progress.conversation_count, progress.searched_to, round(scanner.reads.age)),
                left=_still_to_check(progress),
                rules_apply=sources.rules.limit_reads,
                other_teams=sources.me.other_teams,
                with_links=links,
                is_continued=is_continued,
            )

        fitter = Fitter(sources, scanner.missed(), limits, record)
        if scanner.counts_everything:
            # What `since=last` only counts would come again each time, so it shows all that it can.
            unfinished = await self._unfinished(scanner, progress)
            fitted = await fitter.with_the_rest_counted(unfinished, fills_up=last_calls is not None)
        else:
            fitted = await fitter.as_many_as_fit()
        finished = scanner.mark_shown(fitted.shown)
        if last_calls:
            self._remember(progress, fitted.shown, finished, scanner)
        return record(fitted.unreads, fitted.backlogs), progress if progress.checks or progress.searches else None

    async def everything(self, limits: Limits) -> Everything:
        """The conversations that a read marker would clear. Slack has no way to mark a thread."""
        progress = await self.begin()
        scanner = Scanner(self._sources, progress, None, limits._replace(wants_all=False), is_first_call=True)
        await scanner.run()
        unread: defaultdict[str, list[Message]] = defaultdict(list)
        all_missed = scanner.missed()
        for missed in all_missed:
            is_top_level = not missed.message.is_reply or missed.message.is_broadcast
            has_a_marker = missed.conversation.member is not False and not missed.conversation.archived
            if is_top_level and has_a_marker and not missed.may_be_read:
                unread[missed.conversation.id].append(missed.message)
        places = await self._sources.places.labelled(scanner.conversations[channel] for channel in unread)
        cut_short = {check.channel for check, found in scanner.findings.items() if found.resume_at or found.failure}
        backlogs = [
            Marked(places[channel], progress.read_markers.get(channel) or 0, messages, channel in cut_short)
            for channel, messages in unread.items()
        ]
        unchecked = {each.id for each in await self._unfinished(scanner, progress)} - unread.keys()
        has_replies = len(all_missed) > sum(map(len, unread.values()))
        may_have_missed_some = progress.searched_to is None or bool(progress.failures or scanner.blind_spots)
        lacks_markers = None in progress.read_markers.values()
        return Everything(backlogs, len(unchecked), may_have_missed_some or lacks_markers, has_replies)

    async def _unfinished(self, scanner: Scanner, progress: Progress) -> list[Conversation]:
        """The conversations with activity that could not be gone through."""
        channels = []
        for check in progress.checks:
            findings = scanner.findings.get(check)
            is_whole = findings is not None and not findings.failure and findings.resume_at is None
            if not check.root and check.is_likely and not is_whole and (check.newest_hit or check.newest_seen):
                channels.append(check.channel)
        with suppress(*SLACK_FAILURES):
            return await self._sources.rules.readable(scanner.conversations[channel] for channel in channels)
        return []

    def _remember(
        self, progress: Progress, shown: list[Missed], finished: list[PendingCheck], scanner: Scanner
    ) -> None:
        """For the next `since=last`."""
        question = progress.question
        # A reply that was also sent to the channel falls under the channel's mark.
        addresses = [
            Address(conversation.id, message.at, message.at if message.is_broadcast else message.root)
            for _, conversation, message, *_ in shown
        ]
        marks = {(check.channel, check.root): check.newest_seen for check in finished if check.newest_seen}
        is_covered = (
            progress.searched_to == question.since
            and not (question.only or question.channel or progress.failures or scanner.lacks_groups_for_now)
            and not any(check.is_likely or scanner.blind_spots for check in progress.checks)
            and all(search.is_optional for search in progress.searches)
        )
        covered_to = question.asked_at - LONGEST_LAG if is_covered else None
        # A check for only some kinds of message is finished without having shown the others.
        has_passed_over = question.only not in (None, "dms") or scanner.lacks_groups_for_now
        self._sources.state.note_last_call(self._account, addresses, {} if has_passed_over else marks, covered_to)


def _gaps(progress: Progress, blind_spots: list[str], failure: Problem | None) -> tuple[Gap, ...]:
    failures = progress.failures[:_MOST_FAILURES_SHOWN]
    gaps = [Gap("not_checked", Problem(one_line(words, _LONGEST_FAILURE))) for words in failures]
    if blind_spots:
        what = (
            f"`doctor --probe` found that search does not show {' or '.join(blind_spots)}. Some may be missing under "
            "old parents, and in conversations that were not checked directly or that Slack does not list as yours."
        )
        gaps.append(Gap("not_checked", Problem(what)))
    if failure:
        gaps.append(Gap("failure", failure))
    return tuple(gaps)


def _still_to_check(progress: Progress) -> StillToCheck:
    active = {check.channel for check in progress.checks if check.is_likely}
    quiet = {check.channel for check in progress.checks if not check.root} - active
    has_urgent_search = any(not search.is_optional for search in progress.searches)
    return StillToCheck(
        active_conversations=len(active),
        quiet_conversations=len(quiet),
        threads=sum(1 for check in progress.checks if check.root and not check.is_likely),
        searches=len(progress.searches),
        may_need_the_user=has_urgent_search or any(check.urgency <= Urgency.MENTION for check in progress.checks),
    )
