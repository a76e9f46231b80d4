"""The one way to Slack's writing methods, and the records that go with them. Only the gate holds it."""

from dataclasses import replace

from agy_slack.errors import SlackRefusal
from agy_slack.models import Conversation, Place
from agy_slack.slack import failures
from agy_slack.wire import Json
lazy from agy_slack.slack.api import Writer
lazy from agy_slack.workspace.journal import Journal
lazy from agy_slack.workspace.sources import Sources


class Outlet:
    def __init__(self, sources: Sources, writer: Writer, journal: Journal) -> None:
        self._sources = sources
        self._writer = writer
        self.journal = journal

    def lacks(self, scope: str, feature: str) -> SlackRefusal | None:
        """The refusal that Slack would give, where it has said which scopes the token has."""
        if self._sources.me.may_use(scope):
            return None
        return failures.missing_scope(scope, feature, self._sources.api.login)

    async def call(self, method: str, /, **params: object) -> Json:
        try:
            return await self._writer.call(method, **params)
        finally:
            # Nothing remembered from before a write may answer for Slack after it.
            self._sources.api.stop_sharing()
            self._sources.conversations.changed()
            if channel := params.get("channel") or params.get("channel_id"):
                self._sources.recent.forget(channel)
            self._sources.people.forget(self._sources.me.id)

    async def stage_file(self, name: str, data: bytes) -> str:
        """Returns its ID. Nobody can see it until the upload is completed."""
        ticket = await self._writer.prepare("files.getUploadURLExternal", filename=name, length=len(data))
        await self._writer.upload(ticket["upload_url"], data)
        return str(ticket["file_id"])

    async def open(self, place: Place) -> Conversation:
        """A first DM is opened only now, never for a preview."""
        if place.conversation:
            return place.conversation
        ids = [person.id for person in place.people]
        opened = await self._writer.prepare("conversations.open", users=",".join(ids), return_im=True)
        made = Conversation(opened["channel"]["id"], "", "group")
        if len(ids) == 1:
            made = replace(made, kind="dm", partner=ids[0])
        # A DM that the token cannot list has no ID until now, and a rule may name that ID.
        await self._sources.rules.check(replace(place, conversation=made), writing=True)
        self._sources.conversations.made(made)
        return made

    async def create_channel(self, name: str, *, private: bool) -> Conversation:
        made = Conversation.parse((await self.call("conversations.create", name=name, is_private=private))["channel"])
        self._sources.conversations.made(made)
        return made
