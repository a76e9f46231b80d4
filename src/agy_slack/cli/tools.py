"""A subcommand for each tool, built from the tool table."""

import sys
from typing import Any

import click

from agy_slack.cli.options import demo_option, profile_option
from agy_slack.errors import BadInput
from agy_slack.tools.catalog import CONFIRM
from agy_slack.tools.spec import Param, Tool


def tool_command(tool: Tool) -> click.Command:
    params = {param.name: param for param in tool.params if param != CONFIRM}

    def run(demo: bool, profile: str | None, values: tuple[str, ...] = (), **flags: Any) -> int:
        from agy_slack.cli.terminal import run_tool

        arguments = {
            name: ",".join(value) if params[name].many else value
            for name, value in flags.items()
            if value not in (None, ())
        }
        arguments |= _positional(tool, values, arguments)
        piped = [name for name, value in arguments.items() if value == "-" and params[name].verbatim]
        if len(piped) > 1:
            raise click.UsageError(f"Only one of {' and '.join(piped)} can come from standard input.")
        return run_tool(tool, arguments | {name: _stdin(params[name]) for name in piped}, demo=demo, profile=profile)

    def complete_value(ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
        slots = [name for name in tool.positional if ctx.params.get(name) is None][
            len(ctx.params.get("values") or ()) :
        ]
        return _complete(params[slots[0]], ctx, typed) if slots else []

    usage = " ".join(name.upper() if name in tool.required else f"[{name.upper()}]" for name in tool.positional)
    values = click.Argument(["values"], nargs=-1, metavar=usage, shell_complete=complete_value)
    examples = "\n".join(f"  agy-slack {tool.command} {example}".rstrip() for example in tool.examples)
    command = click.Command(
        tool.command,
        callback=run,
        params=[*([values] if tool.positional else []), *(_option(tool, param) for param in params.values())],
        help=tool.summary,
        epilog=f"\b\nExamples:\n{examples}",
    )
    return profile_option(demo_option(command))


def _option(tool: Tool, param: Param) -> click.Option:
    flag = "--" + param.name.replace("_", "-")
    if param.type == "boolean":
        return click.Option(
            [f"{flag}/--no-threads" if param.name == "threads" else flag], is_flag=True, default=None, help=param.help
        )
    return click.Option(
        [flag],
        multiple=param.many,
        metavar="|".join(param.choices) or ("N" if param.type == "integer" else param.name.upper()),
        help=param.help + (" - reads standard input." if param.verbatim else ""),
        shell_complete=lambda ctx, _option, typed: _complete(param, ctx, typed),
    )


def _positional(tool: Tool, values: tuple[str, ...], flags: dict[str, Any]) -> dict[str, str]:
    slots = [name for name in tool.positional if name not in flags]
    if slots == ["query"] and values:
        return {"query": " ".join(values)}
    if len(values) > len(slots):
        raise click.UsageError(f"Unexpected {values[len(slots)]!r}. Put quotes around a value that has spaces.")
    # A permalink stands for the channel as well as the message.
    if slots[:1] == ["channel"] and len(values) < len(slots) and ("message" in tool.required or "thread" in flags):
        slots = slots[1:]
    if "channel" in slots and not values and not {"message", "thread", "file", "cursor", "scheduled"} & flags.keys():
        raise click.UsageError("CHANNEL is missing. The shell drops an unquoted #eng: write '#eng', or just eng.")
    return dict(zip(slots, values, strict=False))


def _stdin(param: Param) -> str:
    most = param.max_length * 4  # The longest that UTF-8 can be for that many characters.
    if len(data := sys.stdin.buffer.read(most + 1)) > most:
        raise BadInput(
            f"The input is over the limit of {param.max_length:,} characters for {param.name}.", "Try upload."
        )
    return data.decode("utf-8-sig", errors="replace")


def _complete(param: Param, ctx: click.Context, typed: str) -> list[str]:
    if not param.names:
        return [choice for choice in param.choices if choice.startswith(typed)]
    from agy_slack.cli.completion import complete_name

    return complete_name(param.names, typed, demo=bool(ctx.params.get("demo")), profile=ctx.params.get("profile"))
