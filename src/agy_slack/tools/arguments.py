"""Checks a call's arguments. An unknown one is an error: a dropped `thread_ts` would post to the whole channel."""

from collections.abc import Mapping

from agy_slack.errors import BadInput
from agy_slack.parse.names import closest
from agy_slack.text import quoted
from agy_slack.tools.spec import Arguments, Tool

_ADDED_BY_CLIENTS = frozenset({"wait_for_previous"})


def check_arguments(tool: Tool, given: Mapping[str, object]) -> Arguments:
    for name in given:
        if name not in tool.params and name not in _ADDED_BY_CLIENTS:
            raise _unknown(tool, name, given)
    arguments = {}
    for name, param in tool.params.items():
        if not param.is_unset(given.get(name)):
            arguments[name] = param.read(name, given[name])
        elif name in tool.required:
            raise BadInput(f"{name} is needed.", param.help)
    return arguments


def _unknown(tool: Tool, name: str, given: Mapping[str, object]) -> BadInput:
    def likelihood(ours: str) -> tuple[bool, bool]:
        return given.get(ours) is None, ours in tool.required

    synonyms = [ours for ours, param in tool.params.items() if name in param.also_called]
    meant = sorted(synonyms, key=likelihood, reverse=True) or closest(name[:80], tool.params, 1)
    advice = f"Use {meant[0]}: {tool.params[meant[0]].help} " if meant else ""
    return BadInput(
        f"{tool.name} has no argument {quoted(name)}.", f"{advice}It takes: {', '.join(tool.params) or 'none'}."
    )


def refuse_ignored(beside: str, **others: object) -> None:
    """Raises for the first of the others that was given, since it would have no effect."""
    for name, value in others.items():
        if value:
            raise BadInput(f"{name} does not go with {beside}.", "Leave one of them out.")
