"""The `agy-slack` command. Each subcommand imports what it needs only when it runs."""

import gc
import io
import os
import sys
from importlib import import_module
from itertools import takewhile
from typing import NoReturn

import click

from agy_slack import __version__
from agy_slack.cli import exits
from agy_slack.errors import BadInput, Problem
from agy_slack.tools.catalog import entries
lazy from agy_slack.cli.hints import Speller
lazy from agy_slack.cli.output import Output
lazy from agy_slack.cli.tools import tool_command
lazy from agy_slack.parse.names import closest

# The module, and the line for the overview, so that `--help` need not import them.
_READING = {
    "watch": ("watch", "Print new messages as they come."),
    "log": ("log", "List what was written as you."),
}
_SETUP = {
    "install": ("install", "Add the server to an AI client, and prove that it works."),
    "uninstall": ("install", "Take the server out of an AI client."),
    "bundle": ("bundle", "Build a Claude Desktop bundle (.mcpb)."),
    "login": ("login", "Sign in to Slack, with your own app or your company's."),
    "logout": ("logout", "Forget the stored token."),
    "doctor": ("doctor", "Check everything between a client and Slack."),
    "unlock": ("unlock", "Lift the lock that blocked credentials put on a model's writes."),
    "demo": ("demo", "Take a short tour of a fictional workspace."),
    "serve": ("serve", "Run the MCP server."),
    "completion": ("completion", "Print the script for shell completion."),
}
_OWN = _READING | _SETUP
_TOOLS = {entry.command: entry for entry in entries().values() if entry.command not in _SETUP}
# These work before the command as well as after it.
_SHARED_FLAGS, _SHARED_OPTION = ("--demo", "--json", "--all"), "--profile"
# At Python's default, imports and Slack's JSON set off hundreds of collections that find nothing.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        early = 0
        while early < len(args) and args[early].partition("=")[0] in (*_SHARED_FLAGS, _SHARED_OPTION):
            early += 2 if args[early] == _SHARED_OPTION else 1
        shared, rest = args[:early], args[early:]
        has_command = bool(rest) and not rest[0].startswith("-")
        return super().parse_args(ctx, [rest[0], *shared, *rest[1:]] if has_command else rest)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_TOOLS, *_OWN]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("_", "-")
        if name in _OWN:
            command: click.Command = getattr(import_module(f"agy_slack.cli.{_OWN[name][0]}"), name)
            return command
        if name in _TOOLS:
            return tool_command(_TOOLS[name])
        if not ctx.resilient_parsing and not name.startswith("-"):
            similar = closest(name, self.list_commands(ctx), 1)
            ctx.fail(f"No such command {name!r}." + (f" Did you mean {similar[0]}?" if similar else ""))
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {
            "Read": [
                *((name, tool.summary) for name, tool in _TOOLS.items() if not tool.can_write),
                *_READING.values(),
            ],
            "Write (you approve a preview first)": [(n, t.summary) for n, t in _TOOLS.items() if t.can_write],
            "Set up": [(name, summary) for name, (_, summary) in _SETUP.items()],
        }
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(14), summary) for name, summary in rows])


@click.group(
    "agy-slack",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog=f"""\b
Examples:
  agy-slack demo
  agy-slack install --client gemini
  agy-slack unreads --only needs_reply
  agy-slack read '#eng' --since today
  agy-slack read '#eng' --since 30d --all --json
  make 2>&1 | agy-slack send @maya -

{exits.SUMMARY}""",
)
@click.version_option(__version__, prog_name="agy-slack")
def cli() -> None:
    """Your Slack, for your AI client and your terminal.

    --demo, --profile NAME, --json and --all go before or after the command.
    """


def _run() -> int:
    try:
        code = cli.main(prog_name="agy-slack", standalone_mode=False)
    except click.ClickException as error:
        advice = _advice_for(error)
        if _wants_json():
            return _fail(BadInput(error.format_message(), advice))
        error.show()
        if advice:
            click.echo(advice, err=True)
        return error.exit_code
    except Problem as problem:
        return _fail(problem)
    sys.stdout.flush()
    return code if isinstance(code, int) else 0


def _wants_json() -> bool:
    """Read from the command line itself, since click may have failed to parse that."""
    return "--json" in takewhile(lambda word: word != "--", sys.argv[1:])


def _advice_for(error: click.ClickException) -> str:
    if not isinstance(error, click.NoSuchOption):
        return ""
    if error.option_name in ("--confirm", "--yes", "-y"):
        return "A write is approved at its prompt. Scripts set SLACK_MCP_MODE=write."
    return "" if error.option_name.startswith("--") else "For text that starts with a hyphen, put -- before it."


def _fail(problem: Problem) -> int:
    return Output(Speller(), as_json=_wants_json()).report(problem)


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A Windows pipe would otherwise fail on the first emoji.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        sys.exit(_run())
    except KeyboardInterrupt, click.Abort:
        sys.exit(exits.INTERRUPTED)
    except BrokenPipeError:
        os._exit(exits.BROKEN_PIPE)
    finally:
        gc.freeze()  # A last search for garbage would only delay the exit.
