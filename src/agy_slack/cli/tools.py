"""A subcommand for each tool."""

import sys
from typing import Any

import click

from agy_slack.cli.hints import flag_for
from agy_slack.cli.options import all_option, demo_option, json_option, profile_option, save_option
from agy_slack.errors import BadInput
from agy_slack.tools.catalog import Entry
from agy_slack.tools.params import CONFIRM, Count, Param, Seconds, Switch
from agy_slack.tools.spec import Tool
lazy from agy_slack.cli.completion import complete_name
lazy from agy_slack.cli.saving import save
lazy from agy_slack.cli.terminal import ToolRun
lazy from agy_slack.documents.plain import decoded

# Each of these can say where by itself.
_INSTEAD_OF_CHANNEL = frozenset({"message", "thread", "file", "cursor", "scheduled"})


def tool_command(entry: Entry) -> click.Command:
    tool = entry.load()
    params = {name: param for name, param in tool.params.items() if param is not CONFIRM}

    def run(
        demo: bool, profile: str | None, as_json: bool, everything: bool, values: tuple[str, ...] = (), **flags: Any
    ) -> int:
        destination = flags.pop("save", None)
        given = {name: value for name, value in flags.items() if value not in (None, ())}
        arguments = {name: ",".join(value) if params[name].many else value for name, value in given.items()}
        arguments |= _positional(tool, values, arguments)
        arguments |= _from_files(tool, arguments)
        arguments |= _from_stdin(tool, arguments)
        if destination is not None:
            return save(destination, arguments, demo=demo, profile=profile, as_json=as_json)
        return ToolRun(tool, arguments, demo=demo, profile=profile, as_json=as_json, everything=everything).run()

    def complete_value(ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
        slots = [name for name in tool.positional if not ctx.params.get(name)]
        free = slots[len(ctx.params.get("values") or ()) :]
        return _complete(params[free[0]], ctx, typed) if free else []

    usage = " ".join(name.upper() if name in tool.required else f"[{name.upper()}]" for name in tool.positional)
    values = [click.Argument(["values"], nargs=-1, metavar=usage, shell_complete=complete_value)] if usage else []
    examples = "\n".join(f"  agy-slack {entry.command} {example}".rstrip() for example in tool.examples)
    command = click.Command(
        entry.command,
        callback=run,
        params=[*values, *(_option(name, param, tool.defaults.get(name)) for name, param in params.items())],
        help=entry.summary,
        epilog=f"\b\nExamples:\n{examples}",
    )
    if "file" in params:
        command = save_option(command)
    return profile_option(demo_option(json_option(all_option(command))))


def _option(name: str, param: Param, default: object) -> click.Option:
    flag = flag_for(name)
    if isinstance(param, Switch):
        declaration = f"{flag}/--no-{flag[2:]}" if default else flag
        return click.Option([declaration], is_flag=True, default=None, help=param.help)
    if isinstance(param, Seconds):
        return click.Option([flag], is_flag=False, flag_value=str(param.most), metavar="[SECONDS]", help=param.help)
    return click.Option(
        [flag],
        multiple=param.many,
        metavar="|".join(param.choices) or ("N" if isinstance(param, Count) else name.upper()),
        help=param.help + (" - reads standard input." if param.takes_stdin else ""),
        shell_complete=lambda ctx, _option, typed: _complete(param, ctx, typed),
    )


def _positional(tool: Tool, values: tuple[str, ...], flags: dict[str, Any]) -> dict[str, str]:
    slots = [name for name in tool.positional if name not in flags]
    if slots == ["query"] and values:
        return {"query": " ".join(values)}
    if len(values) > len(slots):
        raise click.UsageError(f"Unexpected {values[len(slots)]!r}. Put quotes around a value that has spaces.")
    # A reference or a permalink stands for the channel as well as the message.
    names_a_message = "message" in tool.required or "thread" in flags
    if slots[:1] == ["channel"] and len(values) < len(slots) and names_a_message:
        slots = slots[1:]
    other_ways_to_say_where = _INSTEAD_OF_CHANNEL & (tool.params.keys() - {"cursor"})
    has_said_where = values or _INSTEAD_OF_CHANNEL & flags.keys()
    if "channel" in slots and other_ways_to_say_where and not has_said_where:
        raise click.UsageError("CHANNEL is missing. The shell drops an unquoted #eng: write '#eng', or just eng.")
    return dict(zip(slots, values, strict=False))


def _from_files(tool: Tool, arguments: dict[str, Any]) -> dict[str, str]:
    found = {}
    for name, param in tool.params.items():
        if not param.is_file_in_terminal:
            continue
        given = str(arguments.get(name, "" if sys.stdin.isatty() else "-"))
        if given.lstrip()[:1] in ("", "{", "["):
            continue
        try:
            with click.open_file(given, "rb") as file:
                found[name] = decoded(file.read(param.max_length * 4 + 1)).text
        except OSError as error:
            raise BadInput(f"Cannot read {given}: {error.strerror}.", "Give a file, or - for standard input.") from None
    return found


def _from_stdin(tool: Tool, arguments: dict[str, Any]) -> dict[str, str]:
    names = [name for name, value in arguments.items() if value == "-" and tool.params[name].takes_stdin]
    if not names:
        return {}
    if len(names) > 1:
        raise click.UsageError(f"Only one of {' and '.join(names)} can come from standard input.")
    limit = tool.params[names[0]].max_length
    most_bytes = limit * 4  # The longest that UTF-8 can be for that many characters.
    data = sys.stdin.buffer.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise BadInput(f"The input is over the limit of {limit:,} characters for {names[0]}.", "Try upload.")
    return {names[0]: data.decode("utf-8-sig", errors="replace")}


def _complete(param: Param, ctx: click.Context, typed: str) -> list[str]:
    if not param.completes:
        return [choice for choice in param.choices if choice.startswith(typed)]
    return complete_name(param.completes, typed, demo=bool(ctx.params.get("demo")), profile=ctx.params.get("profile"))
