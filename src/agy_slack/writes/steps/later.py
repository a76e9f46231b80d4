"""Steps that change the user's Later list, which only they can see."""

from agy_slack.frozen import frozen
from agy_slack.models import Identity, field_of
from agy_slack.parse.times import SECOND, moment_of
from agy_slack.records.later import LaterItem
from agy_slack.records.log import LoggedStep
from agy_slack.records.messages import Target
from agy_slack.wire import Json
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.steps.step import CannotUndo, Effect, Step, Undoing


async def _open_item(workspace: Workspace, item_id: str) -> LaterItem | None:
    return next((item for item in await workspace.later.open_items() if item.id == item_id), None)


@frozen
class AddToLater(Step):
    kind = "later_add"
    scope = "todos:write"
    adds_something = True

    title: str
    target: Target | None
    due: int

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.target.conversation.id, self.target.message.at) if self.target else (self.title,)

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        source = {"title": self.title}
        if self.target:
            source = {"channel_id": self.target.conversation.id, "message_ts": self.target.message.ts}
        made = await outlet.call("todos.create", date_due=self.due // SECOND or None, **source)
        return Effect(id=str(field_of(made, "todo", "id") or ""))

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return await _open_item(workspace, effect.id) is not None

    def facts(self, effect: Effect) -> Json:
        return {"id": effect.id}

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        """Slack cannot delete an item, so it is marked done."""
        item = await _open_item(workspace, done.facts["id"])
        if item is None:
            raise CannotUndo("It is no longer open.")
        return Undoing([MoveInLater(id=item.id, item=item, is_done=True)])


@frozen
class MoveInLater(Step):
    """One that is neither done nor snoozed is opened again."""

    kind = "later_move"
    scope = "todos:write"

    id: str
    item: LaterItem | None
    """None for one that is done, and so no longer listed."""
    is_done: bool = False
    snoozed_until: int = 0

    @property
    def identity(self) -> tuple[object, ...]:
        return self.id, self.log_kind

    def subject(self, me: Identity) -> object:
        return self.kind, self.id

    @property
    def log_kind(self) -> str:
        if self.is_done:
            return "later_done"
        return "later_snooze" if self.snoozed_until else "later_reopen"

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        status = {"later_done": "completed", "later_snooze": "snoozed", "later_reopen": "pending"}[self.log_kind]
        until = self.snoozed_until // SECOND or None
        await outlet.call("todos.update", todo_id=self.id, status=status, date_snoozed_until=until)
        return Effect(id=self.id)

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return self._is_so_of(await _open_item(workspace, self.id))

    def _is_so_of(self, now: LaterItem | None) -> bool:
        if now is None:
            return self.is_done
        return not self.is_done and now.snoozed_until // SECOND == self.snoozed_until // SECOND

    def facts(self, effect: Effect) -> Json:
        was = self.item
        before = {"was_done": was is None, "was_snoozed_until": was.snoozed_until if was else 0}
        return {"id": self.id, "is_done": self.is_done, "snoozed_until": self.snoozed_until, **before}

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        item_id, until = done.facts["id"], done.facts["was_snoozed_until"]
        if until <= moment_of(workspace.now()):
            until = 0
        item = await _open_item(workspace, item_id)
        made = cls(id=item_id, item=item, is_done=done.facts["is_done"], snoozed_until=done.facts["snoozed_until"])
        change = "" if made._is_so_of(item) else "The item has changed since."
        return Undoing([cls(id=item_id, item=item, is_done=done.facts["was_done"], snoozed_until=until)], change)
