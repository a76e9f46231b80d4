"""Steps that mark something: a reaction, a pin, a read marker or the user's status."""

from dataclasses import replace

from agy_slack.errors import NotFound, SlackRefusal
from agy_slack.frozen import frozen
from agy_slack.models import Identity, Place, as_ts
from agy_slack.records.listings import Status
from agy_slack.records.messages import ShownMessage
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.steps.changing import OnMessage
from agy_slack.writes.steps.step import Effect, Step, channel_scope

_ALREADY_SO = ("already_reacted", "no_reaction", "already_pinned", "no_pin", "not_pinned")


@frozen
class Toggle(OnMessage):
    runs_in_order = False

    remove: bool

    async def _toggle(self, outlet: Outlet, family: str, **params: str) -> Effect:
        method = f"{family}.{'remove' if self.remove else 'add'}"
        try:
            await outlet.call(method, channel=self.target.conversation.id, timestamp=self.target.message.ts, **params)
        except SlackRefusal as refusal:
            if refusal.code not in _ALREADY_SO:
                raise
            return self._effect(was_already_so=True)
        return self._effect()

    async def inverse(self, workspace: Workspace, effect: Effect) -> Step | None:
        return None if effect.was_already_so else replace(self, remove=not self.remove)


@frozen
class React(Toggle):
    kind = "react"
    scope = "reactions:write"

    emoji: str

    @property
    def identity(self) -> tuple[object, ...]:
        return self.target.message.at, self.emoji, self.remove

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        return await self._toggle(outlet, "reactions", name=self.emoji)

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        try:
            now = await self._target_now(workspace)
        except NotFound:
            return False
        is_there = self.emoji in now.message.reactions_by(workspace.me.id)
        return is_there != self.remove


@frozen
class Pin(Toggle):
    kind = "pin"
    scope = "pins:write"
    needs_membership = True

    @property
    def identity(self) -> tuple[object, ...]:
        return self.target.message.at, self.remove

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        return await self._toggle(outlet, "pins")

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        is_there = any(pinned.at == self.target.message.at for pinned in await workspace.messages.pinned(self.where))
        return is_there != self.remove


@frozen
class MarkRead(Step):
    kind = "mark_read"
    needs_membership = True
    runs_in_order = False

    place: Place
    was_at: int
    """The marker at the preview."""
    up_to: int
    newest: ShownMessage | None = None
    unread: int = 0
    has_more_unread: bool = False
    mentions: int = 0

    @property
    def where(self) -> Place:
        return self.place

    @property
    def identity(self) -> tuple[object, ...]:
        return ()

    def scopes(self, me: Identity) -> list[str]:
        return [channel_scope(self.place.conversation, me)]

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        # Slack would move the marker backwards, over what the user has read since the preview.
        if self.up_to > self.was_at and await self.still_stands(workspace, Effect()):
            return Effect(was_already_so=True)
        channel = workspace.conversations.existing(self.place).id
        await outlet.call("conversations.mark", channel=channel, ts=as_ts(self.up_to))
        return Effect()

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return await workspace.conversations.read_marker(self.place) >= self.up_to

    async def inverse(self, workspace: Workspace, effect: Effect) -> Step | None:
        if effect.was_already_so or not self.was_at:  # Slack takes no marker from before every message.
            return None
        return MarkRead(place=self.place, was_at=self.up_to, up_to=self.was_at)


@frozen
class SetStatus(Step):
    """An empty status clears it."""

    kind = "status"
    scope = "users.profile:write"

    status: Status
    was: Status

    @property
    def identity(self) -> tuple[object, ...]:
        return self.status.emoji, self.status.text

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        status = self.status
        profile = {
            "status_text": status.text,
            "status_emoji": status.emoji,
            "status_expiration": status.until // 1_000_000,
        }
        await outlet.call("users.profile.set", profile=profile)
        return Effect()

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        now, wanted = await workspace.people.own_status(), self.status
        # Slack gives a text without an emoji one of its own.
        has_emoji = now.emoji == wanted.emoji or (bool(wanted.text) and not wanted.emoji)
        return has_emoji and now.text == wanted.text and now.until // 1_000_000 == wanted.until // 1_000_000

    async def inverse(self, workspace: Workspace, effect: Effect) -> Step | None:
        return SetStatus(status=self.was, was=self.status)
