"""What a tool is handed: services that obey the rules. Nothing in it can write to Slack."""

from datetime import datetime
from functools import cached_property

lazy from agy_slack.records.probe import ProbeReport
lazy from agy_slack.workspace.arrivals import Arrivals
lazy from agy_slack.workspace.availability import Availability
lazy from agy_slack.workspace.completion import Completion
lazy from agy_slack.workspace.conversations import Conversations
lazy from agy_slack.workspace.cursors import Cursors
lazy from agy_slack.workspace.emoji import Emoji
lazy from agy_slack.workspace.files.attachments import Attachments
lazy from agy_slack.workspace.files.editing import Canvases
lazy from agy_slack.workspace.files.search import FileSearch
lazy from agy_slack.workspace.files.service import Files
lazy from agy_slack.workspace.health import Health
lazy from agy_slack.workspace.later import Later
lazy from agy_slack.workspace.log import WriteLog
lazy from agy_slack.workspace.messages import Messages
lazy from agy_slack.workspace.methods import Methods
lazy from agy_slack.workspace.overviews.service import Overviews
lazy from agy_slack.workspace.people import People
lazy from agy_slack.workspace.probe.service import Probe
lazy from agy_slack.workspace.reading import Windows
lazy from agy_slack.workspace.search import Search
lazy from agy_slack.workspace.sources import Sources
lazy from agy_slack.workspace.unreads.service import UnreadsService


class Workspace:
    """Each service is imported on first use, so that neither the tool list nor another command waits for it."""

    def __init__(self, sources: Sources, token_source: str) -> None:
        self._sources = sources
        self._token_source = token_source
        self.me = sources.me
        self.settings = sources.settings
        self.title = sources.title

    @cached_property
    def conversations(self) -> Conversations:
        return Conversations(self._sources)

    @cached_property
    def people(self) -> People:
        return People(self._sources, self.conversations)

    @cached_property
    def messages(self) -> Messages:
        return Messages(self._sources, self.conversations)

    @cached_property
    def search(self) -> Search:
        return Search(self._sources, self.conversations)

    @cached_property
    def cursors(self) -> Cursors:
        return Cursors(self._sources)

    @cached_property
    def completion(self) -> Completion:
        return Completion(self._sources)

    @cached_property
    def health(self) -> Health:
        return Health(self._sources, self._token_source)

    @cached_property
    def files(self) -> Files:
        return Files(self._sources)

    @cached_property
    def availability(self) -> Availability:
        return Availability(self._sources)

    @cached_property
    def arrivals(self) -> Arrivals:
        return Arrivals(self._sources, self.conversations)

    @cached_property
    def windows(self) -> Windows:
        return Windows(self._sources, self.conversations)

    @cached_property
    def overviews(self) -> Overviews:
        return Overviews(self._sources, self.conversations, self.search)

    @cached_property
    def unreads(self) -> UnreadsService:
        return UnreadsService(self._sources, self.conversations)

    @cached_property
    def file_search(self) -> FileSearch:
        return FileSearch(self._sources, self.search, self.files)

    @cached_property
    def attachments(self) -> Attachments:
        return Attachments(self._sources, self.files)

    @cached_property
    def log(self) -> WriteLog:
        return WriteLog(self._sources)

    @cached_property
    def emoji(self) -> Emoji:
        return Emoji(self._sources)

    @cached_property
    def later(self) -> Later:
        return Later(self._sources)

    @cached_property
    def canvases(self) -> Canvases:
        return Canvases(self._sources, self.files)

    @cached_property
    def methods(self) -> Methods:
        return Methods(self._sources)

    async def probe(self) -> ProbeReport:
        return await Probe(self._sources).run()

    def now(self) -> datetime:
        return self._sources.now()

    async def begin_call(self) -> None:
        self._sources.people.loader.start()
        self._sources.places.loader.start()
        await self._sources.rules.catch_up()

    async def close(self) -> None:
        await self._sources.close()
