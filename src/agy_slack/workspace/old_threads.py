"""Finds the threads that began before a window and have replies inside it. History alone does not show those."""

from dataclasses import dataclass, field

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Problem, Unavailable
from agy_slack.models import Conversation, Message
from agy_slack.parse.times import Window, moment_of
from agy_slack.workspace.history import History
from agy_slack.workspace.slack_search import LONGEST_LAG, days_around, term_for
from agy_slack.workspace.sources import Sources

_PARENTS_TO_SCAN, _PARENTS_TO_SCAN_WITHOUT_SEARCH = 100, 1000
_MOST_HISTORY_PAGES, _MOST_SEARCH_PAGES = 10, 5
_SEARCH_SECONDS, _SEARCH_PATIENCE = 10, 4


@dataclass
class OldThreads:
    parents: dict[int, Message | None] = field(default_factory=dict)
    """By their moment. None for one that only search has told of."""
    scanned_to: int | None = None
    """Set when older parents exist that were not looked at directly."""
    search_problem: Problem | None = None


async def find_old_threads(
    sources: Sources,
    conversation: Conversation,
    window: Window,
    history: History,
    in_window: list[Message],
    before_window: list[Message],
) -> OldThreads:
    """`history` has been walked to just before the window."""
    since, found = window.since or 0, OldThreads()
    await _scan(history, before_window, _PARENTS_TO_SCAN)
    if not history.exhausted:
        hits, found.search_problem = await _search(sources, conversation, window, in_window)
        found.parents = dict.fromkeys(hit.root for hit in hits if hit.root < since and window.holds(hit.at))
        if found.search_problem:
            await _scan(history, before_window, _PARENTS_TO_SCAN_WITHOUT_SEARCH)
    if not history.exhausted:
        found.scanned_to = history.latest + 1
    found.parents |= dict.fromkeys(reply.root for reply in in_window if reply.is_broadcast and reply.root < since)
    found.parents |= {parent.at: parent for parent in before_window if parent.replied_since(since)}
    return found


async def _scan(history: History, older: list[Message], wanted: int) -> None:
    with budget.if_spare():
        for _ in range(_MOST_HISTORY_PAGES):
            if len(older) >= wanted or history.exhausted:
                return
            try:
                older += await history.more()
            except Unavailable:
                return


async def _search(
    sources: Sources, conversation: Conversation, window: Window, in_window: list[Message]
) -> tuple[list[Message], Problem | None]:
    query = f"{term_for(conversation)} {days_around(window, sources.zone)}"
    with budget.within(_SEARCH_SECONDS, patience=_SEARCH_PATIENCE):
        # Asking for threads alone takes fewer pages, and no reply is merged into a nearby top-level hit.
        hits, problem = await _hits(sources, conversation, f"{query} is:thread", window, _MOST_SEARCH_PAGES)
        if not hits and not problem:
            hits, problem = await _hits(sources, conversation, query, window, pages=1)
    indexed_by = moment_of(sources.now()) - LONGEST_LAG
    should_have_hits = any(message.at < indexed_by and not message.is_notice for message in in_window)
    if should_have_hits and not hits and not problem:
        problem = Unavailable("Search found none of this conversation's messages.")
    return hits, problem


async def _hits(
    sources: Sources, conversation: Conversation, query: str, window: Window, pages: int
) -> tuple[list[Message], Problem | None]:
    hits: list[Message] = []
    for number in range(1, pages + 1):
        try:
            found = await sources.search.page(query, number)
        except SLACK_FAILURES as failure:
            return hits, failure
        hits += [hit.message for hit in found.hits if hit.conversation.id == conversation.id]
        if number >= found.pages or any(hit.at < (window.since or 0) for hit in hits):
            return hits, None
    if any(hit.is_reply for hit in hits):
        return hits, Unavailable("The window has more replies than search could go through; try a shorter one.")
    return hits, None
