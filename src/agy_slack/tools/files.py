"""`slack_read` of a file."""

import re
from urllib.parse import quote

from agy_slack import budget
from agy_slack.errors import BadInput, Refused, Unavailable
from agy_slack.markup.body import describe_file, file_size
from agy_slack.markup.fence import ROOM, fence, indent
from agy_slack.models import Image, Result, field_of
from agy_slack.parse.links import parse_file
from agy_slack.slack import failures
from agy_slack.text import clean, quoted
from agy_slack.tools.long_text import part_of
from agy_slack.wire import Download, Json
from agy_slack.workspace.workspace import Workspace

FILE_LIMIT = 5_000_000
# Base64 adds a third, and models refuse images over 5 MB.
_IMAGE_LIMIT = 3_700_000
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_THUMBNAILS = ("thumb_1024", "thumb_960", "thumb_800", "thumb_720", "thumb_480", "thumb_360")
_TEXT = re.compile(r"text/.*|application/(?:.*\+)?(?:json|xml|(?:x-)?(?:yaml|toml|ndjson|sh|sql|javascript))")


async def read_file(workspace: Workspace, reference: str, offset: int = 0) -> Result:
    if not (file_id := parse_file(reference)):
        raise BadInput(f"{quoted(reference)} is not a file's ID or link.", "slack_read prints each as [file F…].")
    file = (await workspace.api.call("files.info", file=file_id))["file"]
    await _check_rules(workspace, file)
    kind, size = file.get("mimetype") or "", file.get("size") or 0
    heading = f"File {file_id}, {quote(file.get('permalink') or '', safe=':/%')[:500]}"
    facts = f"{heading}\n{fence(indent(clean(describe_file(file))[: ROOM // 3]))}"
    thumbnail = next(filter(None, map(file.get, _THUMBNAILS)), None)
    if file.get("is_external") or not file.get("url_private"):
        return Result(f"{facts}\nSlack does not hold its content. Open the link to see it.")
    if kind.startswith("image/") and thumbnail and (size > _IMAGE_LIMIT or kind not in _IMAGES):
        image = await _download(workspace, file, thumbnail)
        mime_type = image.content_type if image.content_type in _IMAGES else "image/jpeg"
        return Result(f"{facts}\nThis is a thumbnail of it.", image=Image(image.data, mime_type))
    if size > FILE_LIMIT:
        return Result(f"{facts}\nAt {file_size(size)} it is over the 5 MB limit for reading. Open the link to see it.")
    if kind in _IMAGES:
        return Result(facts, image=Image((await _download(workspace, file, file["url_private"])).data, kind))
    if not _TEXT.fullmatch(kind) and file.get("mode") != "snippet":
        return Result(f"{facts}\nOnly images and text can be shown. Open the link to see it.")
    text = (await _download(workspace, file, file["url_private"])).data.decode("utf-8-sig", errors="replace")
    lossy = "\nIt is not UTF-8, so some characters are lost. Open the link to see them." if "\ufffd" in text else ""
    return Result(part_of(f"{heading}, {file_size(size)}{lossy}", clean(text).rstrip(), offset, "file", [file_id]))


async def _download(workspace: Workspace, file: Json, url: str) -> Download:
    received = await workspace.api.download(url, FILE_LIMIT)
    really_html = "html" in file.get("mimetype", "") and len(received.data) == file.get("size")
    if received.status in (401, 403) or (received.content_type == "text/html" and not really_html):
        lacking = failures.missing_scope("files:read", "a download", workspace.api.login)
        raise Refused("Slack sent its sign-in page instead of the file, so the token may lack files:read.", lacking.fix)
    if received.status != 200:
        raise Unavailable(f"Slack's file host answered HTTP {received.status}.", "Open the file's link instead.")
    if len(received.data) > FILE_LIMIT:
        raise BadInput("The file is over the 5 MB limit for reading.", "Open its link to see it.")
    return received


async def _check_rules(workspace: Workspace, file: Json) -> None:
    """A file must be shared somewhere allowed, and nowhere denied."""
    rules = workspace.rules
    if not rules.limit_reads:
        return
    ids = {channel for key in ("channels", "groups", "ims") for channel in file.get(key) or ()}
    ids |= {channel for key in ("public", "private") for channel in field_of(file, "shares", key) or ()}
    shares = await budget.together(*map(workspace.conversations.get_or_unseen, ids or {""}))
    if any(await budget.together(*map(rules.denies, shares))) or not await rules.readable(shares):
        raise Refused(
            "That file is in a conversation that the user's channel rules hide.", "Only they can change that."
        )
