"""Canvases that the rules let the user change."""

from typing import NamedTuple

from agy_slack import budget
from agy_slack.errors import BadInput, Hint, Refused
from agy_slack.models import Place
from agy_slack.parse.file_kinds import kind_of
from agy_slack.records.messages import FileFacts
from agy_slack.workspace.files.canvases import canvas_markdown, with_names_in
from agy_slack.workspace.files.original import Original
from agy_slack.workspace.files.service import Files
from agy_slack.workspace.files.sharing import channels_with, has_unlisted_shares
from agy_slack.workspace.sources import Sources


class Canvas(NamedTuple):
    facts: FileFacts
    places: tuple[Place, ...]
    """Where it is shared, as far as the user can see."""
    markdown: str
    """As Slack has it, with IDs."""
    text: str
    """With names."""


class Canvases:
    def __init__(self, sources: Sources, files: Files) -> None:
        self._sources = sources
        self._files = files

    async def to_change(self, file_id: str, also_in: Place | None = None) -> Canvas:
        """A change shows wherever the canvas is shared, so each of those places must be writable."""
        sources = self._sources
        info = await self._files.info(file_id)
        if kind_of(info) != "canvas":
            raise BadInput(f"File {file_id} is not a canvas.", Hint("slack_channels"), " shows a channel's canvas.")
        file, channels = Original(sources, info), channels_with(info)
        if also_in and also_in.conversation:
            channels.add(also_in.conversation.id)
        places, markdown = await budget.both(
            budget.together(*map(self._writable, sorted(channels))), canvas_markdown(file)
        )
        if not places or has_unlisted_shares(info):
            self.check_may_stand_alone()
        text = await self.printed(markdown)
        return Canvas(file.facts, tuple(filter(None, places)), markdown, text)

    async def printed(self, markdown: str) -> str:
        return await with_names_in(self._sources, markdown)

    def check_may_stand_alone(self) -> None:
        for rules in self._sources.settings.rules:
            if rules.kind != "deny":
                what = f"That canvas is not known to be in a conversation on the user's {rules.kind} list."
                raise Refused(what, "Give its channel. Only the user can change the list.")

    async def _writable(self, channel_id: str) -> Place | None:
        sources = self._sources
        conversation = await sources.conversations.fetch(channel_id)
        if conversation is None:
            unseen = Place("a conversation that you are not in", await sources.conversations.get_or_unseen(channel_id))
            await sources.rules.check(unseen, writing=True)
            return None
        place = await sources.places.of(conversation, verify=True)
        await sources.rules.check(place, writing=True)
        return place
