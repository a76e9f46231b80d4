"""Text that is too long for one result, read in parts."""

from agy_slack.markup.fence import ROOM, fence, indent
from agy_slack.markup.messages import fitting
from agy_slack.models import Message
from agy_slack.parse import cursors
from agy_slack.parse.links import Link
from agy_slack.tools.targets import message_in
from agy_slack.workspace.naming import show_all
from agy_slack.workspace.workspace import Workspace


def part_of(heading: str, text: str, offset: int, kind: str, state: list[object]) -> str:
    end = offset + fitting(text[offset : offset + ROOM], ROOM)
    lines = [heading, fence(f"  {indent(text[offset:end])}")]
    if offset or end < len(text):
        lines.append(f"Characters {offset + 1:,} to {end:,} of {len(text):,}.")
    if end < len(text):
        lines.append(f"To go on: cursor={cursors.pack(kind, [*state, end])}")
    return "\n".join(lines)


def rest_of_body(channel: str, message: Message, offset: int) -> str:
    return f"For the rest of its text: cursor={cursors.pack('body', [channel, message.at, message.root, offset])}"


async def read_body(workspace: Workspace, channel: str, at: int, root: int, offset: int) -> str:
    target = await message_in(workspace, await workspace.place(f"<#{channel}>"), Link(channel, at, root))
    shown = (await show_all(workspace, [target.message]))[target.message]
    heading = f"{target.place.label}, {shown.author} {target.message.ts}, continued"
    return part_of(heading, shown.body, offset, "body", [channel, at, root])
