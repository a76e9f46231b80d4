"""The table of readers. A new kind of file is one entry."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial

from agy_slack import budget
from agy_slack.documents import captions
from agy_slack.documents.content import UNKNOWN_KIND, Image, Text, Unreadable
from agy_slack.errors import Refused, Unavailable
from agy_slack.markup.body import file_excerpt
from agy_slack.models import field_of
from agy_slack.parse.file_kinds import kind_of
from agy_slack.wire import Json
from agy_slack.workspace.files import images
from agy_slack.workspace.files.canvases import read_canvas
from agy_slack.workspace.files.lists import read_list
from agy_slack.workspace.files.original import Original
lazy from agy_slack.documents import sandbox
lazy from agy_slack.documents.plain import decoded, gunzipped

Content = Text | Image
ReadDescribed = Callable[[Original], Awaitable[Content]]
ReadBytes = Callable[[Original, bytes], Awaitable[Content]]

# A smaller "video" may be TypeScript, whose files end in .ts too.
_SURELY_MEDIA = 1_000_000
_GZIP = b"\x1f\x8b"


async def read(file: Original) -> Content:
    for fits, read_described in _BY_DESCRIPTION:
        if fits(file.info):
            return await read_described(file)
    return await _read_bytes(file, await file.data())


async def _read_bytes(file: Original, data: bytes) -> Content:
    read_bytes = next(reader for start, reader in _BY_FIRST_BYTES if re.match(start, data, re.DOTALL))
    return await read_bytes(file, data)


async def _text(file: Original, data: bytes) -> Text:
    text = await asyncio.to_thread(decoded, data)
    has_columns = re.search(r"(?i)\.[ct]sv(\.gz)?$", file.facts.name)
    return text._replace(layout="delimited") if has_columns else text


async def _gzip(file: Original, data: bytes) -> Content:
    inflated = await asyncio.to_thread(gunzipped, data)
    if inflated.startswith(_GZIP):  # One can be made to hold itself.
        raise Unreadable(UNKNOWN_KIND)
    return await _read_bytes(file, inflated)


async def _in_sandbox(converter: str, _file: Original, data: bytes) -> Text:
    return await asyncio.to_thread(sandbox.convert, f"agy_slack.documents.{converter}", data, budget.remaining())


def _is_clip(file: Json) -> bool:
    is_media = str(file.get("mimetype")).startswith(("audio/", "video/"))
    return is_media and ("transcription" in file or "vtt" in file or (file.get("size") or 0) > _SURELY_MEDIA)


async def _clip(file: Original) -> Text:
    why_not = "Slack has no transcript of it."
    if field_of(file.info, "transcription", "status") == "processing":
        why_not = "Slack is still transcribing it."
    elif file.get("vtt"):
        try:
            vtt = (await file.download(file.get("vtt"))).data.decode("utf-8-sig", errors="replace")
        except (Refused, Unavailable) as problem:
            why_not = f"Its whole transcript could not be fetched. {problem.what}"
        else:
            if whole := captions.transcript(vtt):
                return Text("transcript", whole)
    if not (start := file_excerpt(file.info)):
        raise Unreadable(why_not)
    is_whole = field_of(file.info, "transcription", "preview", "has_more") is False
    return Text("transcript", start, lacks=() if is_whole else (f"This is only its start. {why_not}",))


async def _email(file: Original) -> Text:
    return Text("email", file_excerpt(file.info))


async def _huddle_transcript(_file: Original) -> Text:
    raise Unreadable("Slack gives a huddle's transcript only to its own apps. Its notes, a canvas, can be read.")


# Slack's own kinds are known by what it says of them, and need no download of the file itself.
_BY_DESCRIPTION: tuple[tuple[Callable[[Json], bool], ReadDescribed], ...] = (
    (lambda file: file.get("filetype") == "huddle_transcript", _huddle_transcript),
    (lambda file: file.get("filetype") == "email" and "plain_text" in file, _email),
    (lambda file: kind_of(file) == "canvas", read_canvas),
    (lambda file: kind_of(file) == "list", read_list),
    (_is_clip, _clip),
    (images.needs_thumbnail, images.thumbnail),
)
# An upload is known by how it starts, since its declared type is often wrong.
_BY_FIRST_BYTES: tuple[tuple[bytes, ReadBytes], ...] = (
    (rb"(?:\xef\xbb\xbf)?\s{0,8}%PDF-", partial(_in_sandbox, "pdf")),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf", partial(_in_sandbox, "office")),
    (images.SIGNATURE, images.whole),
    (_GZIP, _gzip),
    (b"", _text),
)
