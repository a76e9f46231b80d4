"""Finds the threads that began before a window and have replies inside it. History alone does not show those."""

from contextlib import suppress
from dataclasses import dataclass, field

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Problem, Unavailable
from agy_slack.models import Conversation, Message, micros
from agy_slack.parse.times import Window, moment_of
from agy_slack.records.positions import OlderParents
from agy_slack.records.probe import Assumption
from agy_slack.workspace.history import LARGEST_HISTORY_PAGE, History
from agy_slack.workspace.slack_search import LONGEST_LAG, days_around, query_of
from agy_slack.workspace.sources import Sources

_PARENTS_TO_SCAN, _PARENTS_TO_SCAN_WITHOUT_SEARCH, _PARENTS_TO_SCAN_DEEPLY = 100, 1000, 3000
_MOST_HISTORY_PAGES, _MOST_SEARCH_PAGES, _MOST_AUTHORS_LEFT_OUT = 10, 5, 20
_SEARCH_SECONDS, _SEARCH_PATIENCE = 10, 4
_MOST_TRIES = 3


@dataclass
class OldThreads:
    parents: dict[int, Message | None] = field(default_factory=dict)
    """By their moment. None for one that only search has told of."""
    scanned_to: int | None = None
    """Set when older parents exist that were not looked at directly."""
    search_problem: Problem | None = None
    retry: OlderParents | None = None
    """Set while that problem may pass."""


async def find_old_threads(
    sources: Sources,
    conversation: Conversation,
    window: Window,
    history: History,
    in_window: list[Message],
    before_window: list[Message],
    earlier: OlderParents | None = None,
) -> OldThreads:
    """`history` has been walked to just before the window, or to where an `earlier` look ended."""
    since, found, older = window.since or 0, OldThreads(), list(before_window)
    scan = _ParentScan(history, older)
    is_worth_retrying = False
    await scan.until(_PARENTS_TO_SCAN)
    if not history.exhausted:
        search = _ReplySearch(sources, conversation, window)
        await search.run(in_window)
        further_back = [hit for hit in search.replies() if hit.root <= history.latest]
        has_lost_some = search.has_lost_some([*in_window, *older])
        if search.problem:
            await scan.until(_PARENTS_TO_SCAN_WITHOUT_SEARCH)
        elif further_back or has_lost_some:
            # Search merges nearby hits, so one reply may be hiding another under some other old parent.
            await budget.both(scan.until(_PARENTS_TO_SCAN_DEEPLY), search.run_without(further_back))
        elif search.hides_bots:
            await scan.until(_PARENTS_TO_SCAN_WITHOUT_SEARCH)
        found.parents = dict.fromkeys(hit.root for hit in search.replies() if hit.root < since)
        found.search_problem = search.problem
        if has_lost_some and not search.problem:
            found.search_problem = Unavailable("Search leaves out some replies here.")
        is_worth_retrying = search.is_down or (scan.was_cut_short and found.search_problem is not None)
    if not history.exhausted:
        found.scanned_to = history.latest + 1
    found.parents |= dict.fromkeys(reply.root for reply in in_window if reply.is_broadcast and reply.root < since)
    found.parents |= {parent.at: parent for parent in older if parent.replied_since(since)}
    already_found = earlier.found if earlier else ()
    for root in already_found:
        found.parents.pop(root, None)
    tries = earlier.tries + 1 if earlier else 1
    if is_worth_retrying and found.scanned_to and tries < _MOST_TRIES:
        found.retry = OlderParents(found.scanned_to, (*already_found, *found.parents), tries)
    return found


class _ParentScan:
    def __init__(self, history: History, older: list[Message]) -> None:
        self._history = history
        self._older = older
        self.was_cut_short = False

    async def until(self, wanted: int) -> None:
        """Adds to `older`, until it has that many."""
        history = self._history
        try:
            with budget.if_spare():
                for _ in range(_MOST_HISTORY_PAGES):
                    if len(self._older) >= wanted or history.exhausted:
                        return
                    history.size = min(wanted, LARGEST_HISTORY_PAGE)
                    self._older += await history.more()
        except Unavailable:
            self.was_cut_short = True


class _ReplySearch:
    def __init__(self, sources: Sources, conversation: Conversation, window: Window) -> None:
        self._sources = sources
        self._conversation = conversation
        self._window = window
        self._assumptions = sources.assumptions()
        self._query = query_of(self._assumptions.place_term(conversation), days_around(window, sources.zone))
        self._indexed = Window(window.since, moment_of(sources.now()) - LONGEST_LAG)
        self._hits: dict[int, Message] = {}
        self.problem: Problem | None = None
        self.is_down = False
        self.hides_bots = not self._assumptions.hold(Assumption.BOTS)

    def replies(self) -> list[Message]:
        return [hit for hit in self._hits.values() if hit.is_reply and self._window.holds(hit.at)]

    async def run(self, in_window: list[Message]) -> None:
        try:
            with budget.within(_SEARCH_SECONDS, patience=_SEARCH_PATIENCE):
                # Asking for threads alone takes fewer pages, and no reply is merged into a nearby top-level hit.
                is_whole = await self._collect(self._assumptions.threads_term, _MOST_SEARCH_PAGES)
                if not self._hits and self._assumptions.threads_term:
                    is_whole = await self._collect("", pages=1) or not self.replies()
        except SLACK_FAILURES as failure:
            self.problem, self.is_down = failure, isinstance(failure, Unavailable)
            return
        from_people = (message for message in in_window if not message.is_notice and "bot_id" not in message.raw)
        if not self._assumptions.hold(Assumption.ONE_IN, Assumption.LAG_HOURS):
            self.problem = Unavailable("`doctor --probe` found that search cannot be relied on for them.")
        elif not is_whole:
            self.problem = Unavailable("The window has more replies than search could go through; try a shorter one.")
        elif not self._hits and any(self._indexed.holds(message.at) for message in from_people):
            self.problem = Unavailable("Search found none of this conversation's messages.")

    async def run_without(self, found: list[Message]) -> None:
        authors = list({hit.user for hit in found if hit.user})[:_MOST_AUTHORS_LEFT_OUT]
        with suppress(*SLACK_FAILURES), budget.if_spare():
            if authors:
                without = (f"-from:<@{author}>" for author in authors)
                await self._collect(query_of(self._assumptions.threads_term, *without), pages=1)

    def has_lost_some(self, parents: list[Message]) -> bool:
        """Whether it lacks a reply that history has shown to exist."""
        newest_replies = (micros(parent.raw.get("latest_reply")) for parent in parents if parent.reply_count)
        expected = (at for at in newest_replies if self._window.holds(at) and self._indexed.holds(at))
        return any(at not in self._hits for at in expected)

    async def _collect(self, terms: str, pages: int) -> bool:
        """Returns whether that was all of them."""
        for number in range(1, pages + 1):
            found = await self._sources.search.page(query_of(self._query, terms), number)
            here = (hit.message for hit in found.hits if hit.conversation.id == self._conversation.id)
            self._hits |= {message.at: message for message in here}
            if found.is_last or found.reaches(self._window.since or 0):
                return True
        return False
