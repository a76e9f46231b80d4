"""What a tool is handed: services that obey the rules. Nothing in it can write to Slack."""

from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agy_slack.records.probe import ProbeReport
    from agy_slack.workspace.arrivals import Arrivals
    from agy_slack.workspace.availability import Availability
    from agy_slack.workspace.completion import Completion
    from agy_slack.workspace.conversations import Conversations
    from agy_slack.workspace.cursors import Cursors
    from agy_slack.workspace.emoji import Emoji
    from agy_slack.workspace.files.attachments import Attachments
    from agy_slack.workspace.files.editing import Canvases
    from agy_slack.workspace.files.search import FileSearch
    from agy_slack.workspace.files.service import Files
    from agy_slack.workspace.health import Health
    from agy_slack.workspace.later import Later
    from agy_slack.workspace.log import WriteLog
    from agy_slack.workspace.messages import Messages
    from agy_slack.workspace.methods import Methods
    from agy_slack.workspace.overviews.service import Overviews
    from agy_slack.workspace.people import People
    from agy_slack.workspace.reading import Windows
    from agy_slack.workspace.search import Search
    from agy_slack.workspace.sources import Sources
    from agy_slack.workspace.unreads.service import UnreadsService


class Workspace:
    """Each service is imported on first use, so that neither the tool list nor another command waits for it."""

    def __init__(self, sources: "Sources", token_source: str) -> None:
        self._sources = sources
        self._token_source = token_source
        self.me = sources.me
        self.settings = sources.settings
        self.title = sources.title

    @cached_property
    def conversations(self) -> "Conversations":
        from agy_slack.workspace.conversations import Conversations

        return Conversations(self._sources)

    @cached_property
    def people(self) -> "People":
        from agy_slack.workspace.people import People

        return People(self._sources, self.conversations)

    @cached_property
    def messages(self) -> "Messages":
        from agy_slack.workspace.messages import Messages

        return Messages(self._sources, self.conversations)

    @cached_property
    def search(self) -> "Search":
        from agy_slack.workspace.search import Search

        return Search(self._sources, self.conversations)

    @cached_property
    def cursors(self) -> "Cursors":
        from agy_slack.workspace.cursors import Cursors

        return Cursors(self._sources)

    @cached_property
    def completion(self) -> "Completion":
        from agy_slack.workspace.completion import Completion

        return Completion(self._sources)

    @cached_property
    def health(self) -> "Health":
        from agy_slack.workspace.health import Health

        return Health(self._sources, self._token_source)

    @cached_property
    def files(self) -> "Files":
        from agy_slack.workspace.files.service import Files

        return Files(self._sources)

    @cached_property
    def availability(self) -> "Availability":
        from agy_slack.workspace.availability import Availability

        return Availability(self._sources)

    @cached_property
    def arrivals(self) -> "Arrivals":
        from agy_slack.workspace.arrivals import Arrivals

        return Arrivals(self._sources, self.conversations)

    @cached_property
    def windows(self) -> "Windows":
        from agy_slack.workspace.reading import Windows

        return Windows(self._sources, self.conversations)

    @cached_property
    def overviews(self) -> "Overviews":
        from agy_slack.workspace.overviews.service import Overviews

        return Overviews(self._sources, self.conversations, self.search)

    @cached_property
    def unreads(self) -> "UnreadsService":
        from agy_slack.workspace.unreads.service import UnreadsService

        return UnreadsService(self._sources, self.conversations)

    @cached_property
    def file_search(self) -> "FileSearch":
        from agy_slack.workspace.files.search import FileSearch

        return FileSearch(self._sources, self.search)

    @cached_property
    def attachments(self) -> "Attachments":
        from agy_slack.workspace.files.attachments import Attachments

        return Attachments(self._sources, self.files)

    @cached_property
    def log(self) -> "WriteLog":
        from agy_slack.workspace.log import WriteLog

        return WriteLog(self._sources)

    @cached_property
    def emoji(self) -> "Emoji":
        from agy_slack.workspace.emoji import Emoji

        return Emoji(self._sources)

    @cached_property
    def later(self) -> "Later":
        from agy_slack.workspace.later import Later

        return Later(self._sources)

    @cached_property
    def canvases(self) -> "Canvases":
        from agy_slack.workspace.files.editing import Canvases

        return Canvases(self._sources, self.files)

    @cached_property
    def methods(self) -> "Methods":
        from agy_slack.workspace.methods import Methods

        return Methods(self._sources)

    async def probe(self) -> "ProbeReport":
        from agy_slack.workspace.probe.service import Probe

        return await Probe(self._sources).run()

    def now(self) -> datetime:
        return self._sources.now()

    async def begin_call(self) -> None:
        self._sources.people.loader.start()
        self._sources.places.loader.start()
        await self._sources.rules.catch_up()

    async def close(self) -> None:
        await self._sources.close()
