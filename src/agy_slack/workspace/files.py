"""Files that the rules allow."""

import re
from dataclasses import replace
from urllib.parse import quote

from agy_slack import budget
from agy_slack.errors import BadInput, Refused, SlackRefusal, Unavailable
from agy_slack.markup.blocks import lines
from agy_slack.markup.blocks import quote as quoted_block
from agy_slack.markup.body import file_excerpt, file_line
from agy_slack.markup.document import string
from agy_slack.models import field_of, micros, objects
from agy_slack.records.messages import FileFacts
from agy_slack.records.pages import Gap
from agy_slack.records.texts import Excerpt, FileContent, Image
from agy_slack.slack import failures
from agy_slack.store.state import Address
from agy_slack.text import clean, one_line
from agy_slack.wire import Download, Json
from agy_slack.workspace.sources import Sources

_FILE_LIMIT = 5_000_000
# Base64 adds a third, and models refuse images over 5 MB.
_IMAGE_LIMIT = 3_700_000
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_THUMBNAILS = ("thumb_1024", "thumb_960", "thumb_800", "thumb_720", "thumb_480", "thumb_360")
_TEXT = re.compile(r"text/.*|application/(?:.*\+)?(?:json|xml|(?:x-)?(?:yaml|toml|ndjson|sh|sql|javascript))")
_GONE = ("file_not_found", "file_deleted")
# These live on by themselves, wherever a message links to them.
_DOCUMENTS = frozenset({"quip", "canvas", "list", "application/vnd.slack-docs", "application/vnd.slack-list"})


def file_facts(file: Json) -> FileFacts:
    return FileFacts(
        id=one_line(string(file.get("id")), 24),
        name=one_line(string(file.get("name") or file.get("title")), 255),
        mimetype=one_line(string(file.get("mimetype")), 100),
        size=file["size"] if isinstance(file.get("size"), int) else None,
        link=quote(string(file.get("permalink")), safe=":/%")[:500],
    )


def _shares(file: Json) -> list[Address]:
    """The messages that hold it."""
    return [
        Address(channel, micros(share.get("ts")), micros(share.get("thread_ts") or share.get("ts")))
        for kind in ("public", "private")
        for channel, shares in (field_of(file, "shares", kind) or {}).items()
        for share in objects(shares)
    ]


def _channels_with(file: Json) -> set[str]:
    listed = {channel for key in ("channels", "groups", "ims") for channel in file.get(key) or ()}
    return listed | {channel for kind in ("public", "private") for channel in field_of(file, "shares", kind) or ()}


async def is_file_readable(sources: Sources, file: Json) -> bool:
    """A file must be shared somewhere allowed, and nowhere denied. An allow list allows none that is unshared."""
    rules = sources.rules
    if not rules.limit_reads:
        return True
    places = await budget.together(*map(sources.conversations.get_or_unseen, _channels_with(file)))
    if not places:
        return not rules.has_allow_list
    if any(await budget.together(*map(rules.denies, places))):
        return False
    return bool(await rules.readable(places))


class Files:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    async def _info(self, file_id: str) -> Json:
        file: Json = (await self._sources.api.call("files.info", file=file_id))["file"]
        if not await is_file_readable(self._sources, file):
            what = "That file is in a conversation that the user's channel rules hide."
            raise Refused(what, "Only they can change that.")
        return file

    async def _info_if_there(self, file_id: str) -> Json | None:
        try:
            file: Json = (await self._sources.api.call("files.info", file=file_id))["file"]
        except SlackRefusal as refusal:
            if refusal.code not in _GONE:
                raise
            return None
        return file

    async def exists(self, file_id: str) -> bool:
        return await self._info_if_there(file_id) is not None

    async def messages_with(self, file_id: str) -> list[Address]:
        return _shares(await self._info(file_id))

    async def own_upload(self, file_id: str, only_in: tuple[str, int] | None) -> FileFacts | None:
        """The file, if the user uploaded it and no message holds it but this one: a channel and a moment."""
        file = await self._info_if_there(file_id)
        if file is None or file.get("user") != self._sources.me.id or file.get("is_external"):
            return None
        if any(file.get(key) in _DOCUMENTS for key in ("filetype", "mode", "mimetype")):
            return None
        has_unlisted_shares = file.get("has_more_shares") or file.get("skipped_shares")
        is_elsewhere = any(share[:2] != only_in for share in _shares(file))
        if has_unlisted_shares or is_elsewhere or _channels_with(file) - {only_in and only_in[0]}:
            return None
        return file_facts(file) if await is_file_readable(self._sources, file) or only_in else None

    async def read(self, file_id: str, start: int, room: int) -> FileContent:
        file = await self._info(file_id)
        facts = file_facts(file)._replace(id=file_id)
        description = clean(lines(file_line(file), quoted_block(file_excerpt(file))))[: room // 3]
        content = FileContent(now=self._sources.now(), file=facts, description=description)
        size = facts.size or 0
        thumbnail = next(filter(None, map(file.get, _THUMBNAILS)), None)

        if file.get("is_external") or not file.get("url_private"):
            return replace(content, why_not_shown="external")
        if facts.mimetype.startswith("image/") and thumbnail and (size > _IMAGE_LIMIT or facts.mimetype not in _IMAGES):
            small = await self._download(file, thumbnail)
            mime_type = small.content_type if small.content_type in _IMAGES else "image/jpeg"
            return replace(content, image=Image(small.data, mime_type, is_thumbnail=True))
        if size > _FILE_LIMIT:
            return replace(content, why_not_shown="too_large")
        if facts.mimetype in _IMAGES:
            return replace(content, image=Image((await self._download(file, file["url_private"])).data, facts.mimetype))
        if not _TEXT.fullmatch(facts.mimetype) and file.get("mode") != "snippet":
            return replace(content, why_not_shown="unsupported")
        text = (await self._download(file, file["url_private"])).data.decode("utf-8-sig", errors="replace")
        gaps = (Gap("characters_lost"),) if "\ufffd" in text else ()
        return replace(content, excerpt=Excerpt.of(clean(text).rstrip(), start, room), gaps=gaps)

    async def _download(self, file: Json, url: str) -> Download:
        api = self._sources.api
        received = await api.download(url, _FILE_LIMIT)
        is_really_html = "html" in file.get("mimetype", "") and len(received.data) == file.get("size")
        if received.status in (401, 403) or (received.content_type == "text/html" and not is_really_html):
            lacking = failures.missing_scope("files:read", "a download", api.login)
            raise Refused(
                "Slack sent its sign-in page instead of the file, so the token may lack files:read.", lacking.fix
            )
        if received.status != 200:
            raise Unavailable(f"Slack's file host answered HTTP {received.status}.", "Open the file's link instead.")
        if len(received.data) > _FILE_LIMIT:
            raise BadInput("The file is over the 5 MB limit for reading.", "Open its link to see it.")
        return received
