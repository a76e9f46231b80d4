"""Finds every conversation with a hit, in far fewer calls than there are pages of hits."""

from dataclasses import dataclass, field

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Problem, SlackRefusal, Unavailable
from agy_slack.workspace.search import Hit, Hits, Search, term_for


@dataclass
class Activity:
    search: Search
    since: int
    hits: list[Hit] = field(default_factory=list)
    reached: int | None = None
    """Every conversation with a hit from here on was seen."""
    can_exclude: bool = False
    """Whether Slack was seen to honour `-in:`."""
    failure: Problem | None = None

    async def find(self, base: str, calls: int) -> "Activity":
        """Leaving out the conversations already seen gets past the busy ones.

        Slack may refuse, ignore or misread `-in:`, so plain paging takes over at any sign of that.
        """
        try:
            self._advance(await self._page(base, 1, patience=8), 1)
        except SLACK_FAILURES as failure:
            self.failure = failure
        query, number, excluding = base, 1, True
        for _ in range(calls - 1):
            if self.reached in (None, self.since):
                break
            seen = {hit.conversation.id: f"-{term_for(hit.conversation)}" for hit in self.hits}
            try:
                if excluding:
                    narrower = " ".join([base, *seen.values()])
                    page = await self._page(narrower, 1)
                    echoed = any(hit.conversation.id in seen for hit in page.hits)
                    excluding = self.can_exclude = not echoed and (self.can_exclude or bool(page.hits))
                    if excluding:
                        query, number = narrower, 1
                        self._advance(page, number)
                else:
                    number += 1
                    self._advance(await self._page(query, number), number)
            except SlackRefusal:
                if not excluding:
                    break
                excluding = self.can_exclude = False
            except Unavailable:
                break
        return self

    async def _page(self, query: str, number: int, patience: float = 0) -> Hits:
        with budget.within(patience=patience):
            page = await self.search.page(query, number)
        self.hits += [hit for hit in page.hits if hit.message.at >= self.since]
        return page

    def _advance(self, page: Hits, number: int) -> None:
        oldest = min((hit.message.at for hit in page.hits), default=self.reached)
        self.reached = self.since if number >= page.pages else oldest and max(oldest, self.since)
