"""What is kept at the top of a conversation: its canvases, its lists and its bookmarks."""

from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, Problem, Refused
from agy_slack.markup.document import string
from agy_slack.models import Conversation
from agy_slack.records.listings import Attached, Bookmark
from agy_slack.records.messages import FileFacts
from agy_slack.slack import failures
from agy_slack.text import one_line
from agy_slack.workspace.files.answers import listed_in
from agy_slack.workspace.files.service import Files
from agy_slack.workspace.sources import Sources


class Attachments:
    def __init__(self, sources: Sources, files: Files) -> None:
        self._sources = sources
        self._files = files

    async def of(self, conversation: Conversation) -> Attached | None:
        if not await self._sources.rules.allows(conversation):
            return None
        with budget.briefly():
            documents, bookmarks = await budget.both(self.documents(conversation), self._bookmarks(conversation))
        if isinstance(bookmarks, Problem):
            return Attached(conversation.id, documents, (), bookmarks)
        return Attached(conversation.id, documents, bookmarks, None)

    async def documents(self, conversation: Conversation) -> tuple[FileFacts, ...]:
        with suppress(*SLACK_FAILURES):
            conversation = await self._sources.conversations.fetch(conversation.id, max_age=60) or conversation
        return tuple(filter(None, await budget.together(*map(self._facts, conversation.tabs))))

    async def _facts(self, file_id: str) -> FileFacts | None:
        try:
            return await self._files.facts(file_id)
        except Refused:
            return None
        except SLACK_FAILURES:
            return FileFacts(one_line(file_id, 24), "canvas", "", "", None, "")

    async def _bookmarks(self, conversation: Conversation) -> tuple[Bookmark, ...] | Problem:
        api = self._sources.api
        if not self._sources.me.may_use("bookmarks:read"):
            return failures.missing_scope("bookmarks:read", "listing bookmarks", api.login)
        try:
            bookmarks = listed_in(await api.call("bookmarks.list", channel_id=conversation.id), "bookmarks")
        except SLACK_FAILURES as problem:
            return problem
        return tuple(
            Bookmark(one_line(string(each.get("title")), 80), one_line(string(each.get("link")), 2000))
            for each in bookmarks
        )
