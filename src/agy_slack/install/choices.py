"""The settings given to `install`, as flags or variables, and how they change the saved ones."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from agy_slack.config import network, settings, values
from agy_slack.config.files import write_atomically
from agy_slack.config.model import RuleEntry, RuleKind, Settings
from agy_slack.config.paths import profile_path
from agy_slack.config.profile import Choices, profile_text, read_profile
from agy_slack.errors import BadInput
from agy_slack.models import Check
from agy_slack.parse.names import fold
from agy_slack.tools.catalog import served

RULE_FLAGS: dict[RuleKind, str] = {"allow": "--allow", "deny": "--deny", "write": "--write-channels"}


@dataclass(frozen=True)
class Flags:
    """As typed. None or no items keeps the saved value, and an empty text clears it."""

    mode: str | None = None
    rules: Mapping[RuleKind, tuple[str, ...]] = field(default_factory=dict)
    zone: str | None = None
    upload_dirs: tuple[str, ...] = ()
    tools: str | None = None

    def as_variables(self) -> dict[str, str]:
        """For the demo's entry, which has no profile to save them in."""
        chosen = self.applied_to(Choices())
        variables = {
            settings.MODE_VARIABLE: None if self.mode is None else chosen.mode or "",
            settings.ZONE_VARIABLE: None if self.zone is None else str(chosen.zone or ""),
            settings.UPLOAD_VARIABLE: ",".join(map(str, chosen.upload_dirs or ())) if self.upload_dirs else None,
            settings.TOOLS_VARIABLE: None if self.tools is None else str(chosen.tools or ""),
        }
        for kind, typed in self.rules.items():
            if typed:
                variables[settings.RULE_VARIABLES[kind]] = ",".join(e.name for e in chosen.rules.get(kind, ()))
        return {name: value for name, value in variables.items() if value is not None}

    def applied_to(self, saved: Choices) -> Choices:
        mode, zone, folders, rules = saved.mode, saved.zone, saved.upload_dirs, dict(saved.rules)
        if self.mode is not None:
            mode = values.parse_mode(self.mode, "--mode") if values.tidy(self.mode) else None
        if self.zone is not None:
            zone = values.parse_zone(self.zone, "--tz") if values.tidy(self.zone) else None
        if self.upload_dirs:
            folders = tuple(dict.fromkeys(_folder(text) for text in self.upload_dirs if values.tidy(text))) or None
        for kind, typed in self.rules.items():
            if text := ",".join(filter(values.tidy, typed)):
                rules[kind] = _keeping_ids(values.parse_rules(text, RULE_FLAGS[kind]), rules.get(kind, ()))
            elif typed:
                rules.pop(kind, None)
        tools = saved.tools
        if self.tools is not None:
            tools = values.parse_tools(self.tools, "--tools") if values.tidy(self.tools) else None
        served([tools] if tools else [])  # It refuses a name that is no tool's.
        return replace(saved, mode=mode, rules=rules, zone=zone, upload_dirs=folders, tools=tools)


def choose(saved: Choices, flags: Flags, environ: Mapping[str, str]) -> tuple[Choices, list[Check]]:
    """A variable may be a leftover in the shell, so it can tighten what is saved. Only a flag can loosen it."""
    given, chosen, ignored = settings.read_environment(environ), saved, []
    loosens_mode = given.mode and saved.mode and values.MODES.index(given.mode) > values.MODES.index(saved.mode)
    if not loosens_mode:
        chosen = replace(chosen, mode=given.mode or saved.mode)
    elif flags.mode is None:
        ignored.append((settings.MODE_VARIABLE, "--mode"))

    adds_folders = set(given.upload_dirs or ()) - set(settings.common_folders(saved.upload_dirs, given.upload_dirs))
    if not adds_folders:
        chosen = replace(chosen, upload_dirs=given.upload_dirs or saved.upload_dirs)
    elif not flags.upload_dirs:
        ignored.append((settings.UPLOAD_VARIABLE, "--upload-dir"))

    adds_tools = given.tools and saved.tools and set(served([given.tools])) - set(served([saved.tools]))
    if not adds_tools:
        chosen = replace(chosen, tools=given.tools or saved.tools)
    elif flags.tools is None:
        ignored.append((settings.TOOLS_VARIABLE, "--tools"))

    rules = dict(saved.rules)
    for kind, entries in given.rules.items():
        old = saved.rules.get(kind)
        new = _keeping_ids(entries, old or ())
        if kind == "deny":
            rules[kind] = tuple(dict.fromkeys((*(old or ()), *new)))
        elif old is None or set(new) <= set(old):
            rules[kind] = new
        elif not flags.rules.get(kind):
            ignored.append((settings.RULE_VARIABLES[kind], RULE_FLAGS[kind]))

    notes = [
        Check("settings", "warn", f"{name} allows more than the saved setting, which stays.", f"{flag} replaces it.")
        for name, flag in ignored
    ]
    chosen = replace(chosen, network=network.merged(saved.network, given.network))
    chosen = flags.applied_to(replace(chosen, rules=rules, zone=given.zone or saved.zone))
    if "deny" in given.rules and "deny" in chosen.rules:  # The flag replaces the saved list, but both were given now.
        denied = _keeping_ids((*chosen.rules["deny"], *given.rules["deny"]), rules["deny"])
        chosen = replace(chosen, rules={**chosen.rules, "deny": denied})
    return chosen, notes


def save_sign_in_choices(selected: Settings, flags: Flags, team: str) -> None:
    """With the shell's proxy and certificates, without which the server could not use the sign-in."""
    path = profile_path(selected.profile)
    saved = read_profile(path)
    way = network.merged(saved.network, network.from_environment(os.environ))
    chosen = replace(flags.applied_to(saved), team=team, network=way)
    if chosen != saved:
        write_atomically(path, profile_text(path, chosen), private=True)


def _keeping_ids(entries: tuple[RuleEntry, ...], saved: tuple[RuleEntry, ...]) -> tuple[RuleEntry, ...]:
    known = {fold(entry.name): entry for entry in saved}
    return tuple(dict.fromkeys(known.get(fold(entry.name), entry) for entry in entries))


def _folder(text: str) -> Path:
    folder = values.parse_folder(os.path.abspath(os.path.expanduser(values.tidy(text))), "--upload-dir")  # noqa: PTH100, PTH111
    if not folder.is_dir():
        raise BadInput(f"--upload-dir: {folder} is not a folder.", "Create it first. Repeat the flag for several.")
    return folder
