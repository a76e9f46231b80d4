"""What an upload sends: text, or a file from one of the user's upload folders."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

from agy_slack.config.model import Settings
from agy_slack.config.paths import config_dir
from agy_slack.errors import BadInput, Refused
from agy_slack.text import file_size, one_line, quoted
from agy_slack.writes.credentials import Credential, credential_in
from agy_slack.writes.steps.step import ChangedSincePreview

TEXT_LIMIT = 1_000_000
_PATH_LIMIT = 100_000_000


class FileSource(NamedTuple):
    name: str
    size: int
    digest: bytes
    load: Callable[[], Awaitable[bytes]]
    credential: Credential | None = None
    path: Path | None = None
    text: str = ""


def from_text(text: str, filename: str | None) -> FileSource:
    if not filename:
        raise BadInput("content needs a filename.", "Give one such as notes.md.")
    data = text.encode()
    if len(data) > TEXT_LIMIT:
        raise BadInput(f"content is {file_size(len(data))}; the limit is 1 MB.", "Save it, and give its path.")

    async def load() -> bytes:
        return text.encode()

    return FileSource(_plain_name(filename), len(data), hashlib.sha256(data).digest(), load, text=text)


async def from_path(settings: Settings, typed: str, filename: str | None) -> FileSource:
    path, data, digest = await asyncio.to_thread(_read, settings, typed)
    if not data:
        raise BadInput("The file is empty, and Slack refuses empty files.")

    async def load() -> bytes:
        # It is read again rather than held, since previews wait for ten minutes.
        _, current, current_digest = await asyncio.to_thread(_read, settings, str(path))
        if current_digest != digest:
            raise ChangedSincePreview("the file")
        return current

    credential = await asyncio.to_thread(credential_in, data, "the file")
    return FileSource(_plain_name(filename or path.name), len(data), digest, load, credential, path)


def _plain_name(name: str) -> str:
    return one_line(name.replace("\\", "/").rpartition("/")[2], 255) or "file"


def _read(settings: Settings, typed: str) -> tuple[Path, bytes, bytes]:
    try:
        path = _allowed_file(settings, typed)
        if (size := path.stat().st_size) > _PATH_LIMIT:
            raise BadInput(f"The file is {file_size(size)}; the limit is 100 MB.", "Share a link to it instead.")
        data = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{quoted(typed)} cannot be read: {error.strerror}.", "Check its permissions.") from None
    return path, data, hashlib.sha256(data).digest()


def _allowed_file(settings: Settings, typed: str) -> Path:
    """Links are followed before the check, and a file outside gets the same answer whether or not it exists."""
    folders = [folder.resolve() for folder in settings.upload_dirs]
    try:
        given = Path(typed.strip("\"'")).expanduser()
        options = dict.fromkeys((base / given).resolve() for base in (Path.cwd(), *folders))
    except OSError, RuntimeError, ValueError:
        raise BadInput(f"{quoted(typed)} is not a usable path.") from None
    listed = ", ".join(map(str, folders)) or "none"
    inside = [path for path in options if any(map(path.is_relative_to, folders))]
    if not inside or any(path.is_relative_to(config_dir().resolve()) for path in inside):
        raise Refused(
            f"Nothing was sent: {quoted(typed)} is outside the upload folders ({listed}).",
            f"The user can allow a folder with `{settings.command('install', '--upload-dir', 'DIR')}` or "
            "SLACK_MCP_UPLOAD_DIRS. Text can be given as content.",
        )
    files = [path for path in inside if path.is_file()]
    if len(files) > 1:
        raise BadInput(f"{quoted(typed)} could be {' or '.join(map(str, files))}.", "Give the whole path.")
    if not files:
        raise BadInput(f"There is no file {quoted(typed)} in the upload folders.", f"They are: {listed}.")
    return files[0]
