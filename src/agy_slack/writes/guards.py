"""What the gate checks of a plan, before its preview and again after its approval."""

from collections.abc import Iterable, Mapping

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Hint, SlackRefusal
from agy_slack.models import Conversation, Place
from agy_slack.parse.times import DAY, moment_of
from agy_slack.workspace.closed import check_open
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.steps.step import ChangedSincePreview, Step

_MOST_FETCHED_SINGLY = 10
"""Past this, one listing answers for them all, since a call for each would use up the allowance."""


def _places(steps: Iterable[Step]) -> list[Place]:
    """Each once, so that steps share their checks."""
    return list(dict.fromkeys(place for step in steps for place in step.places))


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
    if place.conversation.member is False and not may_post_anywhere and not _comes_after_opening(step):
        what = f"This account is not in {place.label}."
        if workspace.me.is_bot:
            raise SlackRefusal("not_in_channel", what, "Invite the bot to it, and try again.")
        join = Hint("slack_manage_channel", channel=place.label, action="join")
        raise SlackRefusal("not_in_channel", what, "Join it in Slack or with ", join, ", and try again.")


def _comes_after_opening(step: Step) -> bool:
    return step.needs is not None and step.needs.opens_the_way


async def check_unchanged(workspace: Workspace, steps: list[Step]) -> None:
    places = _places(steps)
    listed = await workspace.conversations.joined_now() if len(places) > _MOST_FETCHED_SINGLY else {}
    checks = (
        _check_place_unchanged(workspace, place, [step for step in steps if place in step.places], listed)
        for place in places
    )
    await budget.together(*checks, *(step.recheck(workspace) for step in steps))


async def _check_place_unchanged(
    workspace: Workspace, previewed: Place, steps: list[Step], listed: Mapping[str, Conversation]
) -> None:
    with_people = any(step.is_seen_by_others for step in steps)
    now = await workspace.conversations.refreshed(previewed, listed, with_people=with_people)
    if _name(now) != _name(previewed):
        raise ChangedSincePreview(previewed.label)
    if _audience(now) != _audience(previewed):
        raise ChangedSincePreview(f"who can see {previewed.label}")
    if steps[0].needs_open_channel:  # Otherwise it is being unarchived.
        check_open(now)
    await workspace.conversations.check_writable(now)


def _name(place: Place) -> object:
    return place.conversation and place.conversation.name, [person.handle for person in place.people]


def _audience(place: Place) -> object:
    return place.conversation and place.conversation.kind, place.has_outsiders


async def may_have_twin(workspace: Workspace, steps: Iterable[Step]) -> bool:
    since = moment_of(workspace.now()) - DAY
    try:
        return any(await budget.together(*(step.has_twin(workspace, since) for step in steps)))
    except SLACK_FAILURES:
        return True
