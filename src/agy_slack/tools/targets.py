"""Turns a tool's `channel` and `message` arguments into one place and one message."""

from dataclasses import dataclass

from agy_slack.errors import BadInput
from agy_slack.models import Conversation, Message, Place, field_of, micros, objects
from agy_slack.parse.links import Link, parse_file, parse_message, permalink
from agy_slack.parse.names import parse_name
from agy_slack.workspace.messages import find_message
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.targets import check_open


@dataclass(frozen=True)
class Target:
    place: Place
    conversation: Conversation
    message: Message

    def link(self, workspace: Workspace) -> str:
        return link_to(workspace, self.conversation.id, self.message)


def link_to(workspace: Workspace, channel: str, message: Message) -> str:
    return permalink(workspace.me.url, channel, message.at, message.root)


async def locate(
    workspace: Workspace, channel: str | None, message: str | None, *, writing: bool = False, in_thread: bool = True
) -> tuple[Place, Link | None]:
    """Either argument may be a permalink. Two that disagree are an error, never a choice.

    With `in_thread`, a reply's link and its parent's ts agree, since either names the thread.
    """
    file = parse_file(message) if message else None
    named = await _message_with(workspace, file) if file else parse_message(message) if message else None
    linked = parse_name(channel).link if channel else None
    same_thread = linked and named and in_thread and named.message == linked.thread
    if linked and linked.message and named and named.message != linked.message and not same_thread:
        raise BadInput("channel is a link to one message, and another was named too.", "Give only one of them.")
    where = channel or (named and named.channel and f"<#{named.channel}>")
    if not where:
        raise BadInput("channel is needed.", "Give #channel or @person; only a permalink can stand alone.")
    place = await workspace.place(where, writing=writing)
    if named and named.channel and named.channel != (place.conversation and place.conversation.id):
        raise BadInput(f"That link is to a message outside {place.label}.", "Give the link alone, or correct channel.")
    if writing:
        check_open(place)
    return place, named or (linked if linked and linked.message else None)


async def _message_with(workspace: Workspace, file_id: str) -> Link:
    """An upload's receipt can give only the file, as Slack makes the message a moment later."""
    shares = field_of(await workspace.api.call("files.info", file=file_id), "file", "shares")
    links = [
        Link(channel, micros(share["ts"]), micros(share.get("thread_ts")) or None)
        for kind in ("public", "private")
        for channel, found in (field_of(shares, kind) or {}).items()
        for share in objects(found)
    ]
    if len(links) != 1:
        raise BadInput(f"File {file_id} is not in exactly one message.", "Give the message's ts from slack_read.")
    return links[0]


async def message_in(workspace: Workspace, place: Place, link: Link | None) -> Target:
    if link is None or link.message is None:
        raise BadInput("message is needed.", "Give its ts as slack_read prints it, or its permalink.")
    conversation = workspace.conversation_of(place)
    return Target(place, conversation, await find_message(workspace.api, conversation.id, link.message, link.thread))


async def message_to_change(workspace: Workspace, channel: str | None, message: str | None) -> Target:
    return await message_in(workspace, *await locate(workspace, channel, message, writing=True, in_thread=False))
