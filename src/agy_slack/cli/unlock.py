"""`unlock`."""

lazy from datetime import UTC, datetime

import click

from agy_slack.cli.checks import show_json
from agy_slack.cli.options import demo_option, json_option, profile_option
lazy from agy_slack.cli import asking
lazy from agy_slack.config.settings import load_settings
lazy from agy_slack.errors import Refused
lazy from agy_slack.models import Check
lazy from agy_slack.workspace.journal import Journal

_WHY = """\
Writes were locked on {when:%a %b %d at %H:%M}, when a second text with a credential in it was blocked.
If you did not ask for those, something that the model read may have told it to send your secrets."""


@click.command(
    epilog="""\b
Examples:
  agy-slack unlock
  agy-slack unlock --profile work"""
)
@demo_option
@profile_option
@json_option
def unlock(demo: bool, profile: str | None, as_json: bool) -> None:
    """Lift the lock that blocked credentials put on a model's writes.

    It asks on the terminal, so a model or a script cannot run it for you.
    """
    journal = Journal.of(load_settings(profile=profile, demo=demo))
    said = "Writes are not locked."
    if (locked_at := journal.locked_since()) is not None:
        if not asking.has_terminal():
            raise Refused(
                "Writes are still locked: there is no terminal to ask on.", "The user must run this themselves."
            )
        why = _WHY.format(when=datetime.fromtimestamp(locked_at, UTC).astimezone())
        if not asking.agrees(lambda _screen: why, "Unlock?"):
            raise Refused("Writes are still locked.")
        journal.unlock()
        said = "Unlocked."
    if as_json:
        show_json([Check("lock", "ok", said)])
    else:
        click.echo(said)
