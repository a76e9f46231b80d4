"""Steps that add something to a conversation: a message, a scheduled message or a file."""

import re
from dataclasses import replace
from datetime import UTC

from agy_slack.errors import Hint
from agy_slack.frozen import frozen
from agy_slack.models import Conversation, Identity, Message, Place, objects
from agy_slack.parse.links import Link
from agy_slack.parse.times import SECOND, moment_of
from agy_slack.records.log import LoggedStep
from agy_slack.wire import Json
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.credentials import Credential
from agy_slack.writes.destination import Destination
from agy_slack.writes.draft import Draft
from agy_slack.writes.file_sources import FileSource
from agy_slack.writes.steps.changing import (
    Cancel,
    DeleteFile,
    deleting,
    is_unchanged,
    logged_message,
    message_facts,
    owned,
)
from agy_slack.writes.steps.step import CannotUndo, Effect, Evidence, Step, Undoing, checksum, logged_place
lazy from agy_slack.markup.body import render_body
lazy from agy_slack.markup.names import Names

_MOST_EVIDENCE = 10


@frozen
class Addition(Step):
    needs_membership = True
    adds_something = True

    to: Destination

    @property
    def where(self) -> Place:
        return self.to.place

    def scopes(self, me: Identity) -> list[str]:
        if self.where.conversation:
            return [self.scope]
        return [self.scope, "im:write" if len(self.where.people) == 1 else "mpim:write"]

    async def recheck(self, workspace: Workspace) -> None:
        await self.to.check_thread(workspace)

    async def evidence(self, workspace: Workspace, since: int) -> Evidence | None:
        place, own = await workspace.messages.own_since(self.where, self.to.root, since)
        return Evidence(place, await workspace.messages.show(place, own[-_MOST_EVIDENCE:]) if own else [])

    def in_new_channel(self, channel: Conversation) -> Step:
        return replace(self, to=self.to._replace(place=replace(self.where, conversation=channel)))

    def _place_after(self, effect: Effect) -> Place:
        return replace(self.where, conversation=effect.conversation)


@frozen
class NewMessage(Addition):
    scope = "chat:write"

    draft: Draft
    is_broadcast: bool = False

    @property
    def identity(self) -> tuple[object, ...]:
        return self.draft.blocks, self.to.root

    @property
    def outgoing(self) -> Draft:
        return self.draft

    def _payload(self, conversation: Conversation) -> Json:
        return {
            "channel": conversation.id,
            "text": self.draft.fallback,
            "blocks": self.draft.blocks,
            "thread_ts": self.to.thread_ts,
            "reply_broadcast": self.is_broadcast or None,
            "unfurl_links": False,
            "unfurl_media": False,
        }


@frozen
class Post(NewMessage):
    kind = "post"

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        conversation = await outlet.open(self.where)
        sent = await outlet.call("chat.postMessage", unfurl_app_links=False, **self._payload(conversation))
        stored = sent.get("message") or {"thread_ts": self.to.thread_ts, "text": self.draft.fallback}
        posted = Message.parse(stored | {"ts": sent["ts"]})
        ref, link = workspace.messages.cite(conversation.id, posted)
        return Effect(conversation, posted, ref, link=link)

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return effect.message is not None and await is_unchanged(workspace, self._place_after(effect), effect.message)

    def facts(self, effect: Effect) -> Json:
        return message_facts(effect.message) if effect.message else {}

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        target, change = await logged_message(workspace, done)
        return Undoing(await deleting(workspace, owned(workspace, target)), change)

    async def has_twin(self, workspace: Workspace, since: int) -> bool:
        _, own = await workspace.messages.own_since(self.where, self.to.root, since)
        wanted = _wording({"blocks": self.draft.blocks})
        return any(_wording(message.raw) == wanted for message in own)


@frozen
class Schedule(NewMessage):
    kind = "schedule"

    due: int

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        conversation = await outlet.open(self.where)
        sent = await outlet.call("chat.scheduleMessage", post_at=self.due // SECOND, **self._payload(conversation))
        return Effect(conversation, id=str(sent["scheduled_message_id"]))

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        if self.due <= moment_of(workspace.now()):
            return True
        return any(item.id == effect.id for item in await workspace.messages.scheduled(self._place_after(effect)))

    def subject(self, me: Identity) -> object:
        return self.fingerprint(me), self.due

    def facts(self, effect: Effect) -> Json:
        return {"id": effect.id}

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        place = await logged_place(workspace, done)
        for item in await workspace.messages.scheduled(place):
            if item.id == done.facts["id"]:
                return Undoing([Cancel(scheduled=item, place=place)])
        raise CannotUndo("It has been sent or cancelled since.", Hint("slack_delete"), " deletes a sent message.")

    async def has_twin(self, workspace: Workspace, since: int) -> bool:
        waiting = await workspace.messages.scheduled(self.where) if self.where.conversation else []
        wanted = _wording({"text": self.draft.fallback})
        return any(_wording({"text": item.fallback}) == wanted for item in waiting)

    async def evidence(self, workspace: Workspace, since: int) -> Evidence | None:
        return None


@frozen
class Upload(Addition):
    kind = "upload"
    scope = "files:write"

    file: FileSource
    comment: Draft | None

    @property
    def identity(self) -> tuple[object, ...]:
        return self.file.name, self.file.digest, self.to.root

    @property
    def outgoing(self) -> Draft | None:
        return self.comment

    def credential(self) -> Credential | None:
        return self.file.credential or super().credential()

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        file_id = await outlet.stage_file(self.file.name, await self.file.load())
        conversation = await outlet.open(self.where)
        comment_blocks = self.comment.blocks if self.comment else None
        shared = await outlet.call(
            "files.completeUploadExternal",
            files=[{"id": file_id, "title": self.file.name}],
            channel_id=conversation.id,
            thread_ts=self.to.thread_ts,
            blocks=comment_blocks,  # With an `initial_comment`, Slack would ignore these.
        )
        files = objects(shared.get("files"))
        link = files[0].get("permalink") if files else None
        return Effect(conversation, id=file_id, link=link or "")

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return await workspace.files.exists(effect.id)

    def facts(self, effect: Effect) -> Json:
        return {"id": effect.id, "comment": checksum(_wording({"blocks": self.comment.blocks}) if self.comment else [])}

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        file_id, place = done.facts["id"], await logged_place(workspace, done)
        if not await workspace.files.exists(file_id):
            raise CannotUndo("The file has been deleted since.")
        here = sorted(share for share in await workspace.files.messages_with(file_id) if share.channel == done.channel)
        if not here:  # Slack makes the message a moment after the upload.
            if orphan := await workspace.files.own_upload(file_id, None):
                return Undoing([DeleteFile(file=orphan, place=place)])
            raise CannotUndo("Its message has gone, and the file has been shared elsewhere since.")

        target = owned(workspace, await workspace.messages.target(place, Link(message=here[0].at, thread=here[0].root)))
        steps = await deleting(workspace, target)
        if len(steps) == 1:
            return Undoing(steps, "The file has been shared elsewhere since.")
        is_changed = checksum(_wording(target.message.raw)) != done.facts["comment"]
        return Undoing(steps, f"Message {target.shown.ref} has been changed since." if is_changed else "")

    async def has_twin(self, workspace: Workspace, since: int) -> bool:
        _, own = await workspace.messages.own_since(self.where, self.to.root, since)
        files = (file for message in own for file in objects(message.raw.get("files")))
        return any(file.get("title") == self.file.name and file.get("size") == self.file.size for file in files)


def _wording(message: Json) -> list[str]:
    """Only its words, since Slack stores emoji and links in its own way."""
    text = render_body(message, Names(UTC)).words.text
    return re.findall(r"[^\W_]+", re.sub(r":[\w+-]+:", " ", text))
