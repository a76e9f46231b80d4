"""`demo`."""

import sys
lazy import asyncio
lazy import shutil

import click

from agy_slack.cli.checks import show_json
from agy_slack.cli.options import json_option
lazy from agy_slack.cli import tour
lazy from agy_slack.cli.output import console_for
lazy from agy_slack.config.paths import demo_dir
lazy from agy_slack.errors import BadConfig
lazy from agy_slack.models import Check
lazy from agy_slack.present.as_json.shapes import Scene


@click.command(
    epilog="""\b
Examples:
  agy-slack demo
  agy-slack demo --reset"""
)
@click.option("--pause/--no-pause", default=None, help="Wait for Enter between scenes. Default: on a terminal.")
@click.option("--reset", is_flag=True, help="Take no tour, and forget what commands with --demo have written.")
@click.option("--demo", is_flag=True, hidden=True, expose_value=False)  # It goes before any command.
@json_option
def demo(pause: bool | None, reset: bool, as_json: bool) -> None:
    """Take a short tour of Northstar, a fictional workspace.

    A real MCP client talks to the real server. It needs no token and no network.
    """
    if reset:
        _reset(as_json)
        return
    scenes = asyncio.run(tour.play())
    if as_json:
        listed = [Scene(question=s.question, tool=s.tool, arguments=s.arguments, result=s.result) for s in scenes]
        show_json([], {"scenes": listed})
    else:
        is_wanted = sys.stdout.isatty() if pause is None else pause
        tour.show(scenes, console_for(sys.stdout), pause=is_wanted and sys.stdin.isatty())


def _reset(as_json: bool) -> None:
    for folder in (demo_dir() / "writes", demo_dir() / "cache"):
        try:
            if folder.exists():
                shutil.rmtree(folder)
        except OSError as error:
            fix = "Make its folder writable and try again."
            raise BadConfig(f"Cannot remove {folder}: {error.strerror}.", fix) from None
    said = "Northstar is as new."
    if as_json:
        show_json([Check("demo", "ok", said)])
    else:
        click.echo(said)
