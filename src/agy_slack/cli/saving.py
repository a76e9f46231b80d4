"""`read --save`: writes a file's original to disk. Someone else chose its name, so that is never taken as a path."""

import asyncio
import os
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import count
from pathlib import Path

import click

from agy_slack.cli.progress import Progress
from agy_slack.config.settings import load_settings
from agy_slack.errors import BadInput
from agy_slack.records.messages import FileFacts
from agy_slack.session.session import Session
from agy_slack.text import clean, file_size
from agy_slack.workspace.workspace import Workspace
lazy from agy_slack.present.as_json.output import dumps

_SECONDS = 60
_NOT_IN_A_NAME = re.compile(r'[/\\:*?"<>|]')
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_LONGEST_STEM, _LONGEST_SUFFIX = 200, 10


def save(destination: str, arguments: Mapping[str, object], *, demo: bool, profile: str | None, as_json: bool) -> int:
    names = [str(value) for name, value in arguments.items() if name in ("file", "channel")]
    if len(names) != 1 or len(arguments) != 1:
        raise BadInput("--save takes one file's ID or link, and no other option.", "Try: read --file F0123 --save .")
    path = _checked(destination)

    async def original(workspace: Workspace) -> tuple[FileFacts, bytes]:
        return await workspace.files.original(await workspace.file_search.id_of(names[0]))

    async def fetch() -> tuple[FileFacts, bytes]:
        async with Session(partial(load_settings, profile=profile, demo=demo)) as session:
            return await Progress().during(session.look(original, _SECONDS))

    facts, data = asyncio.run(fetch())
    saved = _write_new(_free_names(path, facts) if path.is_dir() else iter([path]), data)
    if as_json:
        click.echo(dumps({"saved": str(saved)}))
    else:
        click.echo(f"Saved {file_size(len(data))} to {clean(str(saved))}")
    return 0


def _checked(destination: str) -> Path:
    path = Path(destination).expanduser()
    folder = path if destination.endswith(("/", os.sep)) else path.parent
    if not os.path.isdir(folder):  # noqa: PTH112 - pathlib raises for a name that is too long.
        raise BadInput(f"{folder} is not a folder.", "Create it first.")
    if os.path.lexists(path) and not path.is_dir():
        raise BadInput(f"{path} exists already, and is left as it is.", "Give another name, or a folder.")
    return path


def _free_names(folder: Path, facts: FileFacts) -> Iterator[Path]:
    """With no leading dot, since tools run what they find in a file such as `.envrc`."""
    name = _NOT_IN_A_NAME.sub("_", facts.name).lstrip("._- ").rstrip(". ") or facts.id
    if _WINDOWS_DEVICE.match(name):
        name = f"_{name}"
    suffix = Path(name).suffix if len(Path(name).suffix) <= _LONGEST_SUFFIX else ""
    stem = name.removesuffix(suffix).encode()[:_LONGEST_STEM].decode(errors="ignore")
    yield folder / f"{stem}{suffix}"
    for number in count(2):
        yield folder / f"{stem} ({number}){suffix}"


def _write_new(candidates: Iterator[Path], data: bytes) -> Path:
    for path in candidates:
        try:
            file = path.open("xb")  # It follows no symbolic link either.
        except FileExistsError:
            continue
        except OSError as error:
            raise _cannot_write(path, error) from None
        try:
            with file:
                file.write(data)
        except OSError as error:
            path.unlink()
            raise _cannot_write(path, error) from None
        return path
    raise BadInput("That file exists already, and is left as it is.", "Give another name, or a folder.")


def _cannot_write(path: Path, error: OSError) -> BadInput:
    return BadInput(f"Cannot write {path}: {error.strerror}.", "Give another place.")
