"""Steps that make a channel or change one."""

from dataclasses import replace
from typing import Literal

from agy_slack import budget
from agy_slack.errors import SlackRefusal
from agy_slack.frozen import frozen
from agy_slack.models import Conversation, Identity, Person, Place, objects
from agy_slack.records.log import LoggedStep
from agy_slack.wire import Json
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.steps.step import (
    CannotUndo,
    ChangedSincePreview,
    Effect,
    PartlyDone,
    Step,
    Undoing,
    channel_scope,
    kept,
    logged_place,
)


@frozen
class OnChannel(Step):
    channel: Conversation
    """Until it is created, its ID is only a stand-in."""

    @property
    def needs_membership(self) -> bool:
        return True

    @property
    def where(self) -> Place:
        return Place(f"#{self.channel.name}", self.channel)

    def scopes(self, me: Identity) -> list[str]:
        return [channel_scope(self.channel, me)]

    def in_new_channel(self, channel: Conversation) -> Step:
        return replace(self, channel=channel)

    async def _as_it_is_now(self, workspace: Workspace) -> Conversation | None:
        return (await workspace.conversations.refreshed(self.where)).conversation


@frozen
class CreateChannel(OnChannel):
    kind = "create_channel"
    why_final = "An app cannot delete a channel. It can be archived."

    @property
    def identity(self) -> tuple[object, ...]:
        return ()

    @property
    def opens_the_way(self) -> bool:
        return True

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        made = await outlet.create_channel(self.channel.name, private=self.channel.kind == "private")
        return Effect(made, id=made.id, link=f"{workspace.me.url.rstrip('/')}/archives/{made.id}")

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        now = (await workspace.conversations.refreshed(Place("", effect.conversation))).conversation
        return now is not None and now.name == self.channel.name and not now.archived


@frozen
class SetTopic(OnChannel):
    kind = "set_topic"

    topic: str
    """In Slack's markup."""

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.topic,)

    def subject(self, me: Identity) -> object:
        return self.kind, self.channel.id

    async def recheck(self, workspace: Workspace) -> None:
        if not self.undoes:
            return
        now = await self._as_it_is_now(workspace)
        if now and now.own_topic != self.channel.own_topic:
            raise ChangedSincePreview("the topic")

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        await outlet.call("conversations.setTopic", channel=self.channel.id, topic=self.topic)
        return Effect()

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        if self.needs and self.needs.kind == CreateChannel.kind:  # That step answers for the new channel.
            return True
        now = await self._as_it_is_now(workspace)
        return now is not None and _words(now.own_topic) == _words(self.topic)

    @property
    def keepsake(self) -> SetTopic:
        return self

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        made, channel = kept(workspace, done, cls), await _logged_channel(workspace, done)
        change = "" if _words(channel.own_topic) == _words(made.topic) else "The topic has changed since."
        return Undoing([cls(channel=channel, topic=made.channel.own_topic)], change)


@frozen
class Rename(OnChannel):
    kind = "rename"

    name: str

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.name,)

    def subject(self, me: Identity) -> object:
        return self.kind, self.channel.id

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        await outlet.call("conversations.rename", channel=self.channel.id, name=self.name)
        return Effect()

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        now = await self._as_it_is_now(workspace)
        return now is not None and now.name == self.name

    def facts(self, effect: Effect) -> Json:
        return {"was": self.channel.name, "name": self.name}

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        channel = await _logged_channel(workspace, done)
        change = "" if channel.name == done.facts["name"] else "It has been renamed again since."
        return Undoing([cls(channel=channel, name=done.facts["was"])], change)


ChannelAction = Literal["join", "leave", "archive", "unarchive"]
_OPPOSITES: dict[str, ChannelAction] = {
    "join": "leave",
    "leave": "join",
    "archive": "unarchive",
    "unarchive": "archive",
}
_ALREADY_SO = {"leave": "not_in_channel", "archive": "already_archived", "unarchive": "not_archived"}


@frozen
class ChangeStanding(OnChannel):
    """Whether the user is in a channel, or whether it is open."""

    kind = "standing"

    action: ChannelAction

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.action,)

    def subject(self, me: Identity) -> object:
        return self.kind, self.channel.id, frozenset((self.action, _OPPOSITES[self.action]))

    @property
    def log_kind(self) -> str:
        return self.action

    @property
    def opens_the_way(self) -> bool:
        return self.action in ("join", "unarchive")

    @property
    def needs_membership(self) -> bool:
        return self.action == "archive"

    @property
    def needs_open_channel(self) -> bool:
        return self.action != "unarchive"

    def scopes(self, me: Identity) -> list[str]:
        return ["channels:join"] if me.is_bot and self.action == "join" else super().scopes(me)

    def is_so_of(self, channel: Conversation | None) -> bool:
        """A private channel that the user has left is None."""
        if channel is None:
            return self.action == "leave"
        match self.action:
            case "join":
                return bool(channel.member)
            case "leave":
                return not channel.member
            case "archive":
                return channel.archived
            case "unarchive":
                return not channel.archived

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        try:
            answer = await outlet.call(f"conversations.{self.action}", channel=self.channel.id)
        except SlackRefusal as refusal:
            if refusal.code != _ALREADY_SO.get(self.action):
                raise
            return Effect(was_already_so=True)
        return Effect(was_already_so=answer.get("warning") == "already_in_channel")

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return self.is_so_of(await self._as_it_is_now(workspace))

    def facts(self, effect: Effect) -> Json:
        return {"is_private": self.channel.kind == "private"}

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        if done.kind == "leave" and done.facts["is_private"]:
            raise CannotUndo("Only a member can let you back into a private channel.")
        return Undoing([cls(channel=await _logged_channel(workspace, done), action=_OPPOSITES[done.kind])])


async def _logged_channel(workspace: Workspace, done: LoggedStep) -> Conversation:
    return workspace.conversations.existing(await logged_place(workspace, done))


def _words(topic: str) -> str:
    """Slack puts brackets around an address."""
    return topic.replace("<", "").replace(">", "")


@frozen
class Invite(OnChannel):
    kind = "invite"
    why_final = "Those invited have been notified, and can be removed only in Slack."

    people: tuple[Person, ...]

    @property
    def identity(self) -> tuple[object, ...]:
        return tuple(sorted(person.id for person in self.people))

    async def recheck(self, workspace: Workspace) -> None:
        now = await workspace.conversations.refreshed(Place("", None, self.people))
        await budget.together(*map(workspace.conversations.check_invitee, now.people))

    async def _are_all_members(self, workspace: Workspace) -> bool:
        """Slack's error names no one, so it may be about only one of several."""
        if len(self.people) == 1:
            return True
        members = await workspace.people.membership(f"<#{self.channel.id}>")
        return all(person.id in members.ids for person in self.people)

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        ids = ",".join(person.id for person in self.people)
        try:
            reply = await outlet.call("conversations.invite", channel=self.channel.id, users=ids, force=True)
        except SlackRefusal as refusal:
            if refusal.code != "already_in_channel" or not await self._are_all_members(workspace):
                raise
            return Effect(was_already_so=True)
        errors = (error for error in objects(reply.get("errors")) if error.get("error") != "already_in_channel")
        refused = {error.get("user"): str(error.get("error")) for error in errors}
        if left_out := [person for person in self.people if person.id in refused]:
            names = ", ".join(person.label for person in left_out)
            code = refused[left_out[0].id]
            raise PartlyDone(
                code, f"Slack invited the others, but would not invite {names} ({code}).", "Ask a workspace admin."
            )
        return Effect()
