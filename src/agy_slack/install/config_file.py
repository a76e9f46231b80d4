"""One client's config file: reading our entries, planning an edit, and applying it with a backup."""

import difflib
import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from agy_slack.config import files
from agy_slack.config.paths import config_dir
from agy_slack.errors import BadConfig
from agy_slack.install import json_edit, toml_edit
from agy_slack.install.clients import Client
from agy_slack.install.entry import DEMO_SERVER, OUR_NAMES, Launch, entry_for
from agy_slack.install.syntax import KeyPath, Syntax, Unparsable
from agy_slack.text import clean, redact
from agy_slack.wire import Json

_BEARER = re.compile(r"Bearer [^\s\"']+")


@dataclass(frozen=True, repr=False)
class Change:
    """None stands for no file."""

    path: Path
    before: str | None
    after: str | None

    def __bool__(self) -> bool:
        return self.before != self.after

    def diff(self) -> str:
        # One line of context, because the neighbours hold other servers' secrets.
        old, new = ((text or "").splitlines() for text in (self.before, self.after))
        lines = difflib.unified_diff(old, new, str(self.path), str(self.path), n=1, lineterm="")
        return clean(redact(_BEARER.sub("Bearer [key hidden]", "\n".join(lines))))


@dataclass(frozen=True)
class ConfigFile:
    client: Client
    path: Path
    user_level: bool = True

    @property
    def backup(self) -> Path:
        """The text before our last change. It is not beside the file, where it might be committed."""
        return self._kept("bak")

    def read(self) -> Json:
        return self._load(files.read_text(self.path))

    def entries(self) -> dict[str, Json]:
        return self._ours(self.read())

    def unreadable_by_client(self) -> list[str]:
        """What the file has that we accept and its own client does not."""
        if not self.client.rejects:
            return []
        text = files.read_text(self.path) or ""
        used = json_edit.liberties(text) | ({"a byte order mark"} if text.startswith(files.BOM) else set())
        return [name for name in self.client.rejects if name in used]

    def plan_install(self, name: str, launch: Launch) -> Change:
        before = files.read_text(self.path)
        entry = entry_for(self.client, launch, self._ours(self._load(before)).get(name, {}))
        return Change(self.path, before, self._edited(before or "", {DEMO_SERVER: None, name: entry}))

    def plan_uninstall(self, name: str) -> Change:
        before = files.read_text(self.path)
        after = before and self._edited(before, {DEMO_SERVER: None, name: None})
        if after != before:
            # Removal alone cannot tell whether the file, or its empty list of servers, was there before us.
            original = files.read_text(self._kept("original"))
            with_entry = self._edited(original or "", {name: {"command": ""}})
            if after == self._edited(with_entry, {name: None}) and (original is not None or not self.path.is_symlink()):
                after = original
        return Change(self.path, before, after)

    def apply(self, change: Change) -> None:
        if change.before is None:
            files.remove(self._kept("original"))
        else:
            files.write_atomically(self.backup, change.before, private=True)
            if not self._ours(self._load(change.before)):
                files.write_atomically(self._kept("original"), change.before, private=True)
        # Claude Code, for one, rewrites its file while it runs.
        if files.read_text(self.path) != change.before:
            raise BadConfig(f"{self.path} changed while it was being edited, so it was left alone.", "Try again.")
        if change.after is None:
            files.remove(self.path)
        else:
            files.write_atomically(self.path, change.after, private=self.user_level and change.before is None)

    @property
    def _syntax(self) -> Syntax:
        return toml_edit if self.path.suffix == ".toml" else json_edit

    def _kept(self, suffix: str) -> Path:
        digest = hashlib.sha256(os.fsencode(os.path.realpath(self.path))).hexdigest()[:12]
        return config_dir() / "backups" / f"{self.path.name.lstrip('.')}.{digest}.{suffix}"

    def _ours(self, document: Json) -> dict[str, Json]:
        servers = document.get(self.client.root_key)
        named = servers.items() if isinstance(servers, dict) else ()
        return {name: entry for name, entry in named if OUR_NAMES.fullmatch(name) and isinstance(entry, dict)}

    def _load(self, text: str | None) -> Json:
        with self._explained():
            return self._syntax.load((text or "").removeprefix(files.BOM))

    def _edited(self, original: str, wanted: Mapping[str, Json | None]) -> str:
        """The text with each named entry set, or removed where it is None."""
        root, document = self.client.root_key, self._load(original)
        text = body = original.removeprefix(files.BOM)
        servers = document.get(root)
        old = servers if isinstance(servers, dict) else {}
        new = {name: entry for name, entry in {**old, **wanted}.items() if entry is not None or name not in wanted}
        with self._explained():
            text = self._reconcile(text, (root,), old, new)
        if text != body and not self._reads_as(text, document | {root: new}):
            what = f"{self.path} is laid out in a way that cannot be edited safely, so it was left alone."
            raise BadConfig(what, f"Check `{root}` in it, or edit it by hand.")
        return original[: len(original) - len(body)] + text

    def _reconcile(self, text: str, path: KeyPath, old: Json, new: Json) -> str:
        for key, value in new.items():
            if isinstance(value, dict) and isinstance(old.get(key), dict):
                text = self._reconcile(text, (*path, key), old[key], value)
            elif key not in old or old[key] != value:
                text = self._syntax.put(text, (*path, key), value)
        for key in old:
            if key not in new:
                text = self._syntax.drop(text, (*path, key))
        return text

    def _reads_as(self, text: str, expected: Json) -> bool:
        try:
            return {self.client.root_key: {}} | self._syntax.load(text) == expected
        except Unparsable:
            return False

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Unparsable as error:
            what = f"{self.path} does not parse, so it was left alone: {redact(str(error))}."
            raise BadConfig(what, "Correct it and try again.") from None
