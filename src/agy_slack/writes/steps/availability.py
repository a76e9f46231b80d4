"""Steps that say whether the user is about: their status, and do-not-disturb."""

import math

from agy_slack.errors import SlackRefusal
from agy_slack.frozen import frozen
from agy_slack.models import Identity
from agy_slack.parse.times import MINUTE, SECOND, moment_of
from agy_slack.records.listings import NO_END, Status
from agy_slack.records.log import LoggedStep
from agy_slack.wire import Json
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.steps.step import CannotUndo, Effect, Step, Undoing, kept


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

    def subject(self, me: Identity) -> object:
        return self.kind

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        status = self.status
        profile = {
            "status_text": status.text,
            "status_emoji": status.emoji,
            "status_expiration": status.until // SECOND,
        }
        await outlet.call("users.profile.set", profile=profile)
        return Effect()

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        return self._shows_as(await workspace.people.own_status())

    def _shows_as(self, now: Status) -> bool:
        wanted = self.status
        # Slack gives a text without an emoji one of its own.
        has_emoji = now.emoji == wanted.emoji or (bool(wanted.text) and not wanted.emoji)
        return has_emoji and now.text == wanted.text and now.until // SECOND == wanted.until // SECOND

    @property
    def keepsake(self) -> SetStatus:
        return self

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        made, now = kept(workspace, done, cls), await workspace.people.own_status()
        has_expired = 0 < made.was.until <= moment_of(workspace.now())
        change = "" if cls._shows_as(made, now) else "Your status has changed since."
        return Undoing([cls(status=Status() if has_expired else made.was, was=now)], change)


@frozen
class Snooze(Step):
    kind = "dnd"
    scope = "dnd:write"

    until: int
    """A moment, or 0 to turn notifications back on."""
    was_until: int | None
    """None if Slack would not say."""

    @property
    def identity(self) -> tuple[object, ...]:
        return (bool(self.until),)

    def subject(self, me: Identity) -> object:
        return self.kind

    async def perform(self, workspace: Workspace, outlet: Outlet) -> Effect:
        if self.until:
            minutes = math.ceil((self.until - moment_of(workspace.now())) / MINUTE)
            await outlet.call("dnd.setSnooze", num_minutes=max(1, minutes))
            return Effect()
        try:
            await outlet.call("dnd.endSnooze")
        except SlackRefusal as refusal:
            if refusal.code != "snooze_not_active":
                raise
            return Effect(was_already_so=True)
        return Effect()

    async def still_stands(self, workspace: Workspace, effect: Effect) -> bool:
        now = await workspace.availability.own_snooze()
        return now is None or _is_about(now, self.until)

    def facts(self, effect: Effect) -> Json:
        return {"until": self.until, "was_until": self.was_until}

    @classmethod
    async def undo(cls, workspace: Workspace, done: LoggedStep) -> Undoing:
        until, was_until = done.facts["until"], done.facts["was_until"]
        if was_until is None and not until:
            raise CannotUndo("Slack did not say how long notifications had been paused for.")
        if was_until == NO_END:
            raise CannotUndo("Notifications had been paused with no end, which only Slack itself can set.")
        now = await workspace.availability.own_snooze()
        back_to = was_until if was_until and was_until > moment_of(workspace.now()) else 0
        change = "" if now is None or _is_about(now, until) else "Do-not-disturb has changed since."
        return Undoing([cls(until=back_to, was_until=now)], change)


def _is_about(moment: int, other: int) -> bool:
    """Slack counts a snooze in whole minutes."""
    return abs(moment - other) <= 2 * MINUTE
