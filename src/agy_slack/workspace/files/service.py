"""Opens files, and says which of them are the user's to delete."""

import asyncio
import re
import zlib
from typing import NamedTuple

from agy_slack.documents.content import FILE_LIMIT, Image, Text, Unreadable
from agy_slack.errors import BadInput, Hint, NotFound, Refused, SlackRefusal
from agy_slack.markup.blocks import lines
from agy_slack.markup.body import file_line
from agy_slack.markup.document import string
from agy_slack.parse.file_kinds import kind_of
from agy_slack.parse.links import parse_file, parse_link
from agy_slack.records.messages import FileFacts
from agy_slack.store.state import Address
from agy_slack.text import clean, one_line, quoted
from agy_slack.wire import Json
from agy_slack.workspace.files.original import Original
from agy_slack.workspace.files.sharing import (
    channels_with,
    file_facts,
    file_info,
    has_unlisted_shares,
    is_file_readable,
    shares,
)
from agy_slack.workspace.sources import Sources
lazy from agy_slack.workspace.files import readers

_GONE = ("file_not_found", "file_deleted")
_MOST_KEPT = 8
_NO_LINE_BREAK = re.compile("\r(?!\n)|[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


class Opened(NamedTuple):
    facts: FileFacts
    description: str
    """As a message shows it."""
    content: Text | Image | Unreadable
    checksum: int = 0
    """Of its text, so that a cursor can tell when that has changed."""


class Files:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._kept: dict[tuple[str, str], tuple[Text, int]] = {}
        """The texts that were read last, in memory only."""

    async def info(self, file_id: str) -> Json:
        file = await file_info(self._sources, file_id)
        if not await is_file_readable(self._sources, file):
            what = "That file is in a conversation that the user's channel rules hide."
            raise Refused(what, "Only they can change that.")
        return file

    async def _info_if_there(self, file_id: str) -> Json | None:
        try:
            return await file_info(self._sources, file_id)
        except SlackRefusal as refusal:
            if refusal.code not in _GONE:
                raise
            return None

    async def named(self, text: str) -> str:
        """The ID of the file that an ID or a link names."""
        if file_id := parse_file(text):
            return file_id
        if "," in text and "/" not in text:
            raise BadInput("Files are read one to a call.", "Make a call for each; they can run at once.")
        link = parse_link(text)
        if link is None or link.canvas_of is None:
            fix = (
                "A message shows each file as [file F…], and ",
                Hint("slack_search", kind="files"),
                " finds one by name.",
            )
            raise BadInput(f"{quoted(text)} is not a file's ID or link.", *fix)
        conversation = await self._sources.conversations.fetch(link.canvas_of)
        if conversation:
            await self._sources.rules.check(await self._sources.places.of(conversation))
        if conversation is None or not conversation.tabs:
            raise NotFound("That conversation has no canvas that you can see.", "Check the link.")
        return conversation.tabs[0]

    async def exists(self, file_id: str) -> bool:
        return await self._info_if_there(file_id) is not None

    async def facts(self, file_id: str) -> FileFacts:
        return file_facts(await self.info(file_id))

    async def messages_with(self, file_id: str) -> list[Address]:
        return shares(await self.info(file_id))

    async def own_upload(self, file_id: str, only_in: tuple[str, int] | None) -> FileFacts | None:
        """The file, if the user uploaded it and no message holds it but this one: a channel and a moment."""
        file = await self._info_if_there(file_id)
        if file is None or file.get("user") != self._sources.me.id or file.get("is_external"):
            return None
        # These live on by themselves, wherever a message links to them.
        if kind_of(file) != "upload" or file.get("filetype") in ("canvas", "list"):
            return None
        is_elsewhere = any(share[:2] != only_in for share in shares(file))
        if has_unlisted_shares(file) or is_elsewhere or channels_with(file) - {only_in and only_in[0]}:
            return None
        return file_facts(file) if await is_file_readable(self._sources, file) or only_in else None

    async def open(self, file_id: str, item: str = "", *, is_continued: bool = False) -> Opened:
        """The rules are checked each time, but an upload, which cannot change, is fetched and converted once."""
        file = Original(self._sources, await self.info(file_id), item)
        elsewhere = string(file.info.get("external_url") or file.info.get("url_private"))
        links = (file.facts.link, one_line(elsewhere, 500) if file.info.get("is_external") else "")
        description = lines(one_line(file_line(file.info), 600), *links)

        may_have_changed = file.get("mode") != "hosted" or file.info.get("editable") or "transcription" in file.info
        kept = self._kept.pop((file_id, item), None)
        if kept is None or (may_have_changed and not is_continued):
            try:
                content = await _read(file)
            except Unreadable as unreadable:
                return Opened(file.facts, description, unreadable)
            if isinstance(content, Image):
                return Opened(file.facts, description, content)
            kept = await asyncio.to_thread(_cleaned, content)
        self._keep((file_id, item), kept)
        return Opened(file.facts, description, *kept)

    def _keep(self, key: tuple[str, str], kept: tuple[Text, int]) -> None:
        self._kept[key] = kept
        while len(self._kept) > _MOST_KEPT or sum(len(each.text) for each, _ in self._kept.values()) > 2 * FILE_LIMIT:
            del self._kept[next(iter(self._kept))]

    async def original(self, file_id: str) -> tuple[FileFacts, bytes]:
        """A canvas or a list has no bytes of its own, and comes as Markdown."""
        file = Original(self._sources, await self.info(file_id))
        if kind_of(file.info) == "upload":
            return file.facts, await file.data()
        content = await _read(file)
        assert isinstance(content, Text)
        if content.lacks:
            raise Unreadable(content.lacks[0])
        data = f"{clean(content.text).rstrip()}\n".encode()
        return file.facts._replace(name=f"{file.facts.name}.md", size=len(data)), data


async def _read(file: Original) -> Text | Image:
    return await readers.read(file)


def _cleaned(content: Text) -> tuple[Text, int]:
    text = content.text
    if "\n" in text:  # Then a progress bar's returns end no line, so that the numbers are those of grep.
        text = _NO_LINE_BREAK.sub(" ", text)
    text = clean(text).rstrip()
    return content._replace(text=text), zlib.crc32(text.encode())
