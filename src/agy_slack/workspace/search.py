"""Message search, inside a window and the rules."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from agy_slack import budget
from agy_slack.errors import NotFound, StillLoading, Unavailable
from agy_slack.models import Person
from agy_slack.parse.query import Term, parse_query
from agy_slack.parse.times import Window
from agy_slack.records.messages import SearchResults
from agy_slack.records.pages import Gap, Limits
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.history import END_OF_TIME
from agy_slack.workspace.showing import show
from agy_slack.workspace.slack_search import LAST_PAGE, PAGE_SIZE, Hit, days_around, term_for
from agy_slack.workspace.sources import Sources

_PAGES_A_CALL = 10
# Deleted hits pull later ones up the list, so a search by time starts again this many hits earlier.
_OVERLAP = 20


class SearchPosition(NamedTuple):
    """Where the hits go on. New messages push `newest` hits down the list, so those resume by time."""

    window: Window
    offset: int = 0
    before: int = END_OF_TIME


class _Found(NamedTuple):
    hits: list[tuple[Hit, SearchPosition]]
    """Each with the position after it."""
    rest: SearchPosition | None
    failure: Unavailable | None = None


class Search:
    def __init__(self, sources: Sources, conversations: Conversations) -> None:
        self._sources = sources
        self._conversations = conversations

    async def messages(
        self, query: str, start: SearchPosition, *, sort: str, limit: int, links: bool, limits: Limits
    ) -> tuple[SearchResults, SearchPosition | None]:
        sources = self._sources
        if closed := sources.search.closed:
            raise closed
        typed = parse_query(query)
        terms = await budget.together(*map(self._with_ids, typed))
        text = " ".join([*(term for term, _ in terms), days_around(start.window, sources.zone)]).strip()
        hits, rest, failure = await self._collect(text, start, newest=sort == "newest", limit=limit)

        places = await sources.places.labelled(hit.conversation for hit, _ in hits)
        shown = await show(sources, {hit.message: places[hit.conversation.id] for hit, _ in hits})
        results = SearchResults(
            now=sources.now(),
            messages=tuple(shown.values()),
            sort=sort,
            window=start.window,
            words=tuple(term.words for term in typed if term.words),
            people_meant=tuple({person.id: person for _, people in terms for person in people}.values()),
            rules_apply=sources.rules.limit_reads,
            with_links=links,
        )
        kept = limits.most_that_fit(len(hits), lambda kept: replace(results, messages=results.messages[:kept]))
        if kept < len(hits):
            rest = hits[kept - 1][1]
        gaps = [Gap("failure", failure)] if failure else []
        if rest and rest.offset >= PAGE_SIZE * LAST_PAGE:
            gaps.append(Gap("search_limit"))
            rest = None
        return replace(results, messages=results.messages[:kept], gaps=tuple(gaps)), rest

    async def _collect(self, query: str, start: SearchPosition, *, newest: bool, limit: int) -> _Found:
        sources, window = self._sources, start.window
        found: dict[tuple[str, int], tuple[Hit, SearchPosition]] = {}
        position = start._replace(offset=max(0, start.offset - _OVERLAP)) if newest else start
        for _ in range(_PAGES_A_CALL):
            pages_before, first_index = divmod(position.offset, PAGE_SIZE)
            try:
                with budget.leaving_time_for_names():
                    page = await sources.search.page(query, pages_before + 1, newest=newest)
                    conversations = {hit.conversation.id: hit.conversation for hit in page.hits}
                    allowed = {item.id for item in await sources.rules.readable(conversations.values())}
            except Unavailable as failure:
                if not found:
                    raise
                return _Found(list(found.values()), position, failure)

            for index, hit in enumerate(page.hits):
                at = hit.message.at
                if newest and at < (window.since or 0):
                    return _Found(list(found.values()), None)
                was_shown = at >= start.before if newest else index < first_index
                if was_shown or not window.holds(at) or hit.conversation.id not in allowed:
                    continue
                if len(found) == limit:
                    return _Found(list(found.values()), position)
                offset = pages_before * PAGE_SIZE + index
                position = SearchPosition(window, offset, at) if newest else SearchPosition(window, offset + 1)
                found.setdefault((hit.conversation.id, at), (hit, position))

            if pages_before + 1 >= page.pages:
                return _Found(list(found.values()), None)
            position = position._replace(offset=(pages_before + 1) * PAGE_SIZE)
            # Under rules, a cursor with nothing behind it would tell of hidden hits, so one more hit is looked for.
            is_full = len(found) == limit and not sources.rules.limit_reads
            if is_full or pages_before + 1 == LAST_PAGE:
                break
        return _Found(list(found.values()), position)

    async def _with_ids(self, term: Term) -> tuple[str, tuple[Person, ...]]:
        """Names become IDs, so that Slack does no guessing of its own. Also gives the people whom it took."""
        modifier, value = term.modifier, term.value
        if modifier in ("in:", "-in:"):
            # Leaving a hidden conversation out reveals nothing of it.
            resolve = self._conversations.place if modifier == "in:" else self._sources.places.resolve
            place = await resolve(value)
            return modifier.removesuffix("in:") + term_for(self._conversations.existing(place)), place.people
        if modifier == "to:" and value.lower() in ("me", "@me"):
            return "to:me", ()
        if modifier:
            person = await self._sources.people.resolve(value)
            return f"{modifier}<@{person.id}>", (person,)
        if value.startswith("@") and len(value) > 1:
            with suppress(NotFound, StillLoading):
                person = await self._sources.people.resolve(value)
                return f"<@{person.id}>", (person,)
        return value, ()
