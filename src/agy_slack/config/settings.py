"""Merges the environment with the profile file. Where both speak, the stricter holds."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from agy_slack.config import network, values
from agy_slack.config.model import Mode, RuleKind, RuleList, Settings
from agy_slack.config.paths import profile_path
from agy_slack.config.profile import Choices, read_profile

MODE_VARIABLE = "SLACK_MCP_MODE"
ZONE_VARIABLE = "SLACK_MCP_TZ"
TOOLS_VARIABLE = "SLACK_MCP_TOOLS"
ELICIT_VARIABLE = "SLACK_MCP_ELICIT"
UPLOAD_VARIABLE = "SLACK_MCP_UPLOAD_DIRS"
RULE_VARIABLES: dict[RuleKind, str] = {
    "allow": "SLACK_MCP_ALLOW_CHANNELS",
    "deny": "SLACK_MCP_DENY_CHANNELS",
    "write": "SLACK_MCP_WRITE_CHANNELS",
}


def load_settings(
    *, profile: str | None = None, demo: bool = False, environ: Mapping[str, str] = os.environ
) -> Settings:
    name = None if demo else select_profile(profile, environ)
    path = profile_path(name)
    saved = Choices() if demo else read_profile(path)
    given = read_environment(environ)

    modes: list[tuple[Mode, str]] = [
        (mode, source) for mode, source in ((saved.mode, str(path)), (given.mode, MODE_VARIABLE)) if mode
    ]
    default = Settings()
    mode, mode_source = min(
        modes, key=lambda pair: values.MODES.index(pair[0]), default=(default.mode, default.mode_source)
    )
    return Settings(
        profile=name,
        demo=demo,
        mode=mode,
        mode_source=mode_source,
        rules=(
            *(RuleList(kind, entries, str(path)) for kind, entries in saved.rules.items()),
            *(RuleList(kind, entries, RULE_VARIABLES[kind]) for kind, entries in given.rules.items()),
        ),
        zone=given.zone or saved.zone,
        tools=tuple(choice for choice in (saved.tools, given.tools) if choice),
        upload_dirs=common_folders(saved.upload_dirs, given.upload_dirs),
        elicit=_read(environ, ELICIT_VARIABLE, values.parse_switch) is not False,
        network=network.merged(saved.network, given.network),
        team=saved.team,
    )


def selected(*, profile: str | None, demo: bool) -> Settings:
    """Only which workspace. The profile is not read, so an error in it can still be shown with the right commands."""
    return Settings(profile=None if demo else select_profile(profile), demo=demo)


def select_profile(flag: str | None, environ: Mapping[str, str] = os.environ) -> str | None:
    """The profile's name, or None for the default one."""
    if flag is not None:
        return values.parse_profile_name(flag, "--profile")
    return _read(environ, "SLACK_MCP_PROFILE", values.parse_profile_name)


def read_environment(environ: Mapping[str, str]) -> Choices:
    rules = {kind: _read(environ, name, values.parse_rules) for kind, name in RULE_VARIABLES.items()}
    return Choices(
        mode=_read(environ, MODE_VARIABLE, values.parse_mode),
        rules={kind: entries for kind, entries in rules.items() if entries},
        zone=_read(environ, ZONE_VARIABLE, values.parse_zone),
        upload_dirs=_read(environ, UPLOAD_VARIABLE, values.parse_folders),
        tools=_read(environ, TOOLS_VARIABLE, values.parse_tools),
        network=network.from_environment(environ),
    )


def _read[T](environ: Mapping[str, str], name: str, parse: Callable[[str, str], T]) -> T | None:
    value = values.variable(environ, name)
    return None if value is None else parse(value, name)


def common_folders(saved: tuple[Path, ...] | None, given: tuple[Path, ...] | None) -> tuple[Path, ...]:
    if saved is None or given is None:
        return saved or given or ()
    inside_both = (
        folder for folder in (*saved, *given) if all(any(map(folder.is_relative_to, side)) for side in (saved, given))
    )
    return tuple(dict.fromkeys(inside_both))
