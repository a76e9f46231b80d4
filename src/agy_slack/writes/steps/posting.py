"""Steps that add something to a conversation: a message, a scheduled message or a file."""

import re
from dataclasses import replace
from datetime import UTC

from agy_slack.frozen import frozen
from agy_slack.markup.body import render_body
from agy_slack.markup.names import Names
from agy_slack.models import Conversation, Identity, Message, Place, field_of, objects
from agy_slack.parse.links import Link
from agy_slack.parse.times import moment_of
from agy_slack.records.messages import FileFacts
from agy_slack.wire import Json
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.credentials import Credential
from agy_slack.writes.destination import Destination
from agy_slack.writes.draft import Draft
from agy_slack.writes.file_sources import FileSource
from agy_slack.writes.steps.changing import Cancel, Delete, DeleteFile, is_unchanged
from agy_slack.writes.steps.step import Effect, Evidence, Step

_MOST_EVIDENCE = 10


@frozen
class Addition(Step):
    needs_membership = True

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

    async def inverse(self, workspace: Workspace, effect: Effect) -> Step | None:
        posted = effect.message
        link = Link(message=posted.at, thread=posted.root) if posted else None
        return Delete(target=await workspace.messages.target(self._place_after(effect), link))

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
        sent = await outlet.call("chat.scheduleMessage", post_at=self.due // 1_000_000, **self._payload(conversation))
        return Effect(conversation, id=str(sent["scheduled_message_id"]))

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return self.due <= moment_of(workspace.now()) or await self.inverse(workspace, effect) is not None

    async def inverse(self, workspace: Workspace, effect: Effect) -> Step | None:
        waiting = await workspace.messages.scheduled(self._place_after(effect))
        return next(
            (Cancel(scheduled=item, place=self._place_after(effect)) for item in waiting if item.id == effect.id), None
        )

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
        shared = await outlet.call(
            "files.completeUploadExternal",
            files=[{"id": file_id, "title": self.file.name}],
            channel_id=conversation.id,
            thread_ts=self.to.thread_ts,
            blocks=self.comment.blocks
            if self.comment
            else None,  # With an `initial_comment`, Slack would ignore these.
        )
        link = field_of(next(iter(objects(shared.get("files"))), None), "permalink") or ""
        return Effect(conversation, id=file_id, link=link)

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return await workspace.files.exists(effect.id)

    async def inverse(self, workspace: Workspace, effect: Effect) -> Step | None:
        return DeleteFile(file=FileFacts(effect.id, self.file.name, "", self.file.size, effect.link), place=self.where)

    async def has_twin(self, workspace: Workspace, since: int) -> bool:
        _, own = await workspace.messages.own_since(self.where, self.to.root, since)
        files = (file for message in own for file in objects(message.raw.get("files")))
        return any(file.get("title") == self.file.name and file.get("size") == self.file.size for file in files)


def _wording(message: Json) -> list[str]:
    """Only its words, since Slack stores emoji and links in its own way."""
    text = render_body(message, Names(UTC)).words.text
    return re.findall(r"[^\W_]+", re.sub(r":[\w+-]+:", " ", text))
