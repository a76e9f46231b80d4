"""Where something new goes: a conversation, and perhaps a thread in it."""

import asyncio
from typing import NamedTuple

from agy_slack import budget
from agy_slack.errors import NotFound
from agy_slack.models import Conversation, Message, Place, as_ts
from agy_slack.parse.links import Link
from agy_slack.records.listings import Presence
from agy_slack.records.messages import ShownMessage
from agy_slack.text import split_list
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.draft import Draft, Namesakes
lazy from agy_slack.writes.compose import compose


class Destination(NamedTuple):
    place: Place
    parent: ShownMessage | None = None
    namesakes: tuple[Namesakes, ...] = ()
    presences: tuple[Presence, ...] = ()
    """Of a DM's people, where a preview will show them."""
    answered: ShownMessage | None = None
    """The reply that was named, whose thread this goes in."""

    @property
    def root(self) -> int:
        return self.parent.at if self.parent else 0

    @property
    def thread_ts(self) -> str | None:
        return self.parent.ts if self.parent else None

    async def check_thread(self, workspace: Workspace) -> None:
        if self.parent:
            _check_has_thread(await workspace.messages.find(self.place, self.parent.at))


async def destination(workspace: Workspace, channel: str | None, thread: str | None) -> Destination:
    place, link = await workspace.messages.locate(channel, thread, writing=True)
    is_previewed = workspace.settings.mode != "write"
    presences = budget.together(*(workspace.availability.of(person) for person in place.people if is_previewed))
    if link is None:
        namesakes, found = await budget.both(_namesakes(workspace, channel or "", place), presences)
        return Destination(place, namesakes=namesakes, presences=tuple(found))
    (parent, answered), found = await budget.both(_thread(workspace, place, link), presences)
    return Destination(place, parent, presences=tuple(found), answered=answered)


async def _thread(workspace: Workspace, place: Place, link: Link) -> tuple[ShownMessage, ShownMessage | None]:
    """Its parent, and the message that was named if that is a reply."""
    named = parent = await workspace.messages.target(place, link)
    if named.message.is_reply:
        parent = await workspace.messages.target(place, Link(message=named.message.root))
    _check_has_thread(parent.message)
    return parent.shown, named.shown if named.message.is_reply else None


async def destination_and_draft(
    workspace: Workspace, channel: str | None, thread: str | None, text: str, *, ping_all: bool
) -> tuple[Destination, Draft]:
    """Side by side, since few names in the text depend on where it goes."""
    finding = asyncio.ensure_future(destination(workspace, channel, thread))

    async def conversation() -> Conversation | None:
        return (await finding).place.conversation

    return await budget.both(finding, compose(workspace, text, conversation, ping_all=ping_all))


def _check_has_thread(parent: Message) -> None:
    """A deleted parent holds its thread while it has replies. After that, Slack would post at the top level."""
    if parent.is_tombstone and not parent.reply_count:
        what = f"Nothing was sent: the thread's parent, {as_ts(parent.at)}, was deleted."
        raise NotFound(what, "Reply to another message.")


async def _namesakes(workspace: Workspace, typed: str, place: Place) -> tuple[Namesakes, ...]:
    found = []
    for person in place.people:
        for name in split_list(typed):
            if others := await workspace.people.namesakes(name, person):
                found.append(Namesakes(person, tuple(others)))
    return tuple(found)
