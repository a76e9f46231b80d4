"""Everything that the services draw on. None of it applies the rules, so none of it leaves this package."""

from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Self

from agy_slack.config.model import Settings
from agy_slack.errors import SlackRefusal
from agy_slack.models import Identity, Person
from agy_slack.parse.zones import machine_zone, zone_named
from agy_slack.records.log import Keepsakes
from agy_slack.slack.api import Reader
from agy_slack.store.cache import Cache
from agy_slack.store.state import State
from agy_slack.workspace.backend import Backend
from agy_slack.workspace.directory.conversations import ConversationDirectory
from agy_slack.workspace.directory.people import PeopleDirectory
from agy_slack.workspace.directory.places import Places
from agy_slack.workspace.head_start import HeadStart
from agy_slack.workspace.identity import identify
from agy_slack.workspace.last_run import cache_file, save_joined
from agy_slack.workspace.recent import RecentAnswers
from agy_slack.workspace.rules import Rules
from agy_slack.workspace.slack_search import SlackSearch
lazy from agy_slack.workspace.assumptions import Assumptions


class Sources:
    def __init__(
        self,
        api: Reader,
        me: Identity,
        conversations: ConversationDirectory,
        head_start: HeadStart,
        settings: Settings,
        backend: Backend,
    ) -> None:
        self.api = api
        self.me = me
        self.settings = settings
        self.clock = backend.clock
        self.zone: tzinfo | None = settings.zone
        self.cache = Cache(backend.cache_dir and backend.cache_dir / cache_file(me), backend.clock)
        self.state = State(backend.state_path, backend.clock)
        self.conversations = conversations
        self.recent = RecentAnswers()
        self.head_start = head_start
        self.keepsakes = backend.keepsakes or Keepsakes()
        self.search = SlackSearch(api, me)
        self.people = PeopleDirectory(api, me, self.cache, conversations, self.search)
        self.places = Places(api, me, self.cache, conversations, self.people, self.search)
        self.rules = Rules(settings.rules, self.state, me.team_id, self.cache, conversations, self.people, self.places)

    @classmethod
    async def open(cls, settings: Settings, backend: Backend) -> Self:
        api = Reader(backend.transport, settings.command("login", *backend.login_flags), paced=backend.paced)
        conversations = ConversationDirectory(api)
        head_start = HeadStart(api, conversations, settings, backend)
        try:
            me = await identify(api, settings)
            if api.team_id:  # That list was asked for with no workspace.
                conversations = ConversationDirectory(api)
            sources = cls(api, me, conversations, head_start, settings, backend)
            sources.zone = settings.zone or await sources._profile_zone() or machine_zone()
        except BaseException:
            await head_start.stop()
            raise
        return sources

    async def _profile_zone(self) -> tzinfo | None:
        if self.me.is_bot:
            return None
        with suppress(SlackRefusal):
            if asked_early := self.head_start.profiles.get(self.me.id):
                return zone_named(Person.parse((await asked_early)["user"], self.me).zone)
            if person := await self.people.fetch(self.me.id):
                return zone_named(person.zone)
        return None

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.clock(), self.zone)

    def assumptions(self) -> Assumptions:
        """Read afresh, since the probe runs in another process."""
        return Assumptions.recall(self.cache)

    @property
    def account(self) -> str:
        return f"{self.me.team_id} {self.me.id}"

    @property
    def title(self) -> str:
        if self.me.other_teams:
            return f"{self.me.team} (1 of {self.me.other_teams + 1} workspaces)"
        return self.me.team + (" (demo)" if self.settings.demo else "")

    async def close(self) -> None:
        save_joined(self.cache, self.me.team_id, self.conversations.last_listed)
        await self.head_start.stop()
        await self.people.loader.close()
        await self.places.loader.close()
        self.recent.clear()
        self.cache.close()
        self.state.database.close()
