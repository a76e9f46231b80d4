"""`slack_status`: the user's status, and their read markers."""

from agy_slack.errors import BadInput, OutcomeUnknown, Problem, Refused
from agy_slack.models import Message, Place
from agy_slack.render.clock import time_label
from agy_slack.render.listings import local_time
from agy_slack.resolve.emoji import emoji_name
from agy_slack.resolve.times import parse_future
from agy_slack.safety.action import Action
from agy_slack.slack import budget
from agy_slack.slack.api import Writer
from agy_slack.text import count, one_line, split_list
from agy_slack.workspace.messages import History
from agy_slack.workspace.workspace import Workspace

_MARK_LIMIT = 20


async def show(workspace: Workspace, *, clear: bool = False) -> str:
    me = await workspace.people.fetch(workspace.me.id, 0)
    if me is None or not me.status:
        return "You have no status."
    until = f", until {local_time(workspace.now(), workspace.zone, me.status_until * 1_000_000)}"
    return f"Your status is {one_line(me.status)}{until if me.status_until else ''}."


async def change(
    workspace: Workspace, *, text: str = "", emoji: str = "", until: str = "", clear: bool = False, mark_read: str = ""
) -> Action:
    if sum(map(bool, (text or emoji or until, clear, mark_read))) > 1:
        raise BadInput("One call sets a status, clears it, or marks conversations read.", "Make a call for each.")
    if mark_read:
        return await _mark_read(workspace, split_list(mark_read))
    if workspace.me.is_bot:
        raise Refused("A bot has no status to set.", f"Sign in with a user token: `{workspace.api.login}`.")
    if not (text or emoji or clear):
        raise BadInput("until needs a status to end.", "Give text or emoji too.")
    now = workspace.now()
    end = parse_future(until, now, whole_day=True) if until else 0
    text, emoji = one_line(text), f":{emoji_name(emoji)}:" if emoji else ""
    status = f"{emoji} {text}".strip() + (f", until {local_time(now, workspace.zone, end)}" if end else ", with no end")

    async def perform(writer: Writer) -> str:
        profile = {"status_text": text, "status_emoji": emoji, "status_expiration": end // 1_000_000}
        await writer.call("users.profile.set", profile=profile)
        workspace.people.forget(workspace.me.id)
        return f"Status in {workspace.me.team} " + ("cleared." if clear else f"set to {status}.")

    return Action(
        "Clear your status." if clear else f"Set your status to {status}. Everyone in the workspace can see it.",
        (f"Now: {await show(workspace)}",),
        perform,
        identity=("status", text, emoji),
        evidence="slack_status with no arguments shows the status.",
    )


async def _mark_read(workspace: Workspace, names: list[str]) -> Action:
    if not 0 < len(names) <= _MARK_LIMIT:
        raise BadInput(f"mark_read takes 1 to {_MARK_LIMIT} conversations.", "Separate them with commas.")

    async def newest_in(name: str) -> tuple[Place, Message | None]:
        place = await workspace.place(name, writing=True)
        history = History(workspace.api, workspace.conversation_of(place).id, size=1)
        while not history.exhausted:
            if messages := await history.more():
                return place, messages[0]
        return place, None

    found = await budget.together(*map(newest_in, names))
    marks = {workspace.conversation_of(place).id: (place, newest) for place, newest in found if newest}
    if not marks:
        raise BadInput("There are no messages there to mark read.")

    async def perform(writer: Writer) -> str:
        async def mark(channel: str, place: Place, newest: Message) -> str | Problem:
            try:
                # Slack would move the marker backwards, over what the user has read since the preview.
                current = await workspace.conversations.fetch(channel)
                if not current or (current.last_read or 0) < newest.at:
                    await writer.call("conversations.mark", channel=channel, ts=newest.ts)
            except Problem as problem:
                return problem
            return f"Marked {place.label} read up to {newest.ts}."

        outcomes = await budget.together(*(mark(channel, *marked) for channel, marked in marks.items()))
        if isinstance(outcomes[0], Problem) and not any(isinstance(outcome, str) for outcome in outcomes):
            raise outcomes[0]
        return "\n".join(map(_marking_line, (place for place, _ in marks.values()), outcomes))

    now = workspace.now()
    return Action(
        f"Mark {count(len(marks), 'conversation')} read. Later messages stay unread.",
        tuple(f"{place.label}: up to {time_label(newest.at, now)} ({newest.ts})" for place, newest in marks.values()),
        perform,
        identity=("mark",),
        places=tuple(place for place, _ in marks.values()),
        evidence="slack_unreads shows what is still unread.",
    )


def _marking_line(place: Place, outcome: str | Problem) -> str:
    if isinstance(outcome, str):
        return outcome
    return (
        f"{place.label} {'may not have been' if isinstance(outcome, OutcomeUnknown) else 'was not'} marked: {outcome}"
    )
