"""`slack_upload`."""

import asyncio
import hashlib
from pathlib import Path

from agy_slack.config.model import Settings
from agy_slack.config.paths import config_dir
from agy_slack.errors import BadInput, Refused
from agy_slack.markup.body import file_size
from agy_slack.markup.fence import indent
from agy_slack.models import field_of, objects
from agy_slack.slack.api import Writer
from agy_slack.text import clean, one_line, quoted
from agy_slack.tools.catalog import TEXT_UPLOAD_LIMIT
from agy_slack.tools.compose import compose
from agy_slack.tools.previews import audience
from agy_slack.tools.sending import destination
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.action import Action
from agy_slack.writes.credentials import block_credentials
from agy_slack.writes.targets import changed_since_preview

_PATH_LIMIT = 100_000_000
_PREVIEWED_CHARACTERS = 1500


def _allowed_file(settings: Settings, text: str) -> Path:
    """Links are followed before the check, and a file outside gets the same answer whether or not it exists."""
    folders = [folder.resolve() for folder in settings.upload_dirs]
    try:
        given = Path(text.strip("\"'")).expanduser()
        options = dict.fromkeys((base / given).resolve() for base in (Path.cwd(), *folders))
    except (OSError, RuntimeError, ValueError):
        raise BadInput(f"{quoted(text)} is not a usable path.") from None
    listed = ", ".join(map(str, folders)) or "none"
    inside = [path for path in options if any(map(path.is_relative_to, folders))]
    if not inside or any(path.is_relative_to(config_dir().resolve()) for path in inside):
        raise Refused(
            f"Nothing was sent: {quoted(text)} is outside the upload folders ({listed}).",
            f"The user can allow a folder with `{settings.command('install')} --upload-dir DIR` or "
            "SLACK_MCP_UPLOAD_DIRS. Text can be given as content.",
        )
    files = [path for path in inside if path.is_file()]
    if len(files) > 1:
        raise BadInput(f"{quoted(text)} could be {' or '.join(map(str, files))}.", "Give the whole path.")
    if not files:
        raise BadInput(f"There is no file {quoted(text)} in the upload folders.", f"They are: {listed}.")
    return files[0]


def _read(settings: Settings, text: str) -> tuple[Path, bytes, bytes]:
    try:
        path = _allowed_file(settings, text)
        if (size := path.stat().st_size) > _PATH_LIMIT:
            raise BadInput(f"The file is {file_size(size)}; the limit is 100 MB.", "Share a link to it instead.")
        data = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{quoted(text)} cannot be read: {error.strerror}.", "Check its permissions.") from None
    return path, data, hashlib.sha256(data).digest()


async def upload(
    workspace: Workspace,
    *,
    channel: str | None = None,
    filename: str | None = None,
    content: str | None = None,
    path: str | None = None,
    comment: str | None = None,
    thread: str | None = None,
) -> Action:
    if (content is None) == (path is None):
        raise BadInput("Give either content, with a filename, or path.", "An empty file cannot be uploaded.")
    if path:
        source, data, digest = await asyncio.to_thread(_read, workspace.settings, path)
        await asyncio.to_thread(block_credentials, data, "the file")
        name, origin = filename or source.name, f"From: {one_line(str(source), 1000)}"
    elif filename and content:
        data, digest = content.encode(), hashlib.sha256(content.encode()).digest()
        if len(data) > TEXT_UPLOAD_LIMIT:
            raise BadInput(f"content is {file_size(len(data))}; the limit is 1 MB.", "Save it, and give its path.")
        cut = f" (first {_PREVIEWED_CHARACTERS:,} characters)" if len(content) > _PREVIEWED_CHARACTERS else ""
        name, origin = filename, f"Content{cut}:\n  {indent(clean(content[:_PREVIEWED_CHARACTERS]).rstrip())}"
    else:
        raise BadInput("content needs a filename.", "Give one such as notes.md.")
    if not (size := len(data)):
        raise BadInput("The file is empty, and Slack refuses empty files.")
    name = one_line(name.replace("\\", "/").rpartition("/")[2], 255) or "file"
    to = await destination(workspace, channel, thread)
    body = await compose(workspace, comment, ping_all=False) if comment else None
    if body and not body.fits_mrkdwn:
        raise BadInput("The comment is too long: Slack would split it.", "Keep it under 3,800 characters.")

    async def perform(writer: Writer) -> str:
        # A file is read again rather than held, since previews wait for ten minutes.
        payload = (content or "").encode()
        if path:
            _, payload, current = await asyncio.to_thread(_read, workspace.settings, str(source))
            if current != digest:
                raise changed_since_preview("the file")
        ticket = await writer.prepare("files.getUploadURLExternal", filename=name, length=size)
        await writer.upload(ticket["upload_url"], payload)
        shared = await writer.call(
            "files.completeUploadExternal",
            files=[{"id": ticket["file_id"], "title": name}],
            channel_id=await to.open(writer),
            thread_ts=to.thread_ts,
            initial_comment=body and body.mrkdwn,
        )
        link = field_of(next(iter(objects(shared.get("files"))), None), "permalink") or ""
        return f"Shared {quoted(name)} in {to.place.label} as file {ticket['file_id']}. {link}".rstrip()

    return Action(
        f"Share {quoted(name)} ({file_size(size)}) in {audience(to.place)}.",
        (*await to.details(), origin, *(body.preview("Comment") if body else ())),
        perform,
        identity=("upload", name, digest, to.root),
        places=(to.place,),
        recheck=to.recheck,
        evidence=to.root,
    )
