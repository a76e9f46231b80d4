"""`watch`."""

lazy import asyncio

import click

from agy_slack.cli.options import demo_option, json_option, profile_option
lazy from agy_slack.cli.watching import keep_watching


@click.command(
    epilog="""\b
Examples:
  agy-slack watch
  agy-slack watch '#ops'
  agy-slack watch ops --json"""
)
@click.argument("channel", required=False)
@demo_option
@profile_option
@json_option
def watch(channel: str | None, demo: bool, profile: str | None, as_json: bool) -> int:
    """Print new messages as they come, until Ctrl-C.

    CHANNEL is a conversation, or a message for its thread. Without one it prints those that need you: DMs, mentions
    and replies in your threads. With --json, each batch is one object on a line.
    """
    return asyncio.run(keep_watching(channel, demo=demo, profile=profile, as_json=as_json))
