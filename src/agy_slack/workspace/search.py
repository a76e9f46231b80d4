"""Message search, inside a window and the rules."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, NotFound, StillLoading
from agy_slack.models import Message, Person, Place
from agy_slack.parse.query import Query, Term, parse_query
from agy_slack.parse.times import Window
from agy_slack.records.messages import HitCount, Searched, SearchResults
from agy_slack.records.pages import Gap, Limits
from agy_slack.records.positions import Bookmark, SearchPosition
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.history import find_message
from agy_slack.workspace.hit_stream import HitStream, MessageHits
from agy_slack.workspace.showing import show
from agy_slack.workspace.slack_search import LAST_PAGE, Hit, days_around, term_for
from agy_slack.workspace.sources import Sources

_MOST_PARENTS = 30


class Found(NamedTuple):
    query: Query
    position: SearchPosition
    people: tuple[Person, ...]
    """Whom its names were taken to mean."""
    streams: list[HitStream]
    hits: list[Hit]

    @property
    def total(self) -> HitCount | None:
        if self.position.shown:
            return self.position.total
        if all(stream.bookmark is None for stream in self.streams):
            return HitCount(len(self.hits), is_exact=True)
        if self.streams[0].sources.rules.limit_reads:  # Slack's total would tell of what the rules hide.
            return None
        is_exact = len(self.streams) == 1 and self.position.window == Window()
        return HitCount(max(len(self.hits), sum(stream.total for stream in self.streams)), is_exact)

    def blank[Results: Searched](self, kind: type[Results], sort: str, *, links: bool) -> Results:
        """A record of how it was run, with no hits yet."""
        sources = self.streams[0].sources
        return kind(
            now=sources.now(),
            sort=sort,
            window=self.position.window,
            total=self.total,
            loosened_to=str(self.query) if self.position.loosened else "",
            words=self.query.words,
            people_meant=self.people,
            rules_apply=sources.rules.limit_reads,
            with_links=links,
        )


class Search:
    def __init__(self, sources: Sources, conversations: Conversations) -> None:
        self._sources = sources
        self._conversations = conversations

    async def messages(
        self, query: str, start: SearchPosition, *, sort: str, limit: int, links: bool, limits: Limits
    ) -> tuple[SearchResults, SearchPosition | None]:
        sources = self._sources
        found = await self.find(query, start, MessageHits(sources, newest=sort == "newest"), wanted=limit)
        hits = found.hits[:limit]
        places, parents = await budget.both(
            sources.places.labelled(hit.conversation for hit in hits), self._parents(hits)
        )
        wanted: dict[Message, Place] = {hit.message: places[hit.conversation.id] for hit in hits}
        wanted |= {parent: places[hit.conversation.id] for hit, parent in parents.items()}
        shown = await show(sources, wanted)
        blank = found.blank(SearchResults, sort, links=links)

        def first(count: int) -> SearchResults:
            their_parents = dict.fromkeys(shown[parents[hit]] for hit in hits[:count] if hit in parents)
            messages = tuple(shown[hit.message] for hit in hits[:count])
            return replace(blank, messages=messages, parents=tuple(their_parents))

        kept = limits.most_that_fit(len(hits), first)
        rest, gaps = position_after(found, hits[:kept])
        return replace(first(kept), gaps=gaps), rest

    async def find(self, query: str, start: SearchPosition, index: MessageHits, *, wanted: int) -> Found:
        """A query with no hits is loosened until it has some."""
        if closed := self._sources.search.closed:
            raise closed
        typed = parse_query(query)
        ever_wider = [typed, *typed.loosened()]
        found = await self._run(ever_wider[start.loosened], start, index, wanted=wanted)
        is_first_page = not start.bookmarks
        for times, wider in enumerate(ever_wider[1:], 1):
            if not is_first_page or found.hits or any(stream.bookmark for stream in found.streams):
                break
            found = await self._run(wider, start._replace(loosened=times), index, wanted=wanted)
        return found

    async def _run(self, query: Query, start: SearchPosition, index: MessageHits, *, wanted: int) -> Found:
        sources = self._sources
        terms = list(dict.fromkeys([*query.filters, *(term for each in query.alternatives for term in each)]))
        resolved = dict(zip(terms, await budget.together(*map(self._with_ids, terms)), strict=True))
        window = start.window._replace(latest=start.before) if start.before else start.window
        streams = []
        for number, alternative in enumerate(query.alternatives):
            words = [resolved[term][0] for term in (*alternative, *query.filters)]
            text = " ".join([*words, days_around(start.window, sources.zone)]).strip()
            bookmark = start.bookmarks[number] if start.bookmarks else Bookmark()
            streams.append(HitStream(sources, index, text, window, bookmark))
        with budget.leaving_time_for_names():
            await budget.together(*(stream.fetch(wanted, start.shown) for stream in streams))

        hits = _by_time(streams) if index.is_by_time else _by_relevance(streams, rarest_first=start.loosened > 0)
        failures = [stream.failure for stream in streams if stream.failure]
        if failures and not hits:
            raise failures[0]
        people = {person.id: person for _, meant in resolved.values() for person in meant}
        return Found(query, start, tuple(people.values()), streams, hits)

    async def _parents(self, hits: list[Hit]) -> dict[Hit, Message]:
        """For each reply, as far as there is allowance to spare."""
        threads = {(hit.conversation.id, hit.message.root): hit.message for hit in hits if not hit.message.is_reply}
        replies = {hit: (hit.conversation.id, hit.message.root) for hit in hits if hit.message.is_reply}

        async def fetch(channel: str, root: int) -> None:
            with suppress(NotFound, *SLACK_FAILURES), budget.if_spare():
                threads[channel, root] = await find_message(self._sources.api, channel, root)

        unknown = [thread for thread in dict.fromkeys(replies.values()) if thread not in threads]
        await budget.together(*(fetch(*thread) for thread in unknown[:_MOST_PARENTS]))
        return {hit: threads[thread] for hit, thread in replies.items() if thread in threads}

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


def _by_time(streams: list[HitStream]) -> list[Hit]:
    """Only as far back as every alternative has been fetched."""
    unfinished = [stream for stream in streams if stream.bookmark]
    if any(stream.reached is None for stream in unfinished):
        return []
    reached = max((stream.reached or 0 for stream in unfinished), default=0)
    hits = {hit for stream in streams for hit in stream.hits if hit.message.at >= reached}
    return sorted(hits, key=lambda hit: (-hit.message.at, hit.key))


def _by_relevance(streams: list[HitStream], *, rarest_first: bool) -> list[Hit]:
    """Those that fit the most alternatives come first. Then the alternatives take turns."""
    if rarest_first:
        streams = sorted(streams, key=lambda stream: stream.total)
    fits = Counter(hit for stream in streams for hit in stream.hits)
    ranked = sorted(
        ((-fits[hit], rank, turn), hit) for turn, stream in enumerate(streams) for rank, hit in enumerate(stream.hits)
    )
    return list(dict.fromkeys(hit for _, hit in ranked))


def position_after(found: Found, kept: list[Hit]) -> tuple[SearchPosition | None, tuple[Gap, ...]]:
    shown = found.position.shown | {hit.key for hit in kept}
    gaps = [Gap("failure", stream.failure) for stream in found.streams if stream.failure][:1]
    bookmarks = [stream.bookmark_after(shown) for stream in found.streams]
    index = found.streams[0].index
    furthest = index.page_size * LAST_PAGE
    if any(bookmark and bookmark.offset >= furthest for bookmark in bookmarks):
        gaps.append(Gap("search_limit"))
        bookmarks = [each if each and each.offset < furthest else None for each in bookmarks]
    if not any(bookmarks):
        return None, tuple(gaps)
    before = kept[-1].message.at if kept and index.is_by_time else found.position.before
    position = found.position._replace(bookmarks=tuple(bookmarks), shown=shown, before=before, total=found.total)
    return position, tuple(gaps)
