"""One parser for each kind of setting, shared by variables, flags and the profile file."""

import os
import re
from collections.abc import Mapping
from functools import cache
from ipaddress import ip_address
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from agy_slack.config.model import Mode, RuleEntry, ToolChoice
from agy_slack.config.paths import DEFAULT_PROFILE
from agy_slack.errors import BadConfig
from agy_slack.text import quoted, redact

MODES: tuple[Mode, ...] = get_args(Mode)
"""Strictest first."""

_PLACEHOLDER = re.compile(r"\$\w+|\$\{(?:\w+:)?\w[\w.-]*\}")
_STRAY = " \t\r\n\"'`“”‘’\u00a0\u200b\ufeff"
# A space parts two entries only before # or @: `@Maya Chen` must not turn into @Maya and #chen.
_RULE_SEPARATOR = re.compile(r"[,;\n，；、]|\s(?=[\"']?[#@])")
_NAME = r"(?:[A-Za-z0-9_.'+-]|[^\x00-\xa0\s\u2000-\u206f＃＠])+"
_RULE_ENTRY = re.compile(rf"[#@]?{_NAME}(?<![.+])|{_NAME}@{_NAME}")
# Longer names push a tool's full name past the 64 characters that clients allow.
_PROFILE_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,23}")


def tidy(text: str) -> str:
    return text.strip(_STRAY)


def variable(environ: Mapping[str, str], name: str) -> str | None:
    """None when unset, empty, or a placeholder that a client did not expand."""
    value = tidy(environ.get(name, ""))
    return value if value and not _PLACEHOLDER.fullmatch(value) else None


def bad_value(source: str, value: str, why: str, fix: str) -> BadConfig:
    return BadConfig(f"{source}: {quoted(redact(value))} {why}.", fix)


def parse_mode(text: str, source: str) -> Mode:
    for mode in MODES:
        if tidy(text).lower() == mode:
            return mode
    raise bad_value(source, text, "is not a mode", "Use readonly, confirm or write.")


def parse_switch(text: str, source: str) -> bool:
    if text.lower() in ("on", "true", "yes", "1"):
        return True
    if text.lower() in ("off", "false", "no", "0"):
        return False
    raise bad_value(source, text, "is neither on nor off", "Use on or off.")


def parse_rules(text: str, source: str) -> tuple[RuleEntry, ...]:
    """Refuses whatever could only match nothing, since a deny rule would then be silently void."""
    names = list(dict.fromkeys(filter(None, map(tidy, _RULE_SEPARATOR.split(text)))))
    fix = "List channels and people with commas between them, such as #eng,@maya. Patterns and links do not work."
    if not names:
        raise bad_value(source, text, "names nothing", fix)
    for name in names:
        if not _RULE_ENTRY.fullmatch(name) or redact(name) != name:
            raise bad_value(source, name, "is not one channel, handle, email or ID", fix)
    return tuple(map(RuleEntry, names))


def parse_tools(text: str, source: str) -> ToolChoice:
    typed = list(filter(None, map(tidy, re.split(r"[,;\s]", re.sub(r"\+\s+", "+", text.lower())))))
    fix = "Give all, a list such as read,search, or +batch,+undo for the usual tools and those."
    if not typed:
        raise bad_value(source, text, "names no tool", fix)
    if typed == ["all"]:
        return ToolChoice((), "all", source)
    added = [name for name in typed if name.startswith("+")]
    if added and added != typed:
        raise bad_value(source, text, "has a + before only some of its tools", fix)
    names = ("slack_" + name.lstrip("+").replace("-", "_").removeprefix("slack_") for name in typed)
    return ToolChoice(tuple(dict.fromkeys(names)), "usual" if added else "none", source)


@cache  # Settings are read for every call, and a search of all zones is slow.
def parse_zone(text: str, source: str) -> ZoneInfo:
    name = tidy(text)
    try:
        return ZoneInfo(name)
    except LookupError, ValueError, OSError:
        for known in available_timezones():
            if known.lower() == name.lower():
                return ZoneInfo(known)
    raise bad_value(source, text, "is not a time zone", "Use an IANA name such as Europe/Berlin.")


def parse_folder(text: str, source: str) -> Path:
    # A relative path would mean a different folder in each client.
    folder = os.path.expanduser(text)  # noqa: PTH111 - Path.expanduser raises on an unknown user.
    if not Path(folder).is_absolute() or not folder.isprintable():
        raise bad_value(source, text, "is not an absolute path", "Give the folder in full, such as ~/reports.")
    return Path(os.path.realpath(folder))


def parse_folders(text: str, source: str) -> tuple[Path, ...]:
    names = list(filter(None, map(tidy, re.split(f"[,;\n{os.pathsep}]", text))))
    if not names:
        raise bad_value(source, text, "names no folder", "List folders such as ~/reports,~/charts.")
    return tuple(dict.fromkeys(parse_folder(name, source) for name in names))


def parse_profile_name(text: str, source: str) -> str | None:
    name = tidy(text).lower()
    if name == "demo":
        raise bad_value(source, text, "is reserved", "Use --demo for the demo, or pick another name.")
    if not _PROFILE_NAME.fullmatch(name):
        raise bad_value(source, text, "is not a profile name", "Use up to 24 letters, digits and hyphens.")
    return None if name == DEFAULT_PROFILE else name


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def parse_url(text: str, source: str, *, example: str) -> str:
    """A URL that a secret may be sent to. The example's path stands in for a missing one."""
    fix = f"Use a URL such as {example}. Plain http works only on loopback."
    # The value is not repeated, since a URL can hold a password.
    unusable = BadConfig(f"{source} is not a usable URL.", fix)
    try:
        url = urlsplit(text)
        host, _ = url.hostname, url.port
    except ValueError:
        raise unusable from None
    if not host or url.scheme not in ("http", "https") or re.search(r"[^!-~]|[?#@\\]", text):
        raise unusable
    if url.scheme == "http" and not is_loopback(host):
        raise BadConfig(f"{source} would send a secret unencrypted to {host}.", fix)
    return f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/') or urlsplit(example).path.rstrip('/')}"
