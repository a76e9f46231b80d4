"""Gathers what an overview counts, afresh from Slack on each call."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Unavailable
from agy_slack.markup.pings import pinged
from agy_slack.models import Conversation, Message, Person, Place
from agy_slack.parse.times import Window, moment_of
from agy_slack.records.messages import Target
from agy_slack.records.overviews import Overview
from agy_slack.records.pages import Gap
from agy_slack.records.positions import END_OF_TIME, ReplyRange, SearchPosition
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.history import LARGEST_HISTORY_PAGE, History, fetch_replies
from agy_slack.workspace.hit_stream import MessageHits
from agy_slack.workspace.old_threads import find_old_threads
from agy_slack.workspace.overviews.summary import MOST_THREADS, OpenThread, summarise
from agy_slack.workspace.search import Found, Search
from agy_slack.workspace.sources import Sources

_MOST_HISTORY_PAGES, _MOST_THREADS_OPENED = 20, 40
_SECONDS_TO_WALK = 12
_HITS_FOR_A_SEARCH, _HITS_FOR_A_PERSON = 500, 300
_MOST_COMPANIONS = 10
_UNKNOWN_SIZE = 1000  # So that a thread which only search has told of is opened.


@dataclass
class _Walked:
    messages: dict[Message, Conversation] = field(default_factory=dict)
    threads: dict[tuple[Conversation, int], int] = field(default_factory=dict)
    """Each with how many replies it may have in the window."""
    stopped_at: int | None = None
    gaps: list[Gap] = field(default_factory=list)


class Overviews:
    def __init__(self, sources: Sources, conversations: Conversations, search: Search) -> None:
        self._sources = sources
        self._conversations = conversations
        self._search = search
        self._newest_first = MessageHits(sources, newest=True)

    async def of_window(self, places: list[Place], window: Window, *, with_replies: bool) -> Overview:
        walked = _Walked()
        with budget.within(_SECONDS_TO_WALK, need=budget.Need.ESSENTIAL):
            pages = max(1, _MOST_HISTORY_PAGES // len(places))
            await budget.together(*(self._walk(place, window, pages, walked, with_replies) for place in places))
        busiest = sorted(walked.threads, key=walked.threads.__getitem__, reverse=True)
        opened = await self._open(busiest[:_MOST_THREADS_OPENED] if with_replies else [], window)
        for thread in opened:
            walked.messages |= {reply: thread.conversation for reply in thread.replies if not reply.is_broadcast}
            del walked.threads[thread.conversation, thread.parent.at]
        threads = sorted((each for each in opened if each.replies), key=lambda each: -len(each.replies))
        about = ", ".join(place.label for place in places)
        return replace(
            await summarise(self._sources, "window", about, walked.messages, threads),
            window=window,
            counted_from=walked.stopped_at,
            threads_not_opened=len(walked.threads),
            gaps=tuple(walked.gaps),
        )

    async def of_thread(self, target: Target, window: Window) -> Overview:
        conversation = await self._conversations.readable(target.place)
        found = await fetch_replies(self._sources.api, conversation.id, ReplyRange.within(target.message.root, window))
        if found.failure:
            raise found.failure
        messages = dict.fromkeys([found.parent or target.message, *found.messages], conversation)
        about = f"a thread in {target.place.label}"
        return replace(await summarise(self._sources, "window", about, messages, []), window=window)

    async def of_search(self, query: str, window: Window) -> Overview:
        found = await self._search.find(query, SearchPosition(window), self._newest_first, wanted=_HITS_FOR_A_SEARCH)
        overview = await summarise(self._sources, "search", "", _hits_of(found), await self._threads_of(found))
        return replace(
            self._with_coverage(overview, found),
            window=window,
            people_meant=found.people,
            loosened_to=str(found.query) if found.position.loosened else "",
        )

    async def of_person(self, person: Person) -> Overview:
        start = SearchPosition(Window())
        found = await self._search.find(f"from:<@{person.id}>", start, self._newest_first, wanted=_HITS_FOR_A_PERSON)
        threads = await self._threads_of(found)
        met = Counter(user for hit in found.hits for user in pinged(hit.message) if user.startswith(("U", "W")))
        met.update(message.user for thread in threads for message in (thread.parent, *thread.replies))
        met.update(self._sources.me.id for hit in found.hits if hit.conversation.is_direct)
        del met[person.id], met[""]
        most_met = met.most_common(_MOST_COMPANIONS)
        people, overview = await budget.both(
            self._sources.people.known(user for user, _ in most_met),
            summarise(self._sources, "person", person.label, _hits_of(found), threads),
        )
        companions = tuple((people[user], count) for user, count in most_met if user in people)
        return replace(self._with_coverage(overview, found), companions=companions)

    def _with_coverage(self, overview: Overview, found: Found) -> Overview:
        counted_from = None
        if any(stream.bookmark for stream in found.streams):
            end = found.position.window.latest or moment_of(overview.now)
            counted_from = found.hits[-1].message.at if found.hits else end
        failures = [Gap("not_checked", stream.failure) for stream in found.streams if stream.failure]
        return replace(
            overview,
            total=found.total,
            counted_from=counted_from,
            rules_apply=self._sources.rules.limit_reads,
            gaps=tuple(failures[:1]),
        )

    async def _walk(self, place: Place, window: Window, pages: int, walked: _Walked, with_replies: bool) -> None:
        if self._conversations.has_no_dm(place):
            return
        conversation = await self._conversations.readable(place)
        history = History(self._sources.api, conversation.id, window.latest or END_OF_TIME, LARGEST_HISTORY_PAGE)
        fetched: list[Message] = []
        since = window.since or 0
        try:
            for _ in range(pages):
                if not history.exhausted and history.latest >= since:
                    fetched += await history.more()
        except Unavailable as failure:
            if not fetched:
                raise
            walked.gaps.append(Gap("not_checked", failure, where=place.label))
        in_window = [message for message in fetched if message.at >= since]
        walked.messages |= {message: conversation for message in in_window if not message.is_notice}
        walked.threads |= {(conversation, each.at): each.reply_count for each in in_window if each.reply_count}
        if not history.exhausted and history.latest >= since:
            walked.stopped_at = max(walked.stopped_at or 0, history.latest + 1)
        elif history.limited and len(in_window) == len(fetched):
            walked.gaps.append(Gap("free_plan"))
        elif since and with_replies:
            before = fetched[len(in_window) :]
            old = await find_old_threads(self._sources, conversation, window, history, in_window, before)
            walked.threads |= {
                (conversation, root): parent.reply_count if parent else _UNKNOWN_SIZE
                for root, parent in old.parents.items()
            }
            if old.scanned_to and old.search_problem:
                walked.gaps.append(Gap("older_parents", old.search_problem, moment=old.scanned_to, where=place.label))

    async def _threads_of(self, found: Found) -> list[OpenThread]:
        """Those with the most hits. A hit does not say whether it has replies, so a few more are looked at."""
        conversations = {hit.conversation.id: hit.conversation for hit in found.hits}
        weights: Counter[tuple[Conversation, int]] = Counter()
        for hit in found.hits:
            weights[conversations[hit.conversation.id], hit.message.root] += 2 if hit.message.is_reply else 1
        opened = await self._open((thread for thread, _ in weights.most_common(2 * MOST_THREADS)), Window())

        def busyness(thread: OpenThread) -> tuple[int, int]:
            return weights[thread.conversation, thread.parent.at], len(thread.replies)

        return sorted((thread for thread in opened if thread.replies), key=busyness, reverse=True)

    async def _open(self, threads: Iterable[tuple[Conversation, int]], window: Window) -> list[OpenThread]:
        """As many as there is allowance to spare for."""

        async def fetch(conversation: Conversation, root: int) -> OpenThread | None:
            with suppress(*SLACK_FAILURES), budget.if_spare():
                found = await fetch_replies(self._sources.api, conversation.id, ReplyRange.within(root, window))
                if found.parent and not found.failure:
                    return OpenThread(conversation, found.parent, found.messages)
            return None

        return list(filter(None, await budget.together(*(fetch(*thread) for thread in threads))))


def _hits_of(found: Found) -> dict[Message, Conversation]:
    return {hit.message: hit.conversation for hit in found.hits}
