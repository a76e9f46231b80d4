"""File search, inside a window and the rules."""

import re
from contextlib import suppress
from dataclasses import replace

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, BadInput, Hint, NotFound, SlackRefusal
from agy_slack.markup.document import string
from agy_slack.models import Conversation
from agy_slack.parse.names import fold
from agy_slack.parse.times import Window
from agy_slack.records.pages import Limits
from agy_slack.records.positions import SearchPosition
from agy_slack.records.texts import FileResults, FoundFile
from agy_slack.text import one_line, quoted
from agy_slack.workspace.files.service import Files
from agy_slack.workspace.files.sharing import channels_with, file_facts, file_info, is_file_readable
from agy_slack.workspace.hit_stream import MessageHits
from agy_slack.workspace.search import Search, position_after
from agy_slack.workspace.slack_search import Hit, Hits
from agy_slack.workspace.sources import Sources

# Under rules each hit costs a call, so fewer are fetched at once.
_PAGE_SIZE_UNDER_RULES = 25
_MOST_PLACES = 3
_FILE_NAME = re.compile(r'[^/:,"]+\.\w{1,10}')


class _FileHits(MessageHits):
    def __init__(self, sources: Sources, *, newest: bool) -> None:
        super().__init__(sources, newest=False)  # Slack may order a canvas by when it was last edited.
        self._newest = newest
        if sources.rules.limit_reads:
            self.page_size = _PAGE_SIZE_UNDER_RULES

    async def page(self, query: str, number: int) -> Hits:
        return await self.sources.search.page_of_files(query, number, newest=self._newest, size=self.page_size)

    async def allowed(self, hits: list[Hit]) -> list[Hit]:
        if not self.sources.rules.limit_reads:
            return hits
        verdicts = await budget.together(*map(self._is_allowed, hits))
        return [hit for hit, is_allowed in zip(hits, verdicts, strict=True) if is_allowed]

    async def _is_allowed(self, hit: Hit) -> bool:
        """A hit may list none of the places where it is shared."""
        try:
            return await is_file_readable(self.sources, await file_info(self.sources, hit.key))
        except SlackRefusal as refusal:
            if refusal.code == "missing_scope":
                raise
            return False


class FileSearch:
    def __init__(self, sources: Sources, search: Search, files: Files) -> None:
        self._files = files
        self._sources = sources
        self._search = search
        self._found_by_name: dict[str, str] = {}
        """So that a file's later pages need no search."""

    async def page(
        self, query: str, start: SearchPosition, *, sort: str, limit: int, links: bool, limits: Limits
    ) -> tuple[FileResults, SearchPosition | None]:
        found = await self._search.find(query, start, _FileHits(self._sources, newest=sort == "newest"), wanted=limit)
        hits = sorted(found.hits, key=lambda hit: -hit.message.at) if sort == "newest" else found.hits
        files = await self._described(hits[:limit])
        blank = found.blank(FileResults, sort, links=links)
        kept = limits.most_that_fit(len(files), lambda count: replace(blank, files=files[:count]))
        rest, gaps = position_after(found, hits[:kept])
        return replace(blank, files=files[:kept], gaps=gaps), rest

    async def id_of(self, text: str, *, is_continued: bool = False) -> str:
        """As `Files.named`, but it also takes a name such as plan.pdf, where only one file has that."""
        name = text.strip()
        if not _FILE_NAME.fullmatch(name):
            return await self._files.named(text)
        if is_continued and name in self._found_by_name:
            return self._found_by_name[name]
        index = _FileHits(self._sources, newest=True)
        found = await self._search.find(f'"{name}"', SearchPosition(Window()), index, wanted=index.page_size)
        named = [hit.key for hit in found.hits if fold(file_facts(hit.message.raw).name) == fold(name)]
        if len(named) == 1 and not any(stream.bookmark for stream in found.streams):
            self._found_by_name[name] = named[0]
            return named[0]
        listing = Hint("slack_search", query=name, kind="files")
        if named:
            raise BadInput(f"More than one file may be called {quoted(name)}.", "Give an ID from ", listing, ".")
        raise NotFound(f"Search finds no file called {quoted(name)}.", "Give its ID or link, or try ", listing, ".")

    async def _described(self, hits: list[Hit]) -> tuple[FoundFile, ...]:
        sources = self._sources
        where = {hit: sorted(channels_with(hit.message.raw))[:_MOST_PLACES] for hit in hits}
        with budget.briefly():
            owners, conversations = await budget.both(
                sources.people.known(hit.message.user for hit in hits if hit.message.user),
                budget.together(*map(self._readable, {channel for listed in where.values() for channel in listed})),
            )
            places = await sources.places.labelled(filter(None, conversations))
        return tuple(
            FoundFile(
                file=file_facts(hit.message.raw),
                title=one_line(string(hit.message.raw.get("title"))),
                kind=one_line(string(hit.message.raw.get("pretty_type") or hit.message.raw.get("filetype")), 30),
                at=hit.message.at,
                owner=owners.get(hit.message.user),
                places=tuple(places[channel] for channel in where[hit] if channel in places),
            )
            for hit in hits
        )

    async def _readable(self, channel_id: str) -> Conversation | None:
        with suppress(*SLACK_FAILURES):
            conversation = await self._sources.conversations.get(channel_id)
            if conversation and await self._sources.rules.allows(conversation):
                return conversation
        return None
