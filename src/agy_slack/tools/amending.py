"""`slack_edit` and `slack_delete`: the user's own messages only."""

import re
from functools import partial

from agy_slack import budget
from agy_slack.errors import BadInput, NotFound, Refused, SlackRefusal
from agy_slack.markup.fence import indent
from agy_slack.markup.listings import local_time
from agy_slack.markup.source import keep_untouched, own_words
from agy_slack.models import Message
from agy_slack.slack.api import Writer
from agy_slack.text import clean, count, quoted
from agy_slack.tools.compose import compose
from agy_slack.tools.previews import audience, quote
from agy_slack.tools.scheduled import fetch_scheduled
from agy_slack.tools.targets import Target, message_to_change
from agy_slack.workspace.messages import find_message
from agy_slack.workspace.naming import show_all, show_texts
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.action import Action
from agy_slack.writes.targets import changed_since_preview

_SCHEDULED_ID = re.compile("Q[A-Z0-9]+|[0-9]+")


async def _own_message(workspace: Workspace, channel: str | None, message: str) -> Target:
    # Slack would let an admin's token delete anyone's.
    target = await message_to_change(workspace, channel, message)
    if target.message.user != workspace.me.id:
        raise Refused(
            f"Nothing was changed: message {target.message.ts} is someone else's.",
            "Only the user's own messages can be edited or deleted.",
        )
    return target


async def _still_as_shown(workspace: Workspace, target: Target) -> None:
    was = target.message
    now = await find_message(workspace.api, target.conversation.id, was.at, was.root)
    if any(now.raw.get(key) != was.raw.get(key) for key in ("text", "edited", "user")):
        raise changed_since_preview("the message")


async def edit(
    workspace: Workspace, *, message: str, text: str, channel: str | None = None, ping_all: bool = False
) -> Action:
    if message.startswith("Q"):
        raise BadInput("Slack cannot edit a scheduled message.", "Cancel it with slack_delete, and schedule it again.")
    target = await _own_message(workspace, channel, message)
    words = Message.parse(own_words(target.message.raw))
    printed = await show_all(workspace, [words, target.message])
    text, untouched = keep_untouched(clean(text), target.message.raw, printed[words].body, printed[target.message].body)
    body, before = await budget.both(
        compose(workspace, text, ping_all=ping_all, untouched=untouched),
        quote(workspace, "Before", target.message, whole=True),
    )

    async def perform(writer: Writer) -> str:
        update = partial(writer.call, "chat.update", channel=target.conversation.id, ts=target.message.ts, parse="none")
        try:
            await update(**body.payload())
        except SlackRefusal as refusal:
            # Slack may not let a Markdown block replace hand-typed text. It has then changed nothing.
            if refusal.code != "block_mismatch" or not body.fits_mrkdwn:
                raise
            await update(text=body.mrkdwn)
        return f"Edited your message in {target.place.label}: {target.link(workspace)}"

    unfurls = ["Slack may unfurl links in an edit."] if any(line.startswith("Link") for line in body.details) else []
    return Action(
        f"Edit your message in {audience(target.place)}.",
        (before, *unfurls, *body.preview("After")),
        perform,
        identity=("edit", target.message.at, body.markdown),
        places=(target.place,),
        recheck=partial(_still_as_shown, workspace, target),
        evidence=f"Read it to check: {target.link(workspace)}",
    )


async def delete(workspace: Workspace, *, message: str, channel: str | None = None) -> Action:
    if _SCHEDULED_ID.fullmatch(message.upper()):
        return await _cancel(workspace, message.upper(), channel)
    target = await _own_message(workspace, channel, message)

    async def perform(writer: Writer) -> str:
        await writer.call("chat.delete", channel=target.conversation.id, ts=target.message.ts)
        return f"Deleted your message {target.message.ts} from {target.place.label}."

    replies = target.message.reply_count
    return Action(
        f"Delete your message from {audience(target.place)}. This cannot be undone.",
        (
            await quote(workspace, "Message", target.message, whole=True),
            *([f"Its {count(replies, 'reply', 'replies')} will stay."] if replies else []),
        ),
        perform,
        identity=("delete", target.message.at),
        places=(target.place,),
        recheck=partial(_still_as_shown, workspace, target),
        evidence=f"Read it to check: {target.link(workspace)}",
    )


async def _cancel(workspace: Workspace, scheduled_id: str, channel: str | None) -> Action:
    waiting = next((item for item in await fetch_scheduled(workspace) if item.id == scheduled_id), None)
    if waiting is None:
        raise NotFound(
            f"No scheduled message has the ID {quoted(scheduled_id)}; it may have been sent.",
            "slack_read with scheduled=true lists them. A sent message is named by its ts, with all six decimals.",
        )
    place = await workspace.place(channel or f"<#{waiting.channel}>", writing=True)
    if workspace.conversation_of(place).id != waiting.channel:
        raise BadInput(f"That scheduled message is not for {place.label}.", "Leave channel out.")
    due = local_time(workspace.now(), workspace.zone, waiting.at)

    async def perform(writer: Writer) -> str:
        await writer.call("chat.deleteScheduledMessage", channel=waiting.channel, scheduled_message_id=waiting.id)
        return f"Cancelled {waiting.id}, the message to {place.label} for {due}."

    [text] = await show_texts(workspace, [waiting.text])
    return Action(
        f"Cancel the message scheduled to {place.label} for {due}.",
        (f"Text:\n  {indent(text)}",),
        perform,
        identity=("cancel", waiting.id),
        places=(place,),
        evidence="slack_read with scheduled=true shows whether it is still waiting.",
    )
