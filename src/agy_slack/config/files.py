"""Reading and replacing small files, so that a failure is explained and loses nothing."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path

from agy_slack.errors import BadConfig

MAX_BYTES = 50 * 1024 * 1024
PRIVATE = 0o600
BOM = "\ufeff"
FORMAT = 1


def read_text(path: Path) -> str | None:
    """The file's exact text, with its BOM and line ends. None if there is no such file."""
    try:
        facts = path.stat()
        if not stat.S_ISREG(facts.st_mode):
            raise BadConfig(f"{path} is not a regular file.", "Move it away and try again.")
        if facts.st_size > MAX_BYTES:
            raise BadConfig(f"{path} is over the 50 MB limit for a config file.", "Make it smaller and try again.")
        return path.read_bytes().decode("utf-8")
    except FileNotFoundError:
        return None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadConfig(f"{path} is not UTF-8 (line {line}).", "Save it as UTF-8 and try again.") from None
    except OSError as error:
        raise BadConfig(f"Cannot read {path}: {error.strerror}.", "Check its owner and permissions.") from None


def check_format(version: object, path: Path) -> None:
    if type(version) is not int or version < 1:
        raise BadConfig(f"{path} has no usable format version.", f"It should be {FORMAT}.")
    if version > FORMAT:
        raise BadConfig(f"{path} has format {version}, and this agy-slack reads {FORMAT}.", "Upgrade agy-slack.")


def write_atomically(path: Path, text: str, *, private: bool = False) -> None:
    """Replace the file in one step. A symlink is followed, and the mode and owner are kept unless `private`."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        target.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
        old = target.stat() if target.exists() else None
        if old and not old.st_mode & stat.S_IWUSR:
            raise PermissionError(errno.EACCES, "the file is read-only")
        mode = PRIVATE if private or old else 0o666
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(text.encode("utf-8"))
            file.flush()
            os.fsync(file.fileno())
        if old and hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, old.st_uid, old.st_gid)
        if old and not private:
            draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(target)
    except OSError as error:
        fix = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Make it and its folder writable"
        raise BadConfig(f"Cannot write {path}: {error.strerror}. Nothing was lost.", f"{fix} and try again.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def remove(path: Path) -> None:
    """Delete a file, with any draft of it that a killed process left."""
    try:
        for leftover in (path, *path.parent.glob(f".{path.name}.*.tmp")):
            leftover.unlink(missing_ok=True)
    except OSError as error:
        raise BadConfig(f"Cannot remove {path}: {error.strerror}.", "Make its folder writable and try again.") from None
