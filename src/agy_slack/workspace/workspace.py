"""One signed-in workspace: what a tool is handed. Nothing in it can write to Slack."""

import asyncio
import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from agy_slack import budget
from agy_slack.config.model import Settings
from agy_slack.errors import NotFound, Problem, SlackRefusal
from agy_slack.models import Conversation, Identity, Place
from agy_slack.slack.api import Reader
from agy_slack.store.cache import Cache
from agy_slack.text import one_line
from agy_slack.wire import Reply
from agy_slack.workspace.conversations import Conversations
from agy_slack.workspace.people import People
from agy_slack.workspace.places import NoSuchChannel, Places
from agy_slack.workspace.rules import Rules
from agy_slack.workspace.search import Search

CACHE_FILES = "names1-{}.sqlite"


def zone_named(name: str) -> ZoneInfo | None:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    return None


def machine_zone() -> ZoneInfo:
    import tzlocal

    return tzlocal.get_localzone()


def _identity(reply: Reply) -> Identity:
    body, scopes = reply.body or {}, reply.headers.get("x-oauth-scopes")
    return Identity(
        id=body["user_id"],
        handle=one_line(body.get("user") or ""),
        team=one_line(body.get("team") or ""),
        team_id=body.get("team_id") or "",
        org_id=body.get("enterprise_id") or "",
        url=body.get("url") or "",
        is_bot=bool(body.get("bot_id")),
        scopes=frozenset(scope.strip() for scope in scopes.split(",")) if scopes else None,
    )


class Workspace:
    zone: tzinfo
    token_source: str

    def __init__(
        self,
        api: Reader,
        me: Identity,
        conversations: Conversations,
        cache: Cache,
        settings: Settings,
    ) -> None:
        self.api, self.me, self.conversations, self.cache, self.settings = api, me, conversations, cache, settings
        self.search = Search(api, me)
        self.people = People(api, me, cache, conversations, self.search)
        self.places = Places(api, me, cache, conversations, self.people, self.search)
        self.rules = Rules(settings.rules, conversations, self.people, self.places)

    @classmethod
    async def open(cls, api: Reader, settings: Settings, cache_dir: Path | None, clock: Callable[[], float]) -> Self:
        conversations = Conversations(api)
        # Nearly every call needs the list, so it travels beside the sign-in. A failure is met again where it matters.
        listing = asyncio.ensure_future(conversations.mine())
        try:
            me = _identity(await api.reply("auth.test"))
            owner = hashlib.sha256(f"{me.url} {me.team_id} {me.id}".encode()).hexdigest()[:16]
            cache = Cache(cache_dir and cache_dir / CACHE_FILES.format(owner), clock)
            workspace = cls(api, me, conversations, cache, settings)
            workspace.zone = settings.zone or await workspace._profile_zone() or machine_zone()
        finally:
            await budget.stop(listing)
        return workspace

    async def _profile_zone(self) -> ZoneInfo | None:
        with suppress(SlackRefusal):
            if not self.me.is_bot and (person := await self.people.fetch(self.me.id)):
                return zone_named(person.zone)
        return None

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.cache.clock(), self.zone)

    @property
    def title(self) -> str:
        return self.me.team + (" (demo)" if self.settings.demo else "")

    def load_directory(self) -> None:
        self.people.directory.start()
        self.places.directory.start()

    def changed(self) -> None:
        """After a write, nothing remembered from before it may answer for Slack."""
        self.api.stop_sharing()
        self.conversations.changed()

    async def place(self, text: str, *, writing: bool = False) -> Place:
        """The place that the text names, if the rules allow it."""
        try:
            place = await self.places.resolve(text, verify=writing)
        except NoSuchChannel as missing:
            similar = ", ".join(f"#{item.name}" for item in await self.rules.readable(missing.similar))
            raise NotFound(missing.what, f"Similar: {similar}." if similar else missing.fix) from None
        await self.rules.check(place, writing=writing)
        return place

    def conversation_of(self, place: Place) -> Conversation:
        if place.conversation:
            return place.conversation
        hidden: Problem | None = self.conversations.unlisted.get("dm" if len(place.people) == 1 else "group")
        raise hidden or NotFound(f"You have no DM with {place.label} yet.", "slack_send would start one.")

    async def close(self) -> None:
        await self.people.directory.close()
        await self.places.directory.close()
        # For shell completion: the directory has public channels only.
        joined = [(c.id, c.name, c.kind, c.archived) for c in self.conversations.last_listed if not c.is_direct]
        if joined:
            self.cache.set_note("joined", "", json.dumps(joined), 30 * 86_400)
        self.cache.close()
