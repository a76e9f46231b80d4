"""Finds every conversation with a hit, in far fewer calls than there are pages of hits."""

from dataclasses import dataclass, field

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Problem, SlackRefusal
from agy_slack.workspace.slack_search import Hit, Hits, SlackSearch, term_for

FIRST_PAGE_PATIENCE = 8


@dataclass
class Activity:
    hits: list[Hit] = field(default_factory=list)
    complete_from: int | None = None
    """Every conversation with a hit from here on was seen."""
    can_exclude: bool = False
    """Whether Slack was seen to honour `-in:`."""
    failure: Problem | None = None


async def find_activity(search: SlackSearch, query: str, since: int, *, most_calls: int) -> Activity:
    """Leaving out the conversations already seen gets past the busy ones.

    Slack may refuse, ignore or misread `-in:`, so plain paging takes over at any sign of that.
    """
    finder = _Finder(search, query, since)
    activity = finder.activity
    try:
        await finder.next_page(patience=FIRST_PAGE_PATIENCE)
    except SLACK_FAILURES as failure:
        activity.failure = failure
        return activity

    is_excluding = True
    for _ in range(most_calls - 1):
        if activity.complete_from in (None, since):
            break
        try:
            if is_excluding:
                is_excluding = await finder.skip_seen_conversations()
            else:
                await finder.next_page(patience=0)
        except SLACK_FAILURES:
            break
    return activity


class _Finder:
    def __init__(self, search: SlackSearch, query: str, since: int) -> None:
        self.activity = Activity()
        self._search = search
        self._since = since
        self._base_query = self._query = query
        self._page_number = 0

    async def next_page(self, *, patience: float) -> None:
        self._page_number += 1
        self._advance(await self._fetch(self._query, self._page_number, patience))

    async def skip_seen_conversations(self) -> bool:
        """Returns whether that seems to work."""
        activity = self.activity
        seen = {hit.conversation.id: f"-{term_for(hit.conversation)}" for hit in activity.hits}
        narrower = " ".join([self._base_query, *seen.values()])
        try:
            page = await self._fetch(narrower, 1, patience=0)
        except SlackRefusal:
            activity.can_exclude = False
            return False
        if any(hit.conversation.id in seen for hit in page.hits):
            activity.can_exclude = False
        elif page.hits:  # An empty page may also mean that Slack misread the query.
            activity.can_exclude = True
        if activity.can_exclude:
            self._query, self._page_number = narrower, 1
            self._advance(page)
        return activity.can_exclude

    async def _fetch(self, query: str, number: int, patience: float) -> Hits:
        with budget.within(patience=patience):
            page = await self._search.page(query, number)
        self.activity.hits += [hit for hit in page.hits if hit.message.at >= self._since]
        return page

    def _advance(self, page: Hits) -> None:
        if self._page_number >= page.pages:
            self.activity.complete_from = self._since
        elif page.hits:
            oldest = min(hit.message.at for hit in page.hits)
            self.activity.complete_from = max(oldest, self._since)
