"""Finds every conversation with a hit, in far fewer calls than there are pages of hits.

Slack documents neither several `in:` terms as alternatives nor `-in:`, so each is trusted only once it has been seen
to work, and never once the probe has seen it fail. Plain paging is the last resort.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Problem, SlackRefusal, Unavailable
from agy_slack.models import Conversation
from agy_slack.records.probe import Assumption
from agy_slack.workspace.assumptions import Assumptions
from agy_slack.workspace.slack_search import LONGEST_QUERY, Hit, Hits, SlackSearch, in_batches, term_for

_MOST_LISTING_CALLS = 12


@dataclass
class Activity:
    hits: list[Hit] = field(default_factory=list)
    complete_from: int | None = None
    """Every wanted conversation with a hit from here on was seen."""
    can_list: bool = False
    """Whether Slack was seen to take several `in:` terms as alternatives."""
    failure: Problem | None = None


async def find_activity(
    search: SlackSearch,
    query: str,
    since: int,
    wanted: Sequence[Conversation],
    assumptions: Assumptions,
    *,
    most_pages: int,
    pages_first: bool = False,
) -> Activity:
    """Hits outside `wanted` are only in the way, unless `pages_first` asks for a look at those too."""
    finder = _Finder(search, query, since)
    try:
        await finder.next_page()
    except SLACK_FAILURES as failure:
        finder.activity.failure = failure
        return finder.activity

    may_name_places = assumptions.hold(Assumption.ONE_IN, Assumption.LONG_QUERY)
    may_list = may_name_places and assumptions.hold(Assumption.SEVERAL_IN)
    may_exclude = may_name_places and assumptions.hold(Assumption.NOT_IN)

    async def by_name() -> None:
        if may_list and not finder.is_done:
            await finder.list_the_unseen(wanted)

    async def by_paging() -> None:
        with budget.within(patience=0):
            await finder.page_past_the_seen(most_pages - 1, may_exclude=may_exclude)

    with suppress(Unavailable):
        for way in (by_paging, by_name) if pages_first else (by_name, by_paging):
            with suppress(SlackRefusal):
                await way()
    return finder.activity


class _Finder:
    def __init__(self, search: SlackSearch, query: str, since: int) -> None:
        self.activity = Activity()
        self._search = search
        self._since = since
        self._base_query = self._query = query
        self._page_number = 0

    @property
    def is_done(self) -> bool:
        return self.activity.complete_from in (None, self._since)

    def _seen(self) -> dict[str, Conversation]:
        return {hit.conversation.id: hit.conversation for hit in self.activity.hits}

    async def _fetch(self, query: str, number: int = 1) -> Hits:
        page = await self._search.page(query, number)
        self.activity.hits += [hit for hit in page.hits if hit.message.at >= self._since]
        return page

    def _advance(self, page: Hits) -> None:
        if page.is_last or page.reaches(self._since):
            self.activity.complete_from = self._since
        elif page.hits:
            self.activity.complete_from = min(hit.message.at for hit in page.hits)

    async def next_page(self) -> None:
        self._page_number += 1
        self._advance(await self._fetch(self._query, self._page_number))

    async def list_the_unseen(self, wanted: Sequence[Conversation]) -> None:
        """Asks for the conversations by name, again and again without those that have shown themselves."""
        seen = self._seen()
        unseen = [item for item in wanted if item.id not in seen]
        quiet: list[Conversation] = []
        calls = 0
        while unseen:
            batches = in_batches(self._base_query, unseen)
            calls += len(batches)
            if calls > _MOST_LISTING_CALLS:
                return
            pages = await budget.together(*(self._fetch(query) for query in batches))
            unseen = []
            for batch, page in zip(batches.values(), pages, strict=True):
                active = {hit.conversation.id for hit in page.hits}
                if not active <= {item.id for item in batch}:
                    return
                self.activity.can_list |= len(active) > 1
                is_finished = page.is_last or page.reaches(self._since)
                (quiet if is_finished else unseen).extend(item for item in batch if item.id not in active)
        if not quiet or self.activity.can_list or await self._finds_one_among_others(quiet):
            self.activity.complete_from = self._since

    async def _finds_one_among_others(self, quiet: list[Conversation]) -> bool:
        """Silence shows nothing until a conversation that is known to be active is found in the middle of a list."""
        active = self.activity.hits[0].conversation
        query = " ".join([self._base_query, *map(term_for, (quiet[0], active, quiet[-1]))])
        self.activity.can_list = any(hit.conversation.id == active.id for hit in (await self._fetch(query)).hits)
        return self.activity.can_list

    async def page_past_the_seen(self, most_calls: int, *, may_exclude: bool) -> None:
        has_excluded = False
        for _ in range(most_calls):
            if self.is_done:
                return
            seen = self._seen()
            narrower = " ".join([self._base_query, *(f"-{term_for(item)}" for item in seen.values())])
            if not may_exclude or len(narrower) > LONGEST_QUERY:
                await self.next_page()
                continue
            may_exclude = False
            with suppress(SlackRefusal):
                page = await self._fetch(narrower)
                is_honoured = all(hit.conversation.id not in seen for hit in page.hits)
                # A first page that is empty may also mean that Slack misread the query.
                if is_honoured and (has_excluded or page.hits):
                    may_exclude = has_excluded = True
                    self._query, self._page_number = narrower, 1
                    self._advance(page)
