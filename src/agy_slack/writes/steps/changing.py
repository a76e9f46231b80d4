"""Steps that change or remove what the user has posted."""

from agy_slack.errors import NotFound, Refused, SlackRefusal
from agy_slack.frozen import frozen
from agy_slack.markup.body import own_lines
from agy_slack.models import Message, Place
from agy_slack.parse.links import Link
from agy_slack.parse.times import moment_of
from agy_slack.records.messages import FileFacts, ScheduledMessage
from agy_slack.workspace.messages import Target
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.draft import Draft
from agy_slack.writes.steps.step import ChangedSincePreview, Effect, Step

# Slack has been seen to accept a cancellation this close to the time, and to post the message all the same.
LATE_CANCEL_MICROSECONDS = 300_000_000


async def own_message(workspace: Workspace, channel: str | None, message: str) -> Target:
    """Slack would let an admin's token delete anyone's."""
    target = await workspace.messages.to_change(channel, message)
    if target.message.user != workspace.me.id:
        what = f"Nothing was changed: message {target.shown.ref} is someone else's."
        raise Refused(what, "Only the user's own messages can be edited or deleted.")
    return target


async def is_unchanged(workspace: Workspace, place: Place, was: Message) -> bool:
    try:
        now = await workspace.messages.find(place, was.at, was.root)
    except NotFound:
        return False
    return all(now.raw.get(key) == was.raw.get(key) for key in ("text", "user")) and _content(now) == _content(was)


def _content(message: Message) -> list[object]:
    return [line.parts or line.box.fields for line in own_lines(message.raw)]


@frozen
class OnMessage(Step):
    target: Target

    @property
    def where(self) -> Place:
        return self.target.place

    def _effect(self, *, message: Message | None = None, was_already_so: bool = False) -> Effect:
        shown = self.target.shown
        return Effect(
            message=message or self.target.message, ref=shown.ref, link=shown.link, was_already_so=was_already_so
        )

    async def _target_now(self, workspace: Workspace) -> Target:
        message = self.target.message
        return await workspace.messages.target(self.where, Link(message=message.at, thread=message.root))


@frozen
class OnOwnMessage(OnMessage):
    scope = "chat:write"

    async def recheck(self, workspace: Workspace) -> None:
        if not await is_unchanged(workspace, self.where, self.target.message):
            raise ChangedSincePreview("the message")


@frozen
class Edit(OnOwnMessage):
    kind = "edit"

    draft: Draft

    @property
    def identity(self) -> tuple[object, ...]:
        return self.target.message.at, self.draft.fallback, self.draft.plain_text

    @property
    def outgoing(self) -> Draft:
        return self.draft

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        was = self.target.message
        content = {"text": self.draft.fallback, "blocks": self.draft.blocks}
        edited = await outlet.call(
            "chat.update", channel=self.target.conversation.id, ts=was.ts, parse="none", **content
        )
        return self._effect(message=Message.parse(was.raw | content | (edited.get("message") or {})))

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return effect.message is not None and await is_unchanged(workspace, self.where, effect.message)

    async def inverse(self, workspace: Workspace, effect: Effect) -> Step | None:
        from agy_slack.writes.compose import draft_of  # Slow to import.

        old_lines = own_lines(self.target.message.raw)
        if not old_lines:  # Slack takes no edit to nothing.
            return None
        return Edit(target=await self._target_now(workspace), draft=await draft_of(workspace, old_lines))


@frozen
class Delete(OnOwnMessage):
    kind = "delete"

    files_kept: tuple[FileFacts, ...] = ()

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.target.message.at,)

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        await outlet.call("chat.delete", channel=self.target.conversation.id, ts=self.target.message.ts)
        return self._effect()._replace(link="")


@frozen
class DeleteFile(Step):
    kind = "delete_file"
    scope = "files:write"

    file: FileFacts
    place: Place | None
    only_in: tuple[str, int] | None = None
    """The message that holds it. It must not have been shared anywhere else since the preview."""

    @property
    def where(self) -> Place | None:
        return self.place

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.file.id,)

    async def recheck(self, workspace: Workspace) -> None:
        files = workspace.files
        if await files.own_upload(self.file.id, self.only_in) is None and await files.exists(self.file.id):
            raise ChangedSincePreview("where its file is shared")

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        try:
            await outlet.call("files.delete", file=self.file.id)
        except SlackRefusal as refusal:
            if refusal.code not in ("file_deleted", "file_not_found"):  # Slack may take it with its message.
                raise
        return Effect(id=self.file.id)


@frozen
class Cancel(Step):
    kind = "cancel"
    scope = "chat:write"

    scheduled: ScheduledMessage
    place: Place

    @property
    def where(self) -> Place:
        return self.place

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.scheduled.id,)

    def is_late_at(self, moment: int) -> bool:
        return self.scheduled.at - moment < LATE_CANCEL_MICROSECONDS

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        channel = workspace.conversations.existing(self.place).id
        await outlet.call("chat.deleteScheduledMessage", channel=channel, scheduled_message_id=self.scheduled.id)
        return Effect(id=self.scheduled.id, may_not_hold=self.is_late_at(moment_of(workspace.now())))
