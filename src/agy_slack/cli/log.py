"""`log`."""

import click

from agy_slack.cli.options import all_option, demo_option, json_option, profile_option
lazy from agy_slack.cli.terminal import ToolRun
lazy from agy_slack.tools.catalog import entries


@click.command(
    epilog="""\b
Examples:
  agy-slack log
  agy-slack log --all --json
  agy-slack undo last"""
)
@all_option
@demo_option
@profile_option
@json_option
def log(everything: bool, demo: bool, profile: str | None, as_json: bool) -> int:
    """List what was written as you in the last 30 days, by any client.

    It gives when, by which client, what kind, where, the link and the outcome. It keeps no text.
    """
    listing = entries()["slack_undo"].load()
    return ToolRun(listing, {}, demo=demo, profile=profile, as_json=as_json, everything=everything).run()
