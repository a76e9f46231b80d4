"""Steps that make a channel and furnish it."""

from dataclasses import replace

from agy_slack import budget
from agy_slack.errors import SlackRefusal
from agy_slack.frozen import frozen
from agy_slack.markup.fallback import escape
from agy_slack.models import Conversation, Identity, Person, Place, objects
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.steps.step import Effect, Step, channel_scope


@frozen
class OnChannel(Step):
    channel: Conversation
    """Until it is created, its ID is only a stand-in."""

    @property
    def where(self) -> Place:
        return Place(f"#{self.channel.name}", self.channel)

    def scopes(self, me: Identity) -> list[str]:
        return [channel_scope(self.channel, me)]

    def in_new_channel(self, channel: Conversation) -> Step:
        return replace(self, channel=channel)


@frozen
class CreateChannel(OnChannel):
    kind = "create_channel"

    @property
    def identity(self) -> tuple[object, ...]:
        return ()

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
    was: str = ""

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.topic,)

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        await outlet.call("conversations.setTopic", channel=self.channel.id, topic=escape(self.topic))
        return Effect()

    async def inverse(self, workspace: Workspace, effect: Effect) -> Step | None:
        return SetTopic(channel=self.channel, topic=self.was, was=self.topic)


@frozen
class Invite(OnChannel):
    kind = "invite"

    people: tuple[Person, ...]

    @property
    def identity(self) -> tuple[object, ...]:
        return tuple(sorted(person.id for person in self.people))

    async def recheck(self, workspace: Workspace) -> None:
        now = await workspace.conversations.refreshed(Place("", None, self.people))
        await budget.together(*map(workspace.conversations.check_invitee, now.people))

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        ids = ",".join(person.id for person in self.people)
        reply = await outlet.call("conversations.invite", channel=self.channel.id, users=ids, force=True)
        errors = (error for error in objects(reply.get("errors")) if error.get("error") != "already_in_channel")
        refused = {error.get("user"): str(error.get("error")) for error in errors}
        if left_out := [person for person in self.people if person.id in refused]:
            names = ", ".join(person.label for person in left_out)
            code = refused[left_out[0].id]
            raise SlackRefusal(
                code, f"Slack invited the others, but would not invite {names} ({code}).", "Ask a workspace admin."
            )
        return Effect()
