"""Steps that change or remove what the user has posted."""

from itertools import compress

from agy_slack import budget
from agy_slack.errors import NotFound, Refused, SlackRefusal
from agy_slack.frozen import frozen
from agy_slack.models import Identity, Message, Place
from agy_slack.parse.links import Link
from agy_slack.parse.times import MINUTE, moment_of
from agy_slack.records.log import LoggedStep
from agy_slack.records.messages import FileFacts, ScheduledMessage, Target
from agy_slack.wire import Json
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.draft import Draft
from agy_slack.writes.steps.step import (
    CannotUndo,
    ChangedSincePreview,
    Effect,
    Step,
    Undoing,
    checksum,
    kept,
    logged_place,
)
lazy from agy_slack.markup.body import own_lines
lazy from agy_slack.writes.compose import draft_of

# Slack has been seen to accept a cancellation this close to the time, and to post the message all the same.
_LATE_TO_CANCEL = 5 * MINUTE


def owned(workspace: Workspace, target: Target) -> Target:
    """Slack would let an admin's token delete anyone's."""
    if target.message.user != workspace.me.id:
        what = f"Nothing was changed: message {target.shown.ref} is someone else's."
        raise Refused(what, "Only the user's own messages can be edited or deleted.")
    return target


async def is_unchanged(workspace: Workspace, place: Place, was: Message) -> bool:
    try:
        now = await workspace.messages.find(place, was.at, was.root)
    except NotFound:
        return False
    return _content(now) == _content(was)


def _content(message: Message) -> list[object]:
    lines = [[part.element for part in line.parts] or line.box.fields for line in own_lines(message.raw)]
    return [message.raw.get("text"), message.user, lines]


def message_facts(message: Message) -> Json:
    return {"at": message.at, "root": message.root, "checksum": checksum(_content(message))}


async def logged_message(workspace: Workspace, done: LoggedStep) -> tuple[Target, str]:
    """Also says if someone has changed it since."""
    place, link = await logged_place(workspace, done), Link(message=done.facts["at"], thread=done.facts["root"])
    try:
        target = await workspace.messages.target(place, link)
    except NotFound:
        raise CannotUndo("The message has been deleted since.") from None
    if target.message.is_tombstone:
        raise CannotUndo("The message has been deleted since.")
    is_changed = checksum(_content(target.message)) != done.facts["checksum"]
    return target, f"Message {target.shown.ref} has been changed since." if is_changed else ""


async def deleting(workspace: Workspace, target: Target) -> list[Step]:
    """The message, and the user's uploads in it that are shared nowhere else."""
    address = (target.conversation.id, target.message.at)

    async def goes_with_it(file: FileFacts) -> bool:
        try:
            return await workspace.files.own_upload(file.id, address) is not None
        except SlackRefusal:  # Where else it is shared cannot be known, so it stays, and the preview says so.
            return False

    files = [file for file in target.shown.files if file.name]
    verdicts = await budget.together(*map(goes_with_it, files))
    going = list(compress(files, verdicts))
    delete = Delete(target=target, files_kept=tuple(file for file in files if file not in going))
    return [delete, *(DeleteFile(file=file, place=target.place, only_in=address, needs=delete) for file in going)]


@frozen
class OnMessage(Step):
    target: Target

    @property
    def where(self) -> Place:
        return self.target.place

    def facts(self, effect: Effect) -> Json:
        return message_facts(effect.message or self.target.message)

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

    def subject(self, me: Identity) -> object:
        return self.target.conversation.id, self.target.message.at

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

    @property
    def keepsake(self) -> Message:
        return self.target.message

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        old_lines = own_lines(kept(workspace, done, Message).raw)
        if not old_lines:
            raise CannotUndo("The message had no text before, and Slack takes no edit to nothing.")
        target, change = await logged_message(workspace, done)
        return Undoing([Edit(target=target, draft=await draft_of(workspace, old_lines))], change)


@frozen
class Delete(OnOwnMessage):
    kind = "delete"
    why_final = "A deleted message cannot be brought back."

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
    why_final = "A deleted file cannot be brought back."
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
    why_final = "A cancelled message must be scheduled anew."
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
        return self.scheduled.at - moment < _LATE_TO_CANCEL

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        channel = workspace.conversations.existing(self.place).id
        await outlet.call("chat.deleteScheduledMessage", channel=channel, scheduled_message_id=self.scheduled.id)
        return Effect(id=self.scheduled.id, may_not_hold=self.is_late_at(moment_of(workspace.now())))
