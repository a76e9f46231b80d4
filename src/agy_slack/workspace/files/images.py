"""Images that a model will take. One that it refuses stays in the chat, and fails every later turn."""

import io
import re

lazy import imagesize

from agy_slack.documents.content import BROKEN, Image, Unreadable
from agy_slack.wire import Json
from agy_slack.workspace.files.original import Original

# Base64 adds a third, and models refuse images over 5 MB or 8,000 pixels a side.
_MOST_BYTES, _MOST_PIXELS = 3_700_000, 8000
_STARTS = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
}
SIGNATURE = b"|".join(_STARTS.values())
_THUMBNAILS = ("thumb_1024", "thumb_960", "thumb_800", "thumb_720", "thumb_480", "thumb_360")


def _thumbnail_url(file: Json) -> str:
    return next(filter(None, map(file.get, _THUMBNAILS)), "")


def _type_of(data: bytes) -> str | None:
    """Models also refuse an image whose declared type is not its own."""
    return next((kind for kind, start in _STARTS.items() if re.match(start, data, re.DOTALL)), None)


def needs_thumbnail(file: Json) -> bool:
    mimetype = str(file.get("mimetype"))
    if not mimetype.startswith("image/") or not _thumbnail_url(file):
        return False
    longest_side = max(int(file.get(side) or 0) for side in ("original_w", "original_h"))
    return mimetype not in _STARTS or (file.get("size") or 0) > _MOST_BYTES or longest_side > _MOST_PIXELS


async def thumbnail(file: Original) -> Image:
    if url := _thumbnail_url(file.info):
        small = (await file.download(url)).data
        if (mime_type := _type_of(small)) and len(small) <= _MOST_BYTES:
            return Image(small, mime_type, is_thumbnail=True)
    raise Unreadable("A model cannot take this image as it is, and Slack has no thumbnail of it.")


async def whole(file: Original, data: bytes) -> Image:
    mime_type, longest_side = _type_of(data) or file.facts.mimetype, max(imagesize.get(io.BytesIO(data)))
    if longest_side <= 0 or _is_cut_short(data, mime_type):
        if not _thumbnail_url(file.info):
            raise Unreadable(BROKEN)
        return await thumbnail(file)
    if len(data) > _MOST_BYTES or longest_side > _MOST_PIXELS:
        return await thumbnail(file)
    return Image(data, mime_type)


def _is_cut_short(data: bytes, mime_type: str) -> bool:
    match mime_type:
        case "image/png":
            return b"IEND" not in data
        case "image/jpeg":
            return data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda")  # No end follows its last scan.
        case "image/gif":
            return not data.rstrip(b"\0").endswith(b";")
    return len(data) < int.from_bytes(data[4:8], "little") + 8
