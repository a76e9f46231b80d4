"""`demo`."""

import sys

import click


@click.command()
@click.option("--pause", is_flag=True, help="Wait for Enter before each question, to show it to someone.")
def demo(pause: bool) -> None:
    """Take a short tour of Northstar, a fictional workspace.

    A real MCP client talks to the real server. It needs no token and no network.
    """
    import asyncio

    from rich.console import Console

    from agy_slack.cli.tour import Tour

    asyncio.run(Tour(Console(width=None if sys.stdout.isatty() else 120), pause=pause and sys.stdin.isatty()).run())
