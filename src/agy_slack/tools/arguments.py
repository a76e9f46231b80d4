"""Checks a call's arguments. An unknown one is an error: a dropped `thread_ts` would post to the whole channel."""

import re
from collections.abc import Mapping

from agy_slack.errors import BadInput
from agy_slack.parse.names import closest
from agy_slack.text import quoted
from agy_slack.tools.spec import Param, Tool

_ADDED_BY_CLIENTS = frozenset({"wait_for_previous"})
_MAX_LIMIT = 1000
_TIMES = ("since", "latest", "at", "until")
# What Slack's API and other tools call the same thing.
_OTHER_NAMES = {
    "thread": "thread_ts reply_to ts message",
    "message": "ts timestamp message_ts thread_ts thread permalink url",
    "channel": "channel_id to user recipient conversation",
    "text": "message body content payload",
    "since": "oldest after from start",
    "latest": "before until end",
    "broadcast": "reply_broadcast",
    "at": "post_at schedule",
    "until": "expiration expires",
    "emoji": "name reaction",
    "limit": "count max_results",
    "member_of": "channel group",
    "query": "q search name user email channel from",
    "comment": "initial_comment text",
    "path": "file file_path",
    "invite": "members users",
    "topic": "description purpose",
}


def check_arguments(tool: Tool, given: Mapping[str, object]) -> dict[str, str | int | bool]:
    params = {param.name: param for param in tool.params}
    for name in given.keys() - params.keys() - _ADDED_BY_CLIENTS:
        raise _unknown(tool, name, [ours for ours in params if given.get(ours) is None])
    values = {name: _value(param, given[name]) for name, param in params.items() if not _unset(param, given.get(name))}
    for name in tool.required:
        if name not in values:
            raise BadInput(f"{tool.name} needs {name}.", params[name].help)
    return values


def _unknown(tool: Tool, name: str, unused: list[str]) -> BadInput:
    params = {param.name: param for param in tool.params}
    known = [ours for ours, others in _OTHER_NAMES.items() if ours in params and name in others.split()]
    meant = sorted(known, key=lambda ours: (ours not in unused, ours not in tool.required)) or closest(
        name[:80], params, 1
    )
    advice = f"Use {meant[0]}: {params[meant[0]].help} " if meant else ""
    return BadInput(f"{tool.name} has no argument {quoted(name)}.", f"{advice}It takes: {', '.join(params) or 'none'}.")


def _unset(param: Param, value: object) -> bool:
    """Some models fill in every argument, with whatever looks like nothing."""
    if isinstance(value, str):
        return not value.strip() or (bool(param.choices) and value.lower() in ("all", "any"))
    return value is None or (param.type != "boolean" and value in (0, []))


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
    if param.name in _TIMES and type(value) in (int, float):
        value = str(value)
    elif param.many and isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ",".join(value)
    if not isinstance(value, str):
        raise BadInput(
            f"{param.name} must be a string.",
            "As a number, a ts loses its last zeros." if type(value) is float else param.help,
        )
    if len(value) > param.max_length:
        fix = {"text": "Shorten it, or share it as a file with slack_upload.", "content": "Save it, and give its path."}
        raise BadInput(
            f"{param.name} has {len(value):,} characters; the limit is {param.max_length:,}.",
            fix.get(param.name, "Shorten it."),
        )
    if re.search("[\ud800-\udfff]", value):
        raise BadInput(f"{param.name} is not valid Unicode text.", "Send it as UTF-8.")
    if param.verbatim:
        return value
    if not param.choices:
        return value.strip().removeprefix("cursor=" if param.name == "cursor" else "")
    if (choice := re.sub("[ -]", "_", value.strip().lower())) not in param.choices:
        raise BadInput(f"{param.name} cannot be {quoted(value)}.", f"Use one of: {', '.join(param.choices)}.")
    return choice
