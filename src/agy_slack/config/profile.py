"""A profile's TOML file: the settings that must survive a client which drops variables."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

lazy import tomlkit
lazy from tomlkit.items import Array

from agy_slack.config import values
from agy_slack.config.files import BOM, FORMAT, check_format, read_text
from agy_slack.config.model import Mode, Network, RuleEntry, RuleKind, ToolChoice
from agy_slack.config.network import with_scheme
from agy_slack.errors import BadConfig
from agy_slack.text import one_line

RULE_KEYS: dict[RuleKind, str] = {"allow": "allow", "deny": "deny", "write": "write_channels"}
_NETWORK_KEYS = ("proxy", "no_proxy", "certificates")
_KEYS = ("format", "mode", *RULE_KEYS.values(), "tz", "upload_dirs", "tools", "team", *_NETWORK_KEYS)
_NEW_FILE = f"# Settings for agy-slack. `agy-slack install` updates them, and you can edit them.\nformat = {FORMAT}\n"


@dataclass(frozen=True)
class Choices:
    """What one source gives. None, or a missing kind of rule, means that it does not say."""

    mode: Mode | None = None
    rules: Mapping[RuleKind, tuple[RuleEntry, ...]] = field(default_factory=dict)
    zone: ZoneInfo | None = None
    upload_dirs: tuple[Path, ...] | None = None
    tools: ToolChoice | None = None
    team: str = ""
    network: Network = field(default_factory=Network)


def read_profile(path: Path) -> Choices:
    text = read_text(path)
    if text is None and path.is_symlink():
        raise BadConfig(
            f"{path} links to a file that is missing, so its rules are unknown.", "Mend or remove the link."
        )
    table = _parse(text or "", path)
    check_format(table.get("format", FORMAT), path)
    for key in table:
        if key not in _KEYS:
            raise values.bad_value(str(path), key, "is not a setting", f"The settings are {', '.join(_KEYS)}.")
    source = {key: f"{key} in {path}" for key in _KEYS}
    mode, zone, folders = (table.get(key) for key in ("mode", "tz", "upload_dirs"))
    team, proxy, no_proxy, certificates = (
        values.tidy(_string(table.get(key, ""), source[key])) for key in ("team", *_NETWORK_KEYS)
    )
    return Choices(
        team=team,
        network=Network(with_scheme(proxy), no_proxy, certificates),
        mode=None if mode is None else values.parse_mode(_string(mode, source["mode"]), source["mode"]),
        rules={kind: _rules(table[key], source[key]) for kind, key in RULE_KEYS.items() if key in table},
        zone=None if zone is None else values.parse_zone(_string(zone, source["tz"]), source["tz"]),
        upload_dirs=None if folders is None else _folders(folders, source["upload_dirs"]),
        tools=_tools(table["tools"], source["tools"]) if "tools" in table else None,
    )


def profile_text(path: Path, choices: Choices) -> str:
    """The file as it should read with these choices. Comments and unchanged settings stay as they are."""
    afresh, in_place = (_edited(path, choices, lists_in_place=each) for each in (False, True))
    # In some layouts, tomlkit puts a new item behind a comment.
    with suppress(tomllib.TOMLDecodeError):
        if _in_any_order(tomllib.loads(in_place)) == _in_any_order(tomllib.loads(afresh)):
            return in_place
    return afresh


def _in_any_order(table: dict[str, object]) -> dict[str, object]:
    return {key: sorted(map(str, _items(value))) for key, value in table.items()}


def _edited(path: Path, choices: Choices, *, lists_in_place: bool) -> str:
    document = tomlkit.parse(_plain(read_text(path) or _NEW_FILE))
    old = as_table(read_profile(path))
    for key, value in as_table(choices).items():
        if value == old[key]:
            continue
        if lists_in_place and _update_in_place(document.get(key), old[key], value):
            continue
        # Written afresh, because an inline value cannot take the place of [[tables]].
        if value is None or isinstance(document.get(key), tomlkit.items.AoT):
            del document[key]
        if isinstance(value, list):
            array = tomlkit.array()
            array.extend(value)
            document[key] = array.multiline(True)
        elif value is not None:
            document[key] = value
    return tomlkit.dumps(document)


def _update_in_place(written: object, old: object, new: object) -> bool:
    """That keeps the comments inside a list. It can be done where each item stands for one entry."""
    if not (isinstance(written, Array) and isinstance(old, list) and isinstance(new, list)) or len(written) != len(old):
        return False
    wanted = {_name_of(entry): entry for entry in new}
    for index in reversed(range(len(old))):
        entry = wanted.pop(_name_of(old[index]), None)
        if entry is None:
            del written[index]
        elif entry != old[index]:
            written[index] = entry
    written.extend(wanted.values())
    return True


def _name_of(entry: object) -> object:
    return entry["name"] if isinstance(entry, dict) else entry


def as_table(choices: Choices) -> dict[str, object]:
    table: dict[str, object] = {"mode": choices.mode}
    for kind, key in RULE_KEYS.items():
        entries = choices.rules.get(kind)
        table[key] = None if entries is None else [{"name": e.name, "id": e.id} if e.id else e.name for e in entries]
    table["tz"] = choices.zone and choices.zone.key
    table["upload_dirs"] = None if choices.upload_dirs is None else [str(folder) for folder in choices.upload_dirs]
    table["tools"] = choices.tools and str(choices.tools)
    table["team"] = choices.team or None
    return table | {key: getattr(choices.network, key) or None for key in _NETWORK_KEYS}


def _plain(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text.removeprefix(BOM)).removesuffix("\n") + "\n"


def _parse(text: str, path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(_plain(text))
    except (ValueError, RecursionError) as error:
        raise BadConfig(f"{path} is not valid TOML: {one_line(str(error))}.", "Correct it and try again.") from None


def _string(value: object, source: str) -> str:
    if not isinstance(value, str):
        raise BadConfig(f"{source} is not text.", "Put the value in quotes.")
    return value


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _folders(value: object, source: str) -> tuple[Path, ...]:
    return tuple(values.parse_folder(_string(item, source), source) for item in _items(value))


def _tools(value: object, source: str) -> ToolChoice:
    return values.parse_tools(",".join(_string(item, source) for item in _items(value)), source)


def _rules(value: object, source: str) -> tuple[RuleEntry, ...]:
    entries: list[RuleEntry] = []
    for item in _items(value):
        match item:
            case str():
                entries += values.parse_rules(item, source)
            case {"name": str(name), **rest} if not rest:
                entries += values.parse_rules(name, source)
            case {"name": str(name), "id": str(saved_id), **rest} if not rest:
                first, *others = values.parse_rules(name, source)
                entries += [RuleEntry(first.name, values.tidy(saved_id).upper() or None), *others]
            case _:
                fix = 'Write each as "#eng" or { name = "#eng", id = "C012AB3CD" }.'
                raise BadConfig(f"{source} has an entry that is not a channel or a person.", fix)
    return tuple(entries)
