"""The `agy-slack` command. Each subcommand imports what it needs only when it runs."""

import io
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from agy_slack import __version__
from agy_slack.cli import exits
from agy_slack.cli.tools import tool_command
from agy_slack.errors import Problem
from agy_slack.tools.catalog import TOOLS

_TOOLS = {tool.command: tool for tool in TOOLS.values() if tool.handler}
# The module, and the line for the overview, so that `--help` need not import them.
_SETUP = {
    "install": ("install", "Add the server to an AI client, and prove that it works."),
    "uninstall": ("install", "Take the server out of an AI client."),
    "login": ("login", "Create a Slack app of your own, and store its token."),
    "logout": ("login", "Forget the stored token."),
    "doctor": ("doctor", "Check everything between a client and Slack."),
    "demo": ("demo", "Take a short tour of a fictional workspace."),
    "serve": ("serve", "Run the MCP server."),
    "completion": ("completion", "Print the script for shell completion."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_TOOLS, *_SETUP]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("_", "-")
        if name in _SETUP:
            command: click.Command = getattr(import_module(f"agy_slack.cli.{_SETUP[name][0]}"), name)
            return command
        if name in _TOOLS:
            return tool_command(_TOOLS[name])
        if not ctx.resilient_parsing and not name.startswith("-"):
            from agy_slack.parse.names import closest

            similar = closest(name, self.list_commands(ctx), 1)
            ctx.fail(f"No such command {name!r}." + (f" Did you mean {similar[0]}?" if similar else ""))
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {
            "Read": [(name, tool.summary) for name, tool in _TOOLS.items() if tool.read_only],
            "Write (you approve a preview first)": [(n, t.summary) for n, t in _TOOLS.items() if not t.read_only],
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
  make 2>&1 | agy-slack send @maya -

{exits.SUMMARY}""",
)
@click.version_option(__version__, prog_name="agy-slack")
def cli() -> None:
    """Your Slack, for your AI client and your terminal."""


def _run() -> int:
    try:
        code = cli.main(prog_name="agy-slack", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        if isinstance(error, click.NoSuchOption):
            if error.option_name in ("--confirm", "--yes", "-y"):
                click.echo("A write is approved at its prompt. Scripts set SLACK_MCP_MODE=write.", err=True)
            elif not error.option_name.startswith("--"):
                click.echo("For text that starts with a hyphen, put -- before it.", err=True)
        return error.exit_code
    except Problem as problem:
        from agy_slack.text import clean, redact

        click.echo(f"Error: {redact(clean(str(problem)))}", err=True)
        return exits.code_for(type(problem))
    sys.stdout.flush()
    return code if isinstance(code, int) else 0


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A Windows pipe would otherwise fail on the first emoji.
    try:
        sys.exit(_run())
    except (KeyboardInterrupt, click.Abort):
        sys.exit(exits.INTERRUPTED)
    except BrokenPipeError:
        os._exit(exits.BROKEN_PIPE)
