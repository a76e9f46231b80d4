"""Runs one tool at the person's own prompt. A write is approved on the controlling terminal, and nowhere else."""

import asyncio
import math
import os
import sys
from collections.abc import Awaitable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TextIO, TypeVar

import click

from agy_slack.cli import exits
from agy_slack.cli.display import for_people, wants_colour
from agy_slack.config.settings import load_settings
from agy_slack.models import Result
from agy_slack.session.session import Session
from agy_slack.tools.spec import Tool
from agy_slack.writes.action import Question
from agy_slack.writes.gate import Answer

T = TypeVar("T")

_TERMINAL = ("CONIN$", "CONOUT$") if os.name == "nt" else ("/dev/tty", "/dev/tty")


def run_tool(tool: Tool, arguments: Mapping[str, object], *, demo: bool, profile: str | None) -> int:
    session = Session(partial(load_settings, profile=profile, demo=demo))
    may_be_writing = False
    # The loop stops for the prompt, so that Ctrl-C there is an ordinary interrupt.
    with asyncio.Runner() as runner:
        try:
            may_be_writing = not tool.read_only and session.settings().mode == "write"
            outcome = runner.run(_with_progress(session.begin(tool.name, arguments, can_ask=True)))
            while isinstance(outcome, Question):
                if (answer := _ask(outcome.preview)) is None:
                    _print(outcome.preview, sys.stdout, commands=False)
                    _print(
                        "Nothing was done: there is no terminal to ask on. Scripts set SLACK_MCP_MODE=write.",
                        sys.stderr,
                    )
                    return exits.NOT_WRITTEN
                if answer != "accept":
                    _print("Nothing was done.", sys.stderr)
                    return exits.NOT_WRITTEN
                may_be_writing = True
                outcome = runner.run(
                    _with_progress(session.answer(tool.name, arguments, outcome.id, answer, patience=math.inf))
                )
            return _report(outcome)
        except KeyboardInterrupt:
            if may_be_writing:
                _print("A write that had started is left to finish. Check before you repeat it.", sys.stderr)
            raise
        finally:
            runner.run(session.close())


async def _with_progress(work: Awaitable[T]) -> T:
    with ExitStack() as spinner:

        def start() -> None:
            from rich.console import Console

            spinner.enter_context(Console(stderr=True).status("Waiting for Slack"))

        if sys.stderr.isatty():
            spinner.callback(asyncio.get_running_loop().call_later(1, start).cancel)
        return await work


def _ask(preview: str) -> Answer | None:
    """None when there is no terminal. Standard input may be the message itself, so it cannot answer."""
    try:
        with (
            Path(_TERMINAL[0]).open(encoding="utf-8", errors="replace") as keys,
            Path(_TERMINAL[1]).open("w", encoding="utf-8") as screen,
        ):
            _print(preview, screen, commands=False)
            click.echo("Go ahead? [y/N] ", screen, nl=False)
            return "accept" if keys.readline().strip().lower() in ("y", "yes") else "decline"
    except OSError:
        return None


def _print(text: str, stream: TextIO, *, commands: bool = True) -> None:
    colour = wants_colour(stream)
    width = (os.get_terminal_size(stream.fileno()).columns or 100) if stream.isatty() else None
    try:
        click.echo(for_people(text, width=width, colour=colour, commands=commands), stream, color=colour)
    except BrokenPipeError:
        os._exit(exits.BROKEN_PIPE)  # click would turn it into exit code 1.


def _report(result: Result) -> int:
    if result.failure:
        _print(f"Error: {result.text}", sys.stderr)
        return exits.code_for(result.failure)
    if result.pending:
        _print("Nothing was done: the preview is more than ten minutes old. Run the command again.", sys.stderr)
        return exits.NOT_WRITTEN
    _print(result.text + ("\nA terminal cannot show the image; open its link." if result.image else ""), sys.stdout)
    return 0
