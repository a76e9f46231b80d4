"""The probe's calls. One that goes unanswered shows nothing about Slack."""

from collections.abc import Awaitable

from agy_slack.errors import SLACK_FAILURES, SlackRefusal
from agy_slack.workspace.slack_search import Hits, SlackSearch

_QUERY_REFUSALS = ("no_query", "invalid_arguments", "query_too_long")


class Asker:
    def __init__(self, search: SlackSearch) -> None:
        self._search = search
        self.obstacles: set[str] = set()
        self.has_searched = False
        """Until Slack takes some query, its refusals need not be about their forms."""

    async def attempt[T](self, work: Awaitable[T]) -> T | None:
        try:
            return await work
        except SLACK_FAILURES as failure:
            self.obstacles.add(failure.code)
            return None

    async def search(self, query: str) -> Hits | None:
        """A query that Slack will not take has found nothing."""

        async def first_page() -> Hits:
            try:
                page = await self._search.page(query)
            except SlackRefusal as refusal:
                if refusal.code not in _QUERY_REFUSALS:
                    raise
                return Hits([], is_last=True, total=0)
            self.has_searched = True
            return page

        return await self.attempt(first_page())
