"""Uses search to find where something happened."""

from collections import deque
from contextlib import suppress
from dataclasses import replace

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, SlackRefusal, Unavailable
from agy_slack.models import Conversation
from agy_slack.parse.times import SECOND, Window
from agy_slack.records.probe import Assumption
from agy_slack.records.unreads import Urgency
from agy_slack.workspace.assumptions import Assumptions
from agy_slack.workspace.recent import Rereads
from agy_slack.workspace.slack_search import (
    LAST_PAGE,
    USUAL_LAG,
    Hit,
    Hits,
    SlackSearch,
    days_around,
    in_batches,
    query_of,
)
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.unreads.activity import Activity, find_activity
from agy_slack.workspace.unreads.blind_spots import blind_spots
from agy_slack.workspace.unreads.progress import PendingSearch, Progress
from agy_slack.workspace.unreads.sightings import Sightings

_SECONDS = 10
_SEARCHES_AT_ONCE, _PAGES_A_SEARCH = 8, 3
_PAGES_FOR_ACTIVITY, _PAGES_FOR_DMS = 6, 3
_MOST_AUTHORS_LEFT_OUT = 30


class Discovery:
    """Searches that an earlier scan made within the minute are not made again: only what came since is looked for."""

    def __init__(
        self, sources: Sources, progress: Progress, sightings: Sightings, my_groups: list[str], assumptions: Assumptions
    ) -> None:
        self._assumptions = assumptions
        self._has_blind_spots = bool(blind_spots(progress.question, assumptions))
        self._sources = sources
        self._progress = progress
        self._question = progress.question
        self._sightings = sightings
        self._me = sources.me.id
        self._my_groups = my_groups
        self._reads = Rereads(sources.api, sources.recent, refreshes=False)
        self._search = SlackSearch(self._reads, sources.me)
        self._failure: Unavailable | None = None

    @property
    def _looks_for_active_channels(self) -> bool:
        return self._question.wants(Urgency.CHANNEL) or (
            self._has_blind_spots and self._question.wants(Urgency.MENTION)
        )

    def _query(self, since: int, *terms: str) -> str:
        return query_of(days_around(Window(since), self._sources.zone), *terms)

    async def start(self, mine: list[Conversation]) -> None:
        progress, question = self._progress, self._question
        progress.searches = self._searches_for_me()
        with budget.within(_SECONDS, need=budget.Need.ESSENTIAL):
            (activity, dms), _ = await budget.both(
                budget.together(self._channel_activity(mine), self._dm_activity(mine)),
                budget.together(self._page_through(progress.searches[:_SEARCHES_AT_ONCE]), self._my_posts()),
            )
            self._sightings.add([*activity.hits, *dms.hits])
            wants_threads = question.wants(Urgency.THREAD) or self._has_blind_spots
            threads = self._searches_for_threads(activity, mine) if wants_threads else []
            progress.searches += threads
            await budget.both(self._page_through(threads), self._merged_mentions())
            if self._reads.age:
                await self._pick_up_since_last_scan()

        for found in (activity, dms):
            if found.failure:
                progress.note_failure(f"Search failed: {found.failure}")
                progress.is_search_down |= isinstance(found.failure, Unavailable)
        keeps_up = self._assumptions.hold(Assumption.LAG_HOURS)
        if keeps_up and activity.complete_from is not None and dms.complete_from is not None:
            progress.searched_to = max(activity.complete_from, dms.complete_from)

    async def resume(self) -> None:
        progress = self._progress
        pages_before = [(search, search.page) for search in progress.searches]
        with budget.within(_SECONDS, patience=0 if progress.checks else _SECONDS):
            await self._page_through(progress.searches[:_SEARCHES_AT_ONCE])
        has_moved = pages_before != [(search, search.page) for search in progress.searches]
        if self._failure and not progress.checks and not has_moved:
            raise self._failure

    def _searches_for_me(self) -> list[PendingSearch]:
        question = self._question

        def search_for(ping: str, since: int) -> PendingSearch:
            return PendingSearch(self._query(since, ping), since)

        my_threads = self._query(question.since, f"with:<@{self._me}>", self._assumptions.threads_term)
        always = [PendingSearch(my_threads, question.since, finds_my_threads=True)]
        in_turn: deque[PendingSearch] = deque()
        if question.wants(Urgency.MENTION):
            always.append(search_for(f"<@{self._me}>", question.urgent_since))
            in_turn += (search_for(f"<!subteam^{group}>", question.urgent_since) for group in self._my_groups)
        if question.searches_for_everyone:
            in_turn += (search_for(ping, question.since) for ping in ("<!channel>", "<!here>"))
        in_turn.rotate(-self._progress.turn * (_SEARCHES_AT_ONCE - len(always)))
        return [*always, *in_turn]

    def _searches_for_threads(self, activity: Activity, mine: list[Conversation]) -> list[PendingSearch]:
        """For threads that the user only follows. Finding a conversation once hides the rest of it."""
        since = self._question.since
        queries = [self._query(since, self._assumptions.threads_term)]
        if activity.can_list and self._looks_for_active_channels:
            queries = list(in_batches(queries[0], [item for item in mine if self._sightings.hits.get(item.id)]))
        return [PendingSearch(query, since, is_optional=True) for query in queries]

    async def _channel_activity(self, mine: list[Conversation]) -> Activity:
        """Of channels and group DMs."""
        question = self._question
        if question.channel:
            return Activity(complete_from=question.since)
        wanted = [item for item in mine if item.kind == "group" and question.wants(Urgency.DM)]
        if self._looks_for_active_channels:
            wanted += [item for item in mine if not item.is_direct]

        async def find(terms: str) -> Activity:
            return await self._activity(terms, question.since, wanted, _PAGES_FOR_ACTIVITY)

        if not self._assumptions.hold(Assumption.DATE_ALONE):
            found = await find(f"-from:<@{self._me}>")
            if not self._assumptions.hold(Assumption.NOT_FROM_ME):
                found.complete_from = None
            return found
        found = await find("")
        if found.hits or self._search.closed or isinstance(found.failure, Unavailable):
            return found
        # Whether Slack takes a query of only a date is undocumented.
        again = await find(f"-from:<@{self._me}>")
        return again if again.hits or found.failure else found

    async def _dm_activity(self, mine: list[Conversation]) -> Activity:
        question, since = self._question, self._question.urgent_since
        if question.channel or not question.wants(Urgency.DM):
            return Activity(complete_from=since)
        dms = [item for item in mine if item.kind == "dm"]
        if not self._assumptions.hold(Assumption.TO_ME):
            found = await self._activity(f"with:<@{self._me}>", since, dms, _PAGES_FOR_DMS)
            if not self._assumptions.hold(Assumption.WITH_ME):
                found.complete_from = None
            return found
        to_me, with_me = await budget.together(
            self._activity("to:me", since, dms, _PAGES_FOR_DMS), self._group_dm_activity(mine)
        )
        to_me.hits += with_me.hits
        has_stopped_short = any((found.complete_from or since) > since for found in (to_me, with_me))
        is_told_by_coverage = (to_me.complete_from or since) > question.since
        if has_stopped_short and not is_told_by_coverage:
            self._progress.note_failure("Search did not get through the oldest DMs.")
        return to_me

    async def _group_dm_activity(self, mine: list[Conversation]) -> Activity:
        """`with:` also reaches those that Slack's list leaves out."""
        since = self._question.urgent_since
        looks_past_the_channels = since < self._question.since
        groups = [item for item in mine if item.kind == "group"] if looks_past_the_channels else []
        query = self._query(since, f"with:<@{self._me}>")
        found = await find_activity(
            self._search, query, since, groups, self._assumptions, most_pages=2, pages_first=True
        )
        return found if groups else replace(found, complete_from=since)

    async def _activity(self, terms: str, since: int, wanted: list[Conversation], most_pages: int) -> Activity:
        query = self._query(since, terms)
        return await find_activity(self._search, query, since, wanted, self._assumptions, most_pages=most_pages)

    async def _my_posts(self) -> None:
        """Of any age, since a new reply can come to a thread of any age."""
        with suppress(*SLACK_FAILURES):
            self._sightings.add((await self._search.page(f"from:<@{self._me}>")).hits, in_my_threads=True)

    async def _merged_mentions(self) -> None:
        """A mention in one old thread can hide one in another, which leaving out its author brings to light."""
        authors = sorted(self._sightings.who_mentioned_me_in_threads())[:_MOST_AUTHORS_LEFT_OUT]
        terms = query_of(f"<@{self._me}>", self._assumptions.threads_term, *(f"-from:<@{each}>" for each in authors))
        with suppress(*SLACK_FAILURES), budget.if_spare():
            if authors:
                self._sightings.add((await self._search.page(self._query(self._question.urgent_since, terms))).hits)

    async def _pick_up_since_last_scan(self) -> None:
        question, search = self._question, self._sources.search
        last_scan = question.asked_at - int(self._reads.age * SECOND) - USUAL_LAG
        hits: list[Hit] = []

        async def newest(terms: str) -> Hits:
            page = await search.page(self._query(last_scan, terms))
            hits.extend(page.hits)
            return page

        try:
            page = await newest(f"-from:<@{self._me}>" if self._assumptions.hold(Assumption.NOT_FROM_ME) else "")
            if not page.hits or not (page.is_last or page.reaches(last_scan)):
                dms = "to:me" if self._assumptions.hold(Assumption.TO_ME) else f"with:<@{self._me}>"
                await budget.together(newest(dms), newest(f"<@{self._me}>"))
            if not page.is_last and not page.reaches(last_scan):
                self._progress.note_failure("Only DMs and mentions were searched for since the last scan.")
        except SLACK_FAILURES as failure:
            self._progress.note_failure(f"What came since the last scan could not be searched for: {failure}")
            self._progress.is_search_down |= isinstance(failure, Unavailable)
        for hit in hits:
            if hit.message.at >= last_scan and hit.message.at not in self._sightings.hits.get(hit.conversation.id, ()):
                self._sources.recent.forget(hit.conversation.id)
        self._sightings.add(hits)

    async def _page_through(self, searches: list[PendingSearch]) -> None:
        async def page_through(search: PendingSearch) -> None:
            is_skippable = search.is_optional and budget.current().need == budget.Need.ESSENTIAL
            for _ in range(_PAGES_A_SEARCH):
                try:
                    with budget.if_spare() if is_skippable else budget.within():
                        has_more = await self._next_page(search)
                except Unavailable as failure:
                    self._failure = failure
                    return
                if not has_more:
                    self._progress.searches.remove(search)
                    return

        await budget.together(*map(page_through, searches))

    async def _next_page(self, search: PendingSearch) -> bool:
        """Returns whether the search has more inside the window."""
        try:
            page = await self._search.page(search.query, search.page)
        except SlackRefusal as refusal:
            self._progress.note_failure(f"Search failed: {refusal}")
            return False
        self._sightings.add(page.hits, in_my_threads=search.finds_my_threads)
        if page.is_last or page.reaches(search.since):
            return False
        if search.page == LAST_PAGE:
            self._progress.note_failure("There were more thread replies or mentions than Slack's search will list.")
            return False
        search.page += 1
        return True
