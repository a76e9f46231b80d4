"""Uses search to find where something happened, and queues those places for checking."""

from collections import defaultdict

from agy_slack import budget
from agy_slack.errors import SlackRefusal, Unavailable
from agy_slack.markup.pings import pinged
from agy_slack.models import Conversation, Message
from agy_slack.parse.times import Window
from agy_slack.records.unreads import Urgency
from agy_slack.workspace.slack_search import LAST_PAGE, Hit, days_around, term_for
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.unreads.activity import FIRST_PAGE_PATIENCE, Activity, find_activity
from agy_slack.workspace.unreads.progress import PendingCheck, PendingSearch, Progress

_SECONDS = 12
_SEARCHES_AT_ONCE, _PAGES_A_SEARCH = 6, 2
_CALLS_FOR_ACTIVITY, _CALLS_FOR_DMS = 8, 3
_THREADS_PATIENCE = 4
_LIKELIEST_FIRST = ("dm", "group", "private", "public")


class Discovery:
    def __init__(
        self, sources: Sources, progress: Progress, conversations: dict[str, Conversation], my_groups: list[str]
    ) -> None:
        self._sources = sources
        self._progress = progress
        self._conversations = conversations
        self._me = sources.me.id
        self._my_groups = my_groups
        self._in_window = days_around(Window(progress.since), sources.zone)
        self._failure: Unavailable | None = None
        self._my_threads: set[tuple[str, int]] = set()
        self.hits: dict[str, dict[int, Message]] = defaultdict(dict)
        """By conversation and moment."""

    async def start(self) -> None:
        progress = self._progress
        progress.searches = self._searches_for_me()
        with budget.within(_SECONDS):
            finding = budget.together(
                self._all_activity(), self._find("to:me", _CALLS_FOR_DMS), self._find(f"from:<@{self._me}>", 1)
            )
            paging = self._page_through(progress.searches[:_SEARCHES_AT_ONCE], patience=FIRST_PAGE_PATIENCE)
            (activity, dms, written), _ = await budget.both(finding, paging)
            threads = self._search_for_threads(activity)
            progress.searches.append(threads)
            await self._page_through([threads], patience=_THREADS_PATIENCE)

        self._take([*activity.hits, *dms.hits])
        self._take(written.hits, in_my_threads=True)
        contradicts_other_searches = not activity.hits and self.hits
        if not contradicts_other_searches:
            progress.searched_to = activity.complete_from
        for found in (activity, dms):
            if found.failure:
                progress.note_failure(f"Search failed: {found.failure}")
        progress.checks = [PendingCheck(item.id, Urgency.UNLIKELY) for item in self._likeliest_first()]
        self._queue_hits()

    async def resume(self) -> None:
        progress = self._progress
        pages_before = [(search, search.page) for search in progress.searches]
        with budget.within(_SECONDS):
            patience = 0 if progress.checks else FIRST_PAGE_PATIENCE
            await self._page_through(progress.searches[:_SEARCHES_AT_ONCE], patience=patience)
        has_moved = pages_before != [(search, search.page) for search in progress.searches]
        if self._failure and not progress.checks and not has_moved:
            raise self._failure
        self._queue_hits()

    def _searches_for_me(self) -> list[PendingSearch]:
        searches = [PendingSearch(f"{self._in_window} with:<@{self._me}> is:thread", finds_my_threads=True)]
        if self._progress.only != "dms":
            mentions = [f"<@{self._me}>", *(f"<!subteam^{group}>" for group in self._my_groups)]
            searches += [PendingSearch(f"{self._in_window} {mention}") for mention in mentions]
        return searches

    def _search_for_threads(self, activity: Activity) -> PendingSearch:
        """Finding a conversation once hides the rest of it, so threads get a search of their own."""
        terms = [self._in_window, "is:thread"]
        if activity.can_exclude:
            not_mine = (hit.conversation for hit in activity.hits if hit.conversation.id not in self._conversations)
            terms += dict.fromkeys(f"-{term_for(conversation)}" for conversation in not_mine)
        return PendingSearch(" ".join(terms))

    async def _find(self, terms: str, most_calls: int) -> Activity:
        query = f"{self._in_window} {terms}".strip()
        return await find_activity(self._sources.search, query, self._progress.since, most_calls=most_calls)

    async def _all_activity(self) -> Activity:
        found = await self._find("", _CALLS_FOR_ACTIVITY)
        if found.hits or self._sources.search.closed or isinstance(found.failure, Unavailable):
            return found
        # Whether Slack takes a query of only a date is undocumented.
        again = await self._find(f"-from:<@{self._me}>", _CALLS_FOR_ACTIVITY)
        return again if again.hits or found.failure else found

    async def _page_through(self, searches: list[PendingSearch], *, patience: float) -> None:
        async def page_through(search: PendingSearch) -> None:
            for turn in range(_PAGES_A_SEARCH):
                try:
                    with budget.within(patience=patience if turn == 0 else 0):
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
        progress = self._progress
        try:
            page = await self._sources.search.page(search.query, search.page)
        except SlackRefusal as refusal:
            progress.note_failure(f"Search failed: {refusal}")
            return False
        self._take(page.hits, in_my_threads=search.finds_my_threads)
        if search.page >= page.pages or any(hit.message.at < progress.since for hit in page.hits):
            return False
        if search.page == LAST_PAGE:
            progress.note_failure("There were more thread replies or mentions than Slack's search will list.")
            return False
        search.page += 1
        return True

    def _take(self, hits: list[Hit], *, in_my_threads: bool = False) -> None:
        for hit in hits:
            if hit.conversation.id in self._conversations and hit.message.at >= self._progress.since:
                self.hits[hit.conversation.id].setdefault(hit.message.at, hit.message)
                if in_my_threads:
                    self._my_threads.add((hit.conversation.id, hit.message.root))

    def _likeliest_first(self) -> list[Conversation]:
        def rank(conversation: Conversation) -> tuple[int, int]:
            newest_hit = max(self.hits.get(conversation.id, ()), default=0)
            return -newest_hit, _LIKELIEST_FIRST.index(conversation.kind)

        # Slack lists conversations in the order of their making, and the newest are the likeliest to be live.
        newest_first = list(self._conversations.values())[::-1]
        return sorted(newest_first, key=rank)

    def _queue_hits(self) -> None:
        progress = self._progress
        checks = {check.channel: check for check in progress.checks if not check.root}
        hits = [(channel, message) for channel, found in self.hits.items() for message in found.values()]
        for channel, message in sorted(hits, key=lambda hit: -hit[1].at):
            if message.is_reply:
                progress.queue_thread(channel, message.root, self._thread_urgency(channel, message))
            if check := checks.get(channel):
                check.has_search_hits = True
                is_top_level_mention = self._mentions_me(message) and not message.is_reply
                if is_top_level_mention:
                    check.mentions.append(message.at)
                urgency = Urgency.MENTION if is_top_level_mention else Urgency.CHANNEL
                if self._counts_as_dm(channel):
                    urgency = Urgency.DM
                check.urgency = min(check.urgency, progress.if_wanted(urgency))

    def _thread_urgency(self, channel: str, reply: Message) -> Urgency:
        if reply.user == self._me:
            return Urgency.UNLIKELY
        if self._counts_as_dm(channel):
            return Urgency.DM
        if self._mentions_me(reply):
            return Urgency.MENTION
        return Urgency.THREAD if (channel, reply.root) in self._my_threads else Urgency.UNLIKELY

    def _counts_as_dm(self, channel: str) -> bool:
        return self._conversations[channel].is_direct and self._progress.wants(Urgency.DM)

    def _mentions_me(self, message: Message) -> bool:
        return message.user != self._me and not pinged(message).isdisjoint([self._me, *self._my_groups])
