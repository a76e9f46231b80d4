"""What the gate asks Slack around a write: whether its target still stands, and whether it arrived."""

from datetime import datetime

from agy_slack import budget
from agy_slack.errors import BadInput, Problem, Refused
from agy_slack.markup.fence import fence
from agy_slack.markup.messages import Transcript
from agy_slack.models import Place
from agy_slack.parse.names import CHANNEL_ID
from agy_slack.parse.times import moment_of
from agy_slack.workspace.messages import History, Stretch, fetch_replies
from agy_slack.workspace.naming import show_all
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.action import Action

_CLOCK_SKEW = 60_000_000


def changed_since_preview(what: str) -> Refused:
    return Refused(f"Nothing was done: {what} has changed since the preview.", "Make the call again for a new one.")


def check_open(place: Place) -> None:
    if place.conversation and place.conversation.archived:
        raise BadInput(f"{place.label} is archived, so nothing was changed.", "Unarchive it in Slack, or pick another.")
    for person in place.people:
        if person.deleted and len(place.people) == 1:
            raise BadInput(f"@{person.handle}'s account is deactivated, so nothing was changed.", "Pick someone else.")


async def check_unchanged(workspace: Workspace, action: Action) -> None:
    checks = [_check_place(workspace, place) for place in action.places]
    await budget.together(*checks, *([action.recheck()] if action.recheck else []))


async def _check_place(workspace: Workspace, place: Place) -> None:
    was = place.conversation
    if was and not CHANNEL_ID.fullmatch(was.id):  # A channel that this action will create.
        return
    channel = was if was is None or was.is_direct else await workspace.conversations.fetch(was.id)
    people = await budget.together(*(workspace.people.fetch(person.id, 0) for person in place.people))
    now = Place(place.label, channel, tuple(new or old for new, old in zip(people, place.people, strict=True)))
    if _outline(now) != _outline(place):
        raise changed_since_preview(place.label)
    check_open(now)
    await workspace.rules.check(now, writing=True)


def _outline(place: Place) -> object:
    channel = place.conversation
    return channel and (channel.name, channel.kind, channel.shared), [(p.id, p.handle) for p in place.people]


async def evidence(workspace: Workspace, action: Action, started: datetime) -> str:
    """The user's own messages there since the attempt."""
    if isinstance(action.evidence, str):
        return action.evidence
    place, since = action.places[0], moment_of(started) - _CLOCK_SKEW
    try:
        if place.conversation is None:
            place = await workspace.places.resolve(",".join(f"<@{person.id}>" for person in place.people))
        channel = workspace.conversation_of(place).id
        if action.evidence:
            replies = await fetch_replies(workspace.api, channel, Stretch(action.evidence, since))
            if replies.failure:
                raise replies.failure
            recent = replies.messages
        else:
            recent = (await History(workspace.api, channel).more())[::-1]
        own = [message for message in recent if message.user == workspace.me.id and message.at >= since][-10:]
        transcript = Transcript(workspace.now())
        for shown in (await show_all(workspace, own)).values():
            transcript.add(shown, excerpt=True)
    except Problem as problem:
        return f"{place.label} could not be read to check: {problem.what}"
    if not own:
        return f"You have no message in {place.label} since the attempt, though it could still arrive."
    return f"Your messages in {place.label} since just before the attempt:\n{fence(str(transcript))}"
