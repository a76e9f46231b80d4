"""What the gate checks of a plan, before its preview and again after its approval."""

from collections.abc import Iterable

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, SlackRefusal
from agy_slack.models import Place
from agy_slack.parse.times import moment_of
from agy_slack.workspace.conversations import check_open
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.steps.step import ChangedSincePreview, Step

_TWIN_MICROSECONDS = 24 * 3_600_000_000


def _places(steps: Iterable[Step]) -> list[Place]:
    """Each once, so that steps share their checks."""
    return list(dict.fromkeys(step.where for step in steps if step.where))


async def check_allowed(workspace: Workspace, steps: Iterable[Step]) -> None:
    await budget.together(*map(workspace.conversations.check_writable, _places(steps)))


def check_possible(workspace: Workspace, outlet: Outlet, step: Step) -> None:
    """What is known to fail does so before anyone is asked to approve it."""
    for scope in step.scopes(workspace.me):
        if refusal := outlet.lacks(scope, "this write"):
            raise refusal
    place = step.where
    if not place or not place.conversation or place.conversation.is_direct or not step.needs_membership:
        return
    may_post_anywhere = step.scope == "chat:write" and "chat:write.public" in (workspace.me.scopes or ())
    if place.conversation.member is False and not may_post_anywhere:
        fix = "Invite the bot to it" if workspace.me.is_bot else "Join it in Slack"
        raise SlackRefusal("not_in_channel", f"This account is not in {place.label}.", f"{fix}, and try again.")


async def check_unchanged(workspace: Workspace, steps: list[Step]) -> None:
    places = (_check_place_unchanged(workspace, place) for place in _places(steps))
    await budget.together(*places, *(step.recheck(workspace) for step in steps))


async def _check_place_unchanged(workspace: Workspace, previewed: Place) -> None:
    now = await workspace.conversations.refreshed(previewed)
    if _name(now) != _name(previewed):
        raise ChangedSincePreview(previewed.label)
    if _audience(now) != _audience(previewed):
        raise ChangedSincePreview(f"who can see {previewed.label}")
    check_open(now)
    await workspace.conversations.check_writable(now)


def _name(place: Place) -> object:
    return place.conversation and place.conversation.name, [person.handle for person in place.people]


def _audience(place: Place) -> object:
    return place.conversation and place.conversation.kind, place.has_outsiders


async def may_have_twin(workspace: Workspace, steps: Iterable[Step]) -> bool:
    since = moment_of(workspace.now()) - _TWIN_MICROSECONDS
    try:
        return any(await budget.together(*(step.has_twin(workspace, since) for step in steps)))
    except SLACK_FAILURES:
        return True
