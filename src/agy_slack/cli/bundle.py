"""`bundle`."""

from pathlib import Path

import click

from agy_slack.cli.checks import show_json
from agy_slack.cli.install import selected_workspace
from agy_slack.cli.options import demo_option, json_option, profile_option
from agy_slack.errors import BadInput
from agy_slack.text import clean
lazy from agy_slack.install.bundle import bundle_bytes
lazy from agy_slack.install.entry import server_name


@click.command(
    epilog="""\b
Examples:
  agy-slack bundle
  agy-slack bundle ~/Desktop --demo
  agy-slack bundle slack.mcpb --profile work"""
)
@click.argument("path", type=click.Path(path_type=Path), default=".")
@demo_option
@profile_option
@json_option
def bundle(path: Path, demo: bool, profile: str | None, as_json: bool) -> None:
    """Build a Claude Desktop bundle (.mcpb).

    PATH is a folder or a .mcpb file, which is replaced. The bundle holds no token and none of your settings.
    """
    settings = selected_workspace(profile, demo)
    try:
        if path.is_dir():
            path /= f"{server_name(settings)}.mcpb"
        if path.suffix != ".mcpb":
            raise BadInput(f"{path} is not a folder, and does not end in .mcpb.", "Give one or the other.")
        path.write_bytes(bundle_bytes(settings))
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.", "Give another place.") from None
    if as_json:
        show_json([], {"saved": str(path.absolute())})
    else:
        click.echo(f"Wrote {clean(str(path.absolute()))}. It holds no token.")
        click.echo("\nNext:\n  Open it with Claude Desktop, which downloads the dependencies.")
        if settings.profile:
            click.echo(f"  It uses the token that `{settings.command('login')}` stores.")
