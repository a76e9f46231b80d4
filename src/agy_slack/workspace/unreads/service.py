"""One page of what the user missed."""

from dataclasses import replace

from agy_slack.errors import Problem
from agy_slack.models import Message, Place
from agy_slack.records.pages import Gap, Limits
from agy_slack.records.unreads import Coverage, StillToCheck, Unread, Unreads, Urgency
from agy_slack.text import one_line
from agy_slack.workspace.paging import least_size
from agy_slack.workspace.showing import show
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.unreads.progress import Missed, Progress
from agy_slack.workspace.unreads.scanner import Scanner

__all__ = ["Progress", "UnreadsService"]

_MOST_FAILURES_SHOWN, _LONGEST_FAILURE = 4, 300


class UnreadsService:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    async def page(
        self, progress: Progress, *, is_continued: bool, links: bool, limits: Limits
    ) -> tuple[Unreads, Progress | None]:
        """Gives what fits, and the progress to go on from."""
        scanner = Scanner(self._sources, progress, limits, is_first_call=not is_continued)
        await scanner.run()
        found = scanner.missed()
        sizes = [least_size(missed.message, limits) for missed in found]
        found = found[: limits.most_of_size(len(found), lambda kept: sum(sizes[:kept]))]
        unreads = await self._shown(found)
        failure = scanner.failure()

        def record(kept: int) -> Unreads:
            return Unreads(
                now=self._sources.now(),
                gaps=_gaps(progress, failure),
                unreads=unreads[:kept],
                only=progress.only,
                uses_read_markers=progress.uses_read_markers,
                coverage=_coverage(progress),
                left=_still_to_check(progress),
                rules_apply=self._sources.rules.limit_reads,
                with_links=links,
                is_continued=is_continued,
            )

        blank = record(0)
        kept = limits.most_that_fit(len(found), lambda kept: replace(blank, unreads=unreads[:kept]))
        scanner.mark_shown(found[:kept])
        return record(kept), progress if progress.checks or progress.searches else None

    async def _shown(self, found: list[Missed]) -> tuple[Unread, ...]:
        places = await self._sources.places.labelled(missed.conversation for missed in found)
        wanted: dict[Message, Place] = {}
        for missed in found:
            for message in filter(None, (missed.message, missed.parent)):
                wanted[message] = places[missed.conversation.id]
        shown = await show(self._sources, wanted)
        return tuple(
            Unread(
                urgency=missed.urgency,
                message=shown[missed.message],
                parent=shown[missed.parent] if missed.parent else None,
                may_be_read=missed.may_be_read,
                is_from_search=missed.is_from_search,
            )
            for missed in found
        )


def _gaps(progress: Progress, failure: Problem | None) -> tuple[Gap, ...]:
    failures = progress.failures[:_MOST_FAILURES_SHOWN]
    gaps = [Gap("not_checked", Problem(one_line(words, _LONGEST_FAILURE))) for words in failures]
    if failure:
        gaps.append(Gap("failure", failure))
    return tuple(gaps)


def _coverage(progress: Progress) -> Coverage:
    checked = len(progress.checked_conversations)
    return Coverage(progress.since, checked, progress.conversation_count, progress.searched_to)


def _still_to_check(progress: Progress) -> StillToCheck:
    active = {check.channel for check in progress.checks if check.is_likely}
    quiet = {check.channel for check in progress.checks if not check.root} - active
    return StillToCheck(
        active_conversations=len(active),
        quiet_conversations=len(quiet),
        threads=sum(1 for check in progress.checks if check.root and not check.is_likely),
        searches=len(progress.searches),
        may_need_the_user=any(check.urgency <= Urgency.MENTION for check in progress.checks),
    )
