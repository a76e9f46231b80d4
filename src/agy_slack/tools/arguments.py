"""Checks a call's arguments. An unknown one is an error: a dropped `thread_ts` would post to the whole channel."""

import re
from collections.abc import Mapping

from agy_slack.errors import BadInput
from agy_slack.resolve.names import closest
from agy_slack.text import quoted
from agy_slack.tools.spec import Param, Tool

_ADDED_BY_CLIENTS = frozenset({"wait_for_previous"})
_MAX_LIMIT = 1000
_LISTS = frozenset({"channel", "invite", "mark_read"})
# What Slack's API and other tools call the same thing.
_OTHER_NAMES = {
    "thread": ("thread_ts", "reply_to"),
    "message": ("ts", "timestamp", "message_ts", "thread_ts", "thread", "permalink", "url"),
    "channel": ("channel_id", "to", "user", "conversation"),
    "text": ("message", "body", "content", "payload"),
    "since": ("oldest", "after", "from", "start"),
    "latest": ("before", "until", "end"),
    "broadcast": ("reply_broadcast",),
    "at": ("post_at", "schedule"),
    "emoji": ("name", "reaction"),
    "limit": ("count",),
    "query": ("q", "search", "name"),
    "comment": ("initial_comment", "text"),
}


def check_arguments(tool: Tool, given: Mapping[str, object]) -> dict[str, str | int | bool]:
    params = {param.name: param for param in tool.params}
    for name in given.keys() - params.keys() - _ADDED_BY_CLIENTS:
        meant = [ours for ours in params if name in _OTHER_NAMES.get(ours, ())] or closest(name[:80], params, 1)
        fix = f"It takes: {', '.join(params)}." if params else "It takes none."
        raise BadInput(f"{tool.name} has no argument {quoted(name)}.", f"Use {meant[0]}. {fix}" if meant else fix)
    values = {name: _value(param, given[name]) for name, param in params.items() if given.get(name) is not None}
    values = {name: value for name, value in values.items() if value != ""}
    for name in tool.required:
        if name not in values:
            raise BadInput(f"{tool.name} needs {name}.", params[name].help)
    return values


def _value(param: Param, value: object) -> str | int | bool:
    if param.type == "boolean":
        if not isinstance(value, bool):
            raise BadInput(f"{param.name} must be true or false, without quotes.")
        return value
    if param.type == "integer":
        digits = re.fullmatch(r" *([0-9]{1,4})(?:\.0)? *", str(value))
        if not digits or not 1 <= int(digits[1]) <= _MAX_LIMIT:
            raise BadInput(f"{param.name} must be a whole number from 1 to {_MAX_LIMIT}.")
        return int(digits[1])
    if param.name in ("since", "latest", "at", "until") and type(value) in (int, float):
        value = str(value)
    elif param.name in _LISTS and isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ",".join(value)
    if not isinstance(value, str):
        raise BadInput(f"{param.name} must be a string.", "Put it in quotes: as a number, a ts loses its last zeros.")
    if len(value) > param.max_length:
        fix = "Shorten it, or share it as a file with slack_upload." if param.verbatim else "Shorten it."
        raise BadInput(f"{param.name} has {len(value):,} characters; the limit is {param.max_length:,}.", fix)
    if re.search("[\ud800-\udfff]", value):
        raise BadInput(f"{param.name} is not valid Unicode text.", "Send it as UTF-8.")
    if param.verbatim or not value.strip():
        return value if value.strip() else ""
    if not param.choices:
        return value.strip()
    if (choice := re.sub("[ -]", "_", value.strip().lower())) not in param.choices:
        raise BadInput(f"{param.name} cannot be {quoted(value)}.", f"Use one of: {', '.join(param.choices)}.")
    return choice
