"""Steps that make or change a canvas."""

from dataclasses import replace

from agy_slack.frozen import frozen
from agy_slack.models import Conversation, Identity, Place
from agy_slack.wire import Json
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.steps.step import ChangedSincePreview, Effect, Step
lazy from agy_slack.workspace.files.editing import Canvas
lazy from agy_slack.writes.canvas_text import CanvasText

# A field's type is imported at once, unless it goes by an alias.
type _CanvasText = CanvasText
type _Canvas = Canvas


@frozen
class OnCanvas(Step):
    scope = "canvases:write"

    text: _CanvasText

    @property
    def _content(self) -> Json:
        return {"type": "markdown", "markdown": self.text.markdown}


@frozen
class CreateCanvas(OnCanvas):
    kind = "canvas_create"
    adds_something = True

    title: str
    place: Place | None

    @property
    def where(self) -> Place | None:
        return self.place

    @property
    def needs_membership(self) -> bool:
        return True

    @property
    def identity(self) -> tuple[object, ...]:
        return self.title, self.text.markdown

    def in_new_channel(self, channel: Conversation) -> Step:
        return replace(self, place=Place(f"#{channel.name}", channel))

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        conversation = await outlet.open(self.place) if self.place else None
        channel_id = conversation.id if conversation else None
        made = await outlet.call(
            "canvases.create", title=self.title, document_content=self._content, channel_id=channel_id
        )
        me, canvas_id = workspace.me, str(made["canvas_id"])
        return Effect(conversation, id=canvas_id, link=f"{me.url.rstrip('/')}/docs/{me.team_id}/{canvas_id}")

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return await workspace.files.exists(effect.id)


@frozen
class ChangeCanvas(OnCanvas):
    canvas: _Canvas

    @property
    def where(self) -> Place | None:
        return next(iter(self.canvas.places), None)

    @property
    def places(self) -> list[Place]:
        return list(self.canvas.places)

    @property
    def needs_open_channel(self) -> bool:
        """A canvas lives on after a channel that it was shared in is archived."""
        return False

    @property
    def identity(self) -> tuple[object, ...]:
        return self.canvas.facts.id, self.text.markdown

    def subject(self, me: Identity) -> object:
        return self.canvas.facts.id

    async def recheck(self, workspace: Workspace) -> None:
        """Slack's edit takes no version, so only this keeps a colleague's change from being overwritten."""
        now = await self._as_it_is_now(workspace)
        if now.markdown != self.canvas.markdown:
            raise ChangedSincePreview("the canvas")
        if {place.label for place in now.places} - {place.label for place in self.places}:
            raise ChangedSincePreview("where the canvas is shared")

    async def _as_it_is_now(self, workspace: Workspace) -> Canvas:
        return await workspace.canvases.to_change(self.canvas.facts.id, self.where)

    async def _edit(self, outlet: Outlet, operation: str) -> Effect:
        changes = [{"operation": operation, "document_content": self._content}]
        await outlet.call("canvases.edit", canvas_id=self.canvas.facts.id, changes=changes)
        return Effect(id=self.canvas.facts.id, link=self.canvas.facts.link)

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return (await self._as_it_is_now(workspace)).markdown != self.canvas.markdown


@frozen
class AppendToCanvas(ChangeCanvas):
    kind = "canvas_append"
    adds_something = True

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        return await self._edit(outlet, "insert_at_end")


@frozen
class ReplaceCanvas(ChangeCanvas):
    kind = "canvas_replace"

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        await self.recheck(workspace)  # In a batch, earlier steps may have taken many seconds.
        return await self._edit(outlet, "replace")
