"""A planned change to a client's file, and making it with a backup."""

import difflib
import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from agy_slack.config import files
from agy_slack.config.locks import lock_beside
from agy_slack.config.paths import config_dir
from agy_slack.errors import BadConfig
from agy_slack.install.report import FileReport
from agy_slack.text import clean, redact

_BEARER = re.compile(r"Bearer [^\s\"']+")
_STRING = re.compile(r"""(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')(?P<key> *[:=.])?""")


@dataclass(frozen=True, repr=False)
class Change:
    """None stands for no file."""

    path: Path
    before: str | None
    after: str | None

    def __bool__(self) -> bool:
        return self.before != self.after

    def diff(self) -> str:
        old, new = ((text or "").splitlines() for text in (self.before, self.after))
        lines = difflib.unified_diff(old, new, str(self.path), str(self.path), n=0, lineterm="")
        return clean(redact(_BEARER.sub("Bearer [key hidden]", "\n".join(lines))))

    def without_untouched_values(self) -> Change:
        """For showing. A line that changes may also hold other servers' secrets, as a one-line file does."""
        old, new = (Counter(found[0] for found in _STRING.finditer(text or "")) for text in (self.before, self.after))

        def shown(string: re.Match[str]) -> str:
            return '"…"' if not string["key"] and old[string[0]] == new[string[0]] else string[0]

        return Change(self.path, _STRING.sub(shown, self.before or ""), _STRING.sub(shown, self.after or ""))

    def apply(self, *, is_first: bool, private: bool) -> None:
        """`is_first` says that nothing in the file is ours yet. `private` counts only for a new file."""
        if self.before is None:
            files.remove(_kept(self.path, "original"))
        else:
            files.write_atomically(backup_of(self.path), self.before, private=True)
            if is_first:
                files.write_atomically(_kept(self.path, "original"), self.before, private=True)
        # Claude Code, for one, rewrites its file while it runs.
        if files.read_text(self.path) != self.before:
            raise BadConfig(f"{self.path} changed while it was being edited, so it was left alone.", "Try again.")
        if self.after is None:
            files.remove(self.path)
        else:
            files.write_atomically(self.path, self.after, private=private and self.before is None)

    def reported(self, client: str, *, dry_run: bool) -> FileReport:
        if dry_run:
            return FileReport(str(self.path), client, bool(self), diff=self.without_untouched_values().diff())
        backup = str(backup_of(self.path)) if self and self.before is not None else None
        return FileReport(str(self.path), client, bool(self), backup)


def backup_of(path: Path) -> Path:
    """The text before our last change. It is not beside the file, where it might be committed."""
    return _kept(path, "bak")


def restored(path: Path, without_ours: str, add_and_remove: Callable[[str], str]) -> str | None:
    """The file as it was before us, if nothing else has changed it since.

    Removal alone cannot tell whether the file, or an empty list in it, was there before us.
    """
    original = files.read_text(_kept(path, "original"))
    if without_ours != add_and_remove(original or "") or (original is None and path.is_symlink()):
        return without_ours
    return original


@contextmanager
def one_at_a_time(dry_run: bool) -> Iterator[None]:
    """Two installs at once would each drop the other's entry."""
    with ExitStack() as stack:
        with suppress(OSError):  # With a read-only home, the write itself gives the better error.
            if not dry_run:
                config_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
                stack.enter_context(lock_beside(config_dir() / "install", patience=30))
        yield


def _kept(path: Path, suffix: str) -> Path:
    digest = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:12]
    return config_dir() / "backups" / f"{path.name.lstrip('.')}.{digest}.{suffix}"
