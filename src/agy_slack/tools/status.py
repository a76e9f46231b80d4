"""`slack_status`: the user's status, and their read markers."""

from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import BadInput, OutcomeUnknown, Problem, Refused
from agy_slack.markup.listings import local_time
from agy_slack.models import Message, Place
from agy_slack.parse.emoji import emoji_name
from agy_slack.parse.times import parse_future
from agy_slack.slack.api import Writer
from agy_slack.text import count, one_line, split_list
from agy_slack.tools.previews import quote
from agy_slack.workspace.messages import History
from agy_slack.workspace.unreads.relevance import pinged
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.action import Action

_MARK_LIMIT = 20
_COUNTED = 100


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

    group = None
    if len(names) > 1 and all(name.startswith("@") for name in names):
        with suppress(BadInput):  # Too many for a group DM, or a name that is refused below.
            group = (await workspace.places.resolve(",".join(names))).conversation
        if group and group.kind == "group":
            raise BadInput(
                "Those names could mean a DM with each, or your group DM with them.",
                f"For the group DM give {group.id}. For the others, make a call for each.",
            )

    async def unread_in(name: str) -> tuple[Place, list[Message]]:
        place = await workspace.place(name, writing=True)
        channel = workspace.conversation_of(place).id
        history, messages = History(workspace.api, channel, size=_COUNTED), list[Message]()
        while not history.exhausted and not messages:
            messages = await history.more()
        current = await workspace.conversations.fetch(channel, 2)
        return place, [
            message for message in messages if message.at > ((current and current.last_read) or 0)
        ] or messages[:1]

    found = await budget.together(*map(unread_in, names))
    marks = {workspace.conversation_of(place).id: (place, unread[0]) for place, unread in found if unread}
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

    async def cleared(place: Place, unread: list[Message]) -> str:
        calls = sum(workspace.me.id in pinged(message) for message in unread)
        amount = count(len(unread), "message") + (" or more" if len(unread) >= _COUNTED else "")
        return await quote(workspace, f"{place.label}: {amount} ({calls} mentioning you), up to", unread[0])

    return Action(
        f"Mark {count(len(marks), 'conversation')} read. Later messages stay unread.",
        tuple(await budget.together(*(cleared(place, unread) for place, unread in found if unread))),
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
