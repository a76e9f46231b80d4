"""`slack_react` and `slack_pins`: marks on a message."""

from agy_slack.errors import SlackRefusal
from agy_slack.markup.fence import fence
from agy_slack.markup.messages import Transcript, most_that_fit, replies_fact
from agy_slack.models import Message, objects
from agy_slack.parse.emoji import emoji_name
from agy_slack.slack.api import Writer
from agy_slack.text import count
from agy_slack.tools.previews import audience, quote
from agy_slack.tools.targets import Target, locate, message_to_change
from agy_slack.workspace.naming import show_all
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.action import Action

_ALREADY_SO = ("already_reacted", "no_reaction", "already_pinned", "no_pin", "not_pinned")


async def _mark(workspace: Workspace, target: Target, what: str, done: str, method: str, **params: str) -> Action:
    async def perform(writer: Writer) -> str:
        try:
            await writer.call(method, channel=target.conversation.id, timestamp=target.message.ts, **params)
        except SlackRefusal as refusal:
            if refusal.code not in _ALREADY_SO:
                raise
            return f"Nothing to change ({refusal.code.replace('_', ' ')}): {target.link(workspace)}"
        return f"{done} in {target.place.label}: {target.link(workspace)}"

    return Action(
        f"{what} a message in {audience(target.place)}.",
        (await quote(workspace, "Message", target.message),),
        perform,
        identity=(method, target.message.at, params),
        places=(target.place,),
        evidence=f"Read it to check: {target.link(workspace)}",
    )


async def react(
    workspace: Workspace, *, message: str, emoji: str, channel: str | None = None, remove: bool = False
) -> Action:
    name = emoji_name(emoji)
    target = await message_to_change(workspace, channel, message)
    if remove:
        return await _mark(
            workspace, target, f"Remove your :{name}: from", f"Removed :{name}:", "reactions.remove", name=name
        )
    return await _mark(
        workspace, target, f"React with :{name}: to", f"Reacted with :{name}:", "reactions.add", name=name
    )


async def pin(workspace: Workspace, *, action: str, channel: str | None = None, message: str | None = None) -> Action:
    what, done = ("Pin", "Pinned") if action == "add" else ("Unpin", "Unpinned")
    return await _mark(workspace, await message_to_change(workspace, channel, message), what, done, f"pins.{action}")


async def list_pins(
    workspace: Workspace, *, action: str = "list", channel: str | None = None, message: str | None = None
) -> str:
    place, _ = await locate(workspace, channel, message)
    items = objects((await workspace.api.call("pins.list", channel=workspace.conversation_of(place).id)).get("items"))
    pinned = [
        Message.parse(item.get("message") or {"ts": str(item.get("created") or 0), "files": [item.get("file")]})
        for item in items
    ]
    pinned.sort(key=lambda message: -message.at)
    shown, now = await show_all(workspace, pinned), workspace.now()

    def layout(whole: int) -> str:
        transcript = Transcript(now)
        for index, item in enumerate(pinned):
            transcript.add(shown[item], facts=replies_fact(item.reply_count, 0), excerpt=index >= whole)
        return str(transcript)

    # Slack allows 100 pins, which always fit as one line each.
    whole = most_that_fit(len(pinned) + 1, lambda n: len(layout(n - 1))) - 1
    return "\n".join(
        [
            f"{count(len(pinned), 'pin')} in {place.label}, newest first ({now.tzinfo})",
            *([fence(layout(whole))] if pinned else []),
            *(
                [f"The last {len(pinned) - whole} are cut short; slack_read shows one whole."]
                if whole < len(pinned)
                else []
            ),
            *(["Nothing was pinned or unpinned: that needs action=add or action=remove."] if message else []),
        ]
    )
