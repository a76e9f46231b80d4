"""`slack_send`, and the destination that it shares with uploads."""

from dataclasses import dataclass, replace

from agy_slack import budget
from agy_slack.errors import BadInput, NotFound
from agy_slack.markup.listings import local_time
from agy_slack.models import Conversation, Message, Place, as_ts
from agy_slack.parse.links import permalink
from agy_slack.parse.times import moment_of, parse_future
from agy_slack.slack.api import Writer
from agy_slack.tools.compose import compose
from agy_slack.tools.previews import audience, quote, recipients
from agy_slack.tools.targets import locate, message_in
from agy_slack.workspace.messages import find_message
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.action import Action

_FURTHEST_DAYS = 120


@dataclass(frozen=True)
class Destination:
    workspace: Workspace
    place: Place
    parent: Message | None

    @property
    def thread_ts(self) -> str | None:
        return self.parent.ts if self.parent else None

    @property
    def root(self) -> int:
        return self.parent.at if self.parent else 0

    async def details(self, moment: int | None = None) -> list[str]:
        parent = [await quote(self.workspace, "In the thread of", self.parent)] if self.parent else []
        return [*recipients(self.workspace, self.place, moment), *parent]

    async def recheck(self) -> None:
        """Slack would post a reply to a missing parent at the top level."""
        if self.parent:
            await _living_parent(self.workspace, self.place, self.parent.at)

    async def open(self, writer: Writer) -> str:
        """The conversation's ID. A first DM is opened only now, never for a preview."""
        if self.place.conversation:
            return self.place.conversation.id
        people = self.place.people
        opened = await writer.prepare("conversations.open", users=",".join(p.id for p in people), return_im=True)
        made = Conversation(opened["channel"]["id"], "", "group")
        if len(people) == 1:
            made = replace(made, kind="dm", partner=people[0].id)
        # A DM that the token cannot list has no ID until now, and a rule may name that ID.
        await self.workspace.rules.check(replace(self.place, conversation=made), writing=True)
        self.workspace.conversations.made(made)
        return made.id


async def _living_parent(workspace: Workspace, place: Place, root: int, known: Message | None = None) -> Message:
    parent = known or await find_message(workspace.api, workspace.conversation_of(place).id, root)
    if parent.raw.get("subtype") == "tombstone":
        raise NotFound(
            f"Nothing was sent: the thread's parent, {as_ts(root)}, was deleted.", "Reply to another message."
        )
    return parent


async def destination(workspace: Workspace, channel: str | None, thread: str | None) -> Destination:
    place, link = await locate(workspace, channel, thread, writing=True)
    if link is None:
        return Destination(workspace, place, None)
    message = (await message_in(workspace, place, link)).message
    parent = await _living_parent(workspace, place, message.root, None if message.is_reply else message)
    return Destination(workspace, place, parent)


async def send(
    workspace: Workspace,
    *,
    text: str,
    channel: str | None = None,
    thread: str | None = None,
    broadcast: bool = False,
    at: str | None = None,
    ping_all: bool = False,
) -> Action:
    now = workspace.now()
    when = parse_future(at, now, whole_day=False) if at else None
    if when and when - moment_of(now) > _FURTHEST_DAYS * 86_400_000_000:
        what = f"That is {local_time(now, workspace.zone, when)}; Slack schedules at most {_FURTHEST_DAYS} days ahead."
        raise BadInput(what, "Give an earlier time.")
    to, body = await budget.both(destination(workspace, channel, thread), compose(workspace, text, ping_all=ping_all))
    if broadcast and not to.parent:
        raise BadInput("broadcast shows a thread reply in the channel too, but no thread was given.", "Add thread.")
    payload = body.payload() | {"unfurl_links": False, "unfurl_media": False}
    payload |= {"thread_ts": to.thread_ts, "reply_broadcast": broadcast or None}
    due = local_time(now, workspace.zone, when)

    async def post(writer: Writer) -> str:
        channel_id = await to.open(writer)
        sent = await writer.call("chat.postMessage", channel=channel_id, unfurl_app_links=False, **payload)
        posted = Message.parse((sent.get("message") or {"thread_ts": to.thread_ts}) | {"ts": sent["ts"]})
        link = permalink(workspace.me.url, channel_id, posted.at, posted.root)
        receipt = f"Sent to {to.place.label}{' in the thread' if posted.is_reply else ''}, ts {posted.ts}: {link}"
        if to.parent and not posted.is_reply:
            return f"{receipt}\nWarning: its parent vanished just then, so it is at the top level."
        return receipt + body.caveat

    async def schedule(writer: Writer) -> str:
        channel_id = await to.open(writer)
        sent = await writer.call(
            "chat.scheduleMessage", channel=channel_id, post_at=(when or 0) // 1_000_000, **payload
        )
        return (
            f"Scheduled to {to.place.label} for {due}. To cancel: slack_delete message={sent['scheduled_message_id']}"
        )

    what = "a reply, also shown in the channel," if broadcast else "a thread reply" if to.parent else "a message"
    everyone = f" It NOTIFIES EVERYONE there ({', '.join(body.mass_pings)})." if body.mass_pings else ""
    return Action(
        f"{'Schedule' if when else 'Send'} {what} to {audience(to.place)}{f' for {due}' if when else ''}.{everyone}",
        (*await to.details(when), *body.preview("Text")),
        schedule if when else post,
        identity=("send", body.markdown, to.root, bool(when)),
        places=(to.place,),
        recheck=to.recheck,
        evidence="slack_read with scheduled=true shows whether it is waiting." if when else to.root,
    )
