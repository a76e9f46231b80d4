"""`login`."""

import sys

import click

from agy_slack.cli.checks import show_checks, show_json
from agy_slack.cli.options import json_option, profile_option, tools_option
lazy from agy_slack.cli.signing_in import SignIn
lazy from agy_slack.config.model import Settings
lazy from agy_slack.config.settings import load_settings
lazy from agy_slack.install.choices import Flags


@click.command(
    epilog="""\b
Examples:
  agy-slack login
  agy-slack login --readonly --profile client
  agy-slack login < token.txt
  agy-slack login --create-shared-app
  agy-slack login --client-id 1234567890.9876543210"""
)
@click.option("--client-id", metavar="ID", help="Sign in through the browser, with your company's shared app.")
@click.option("--create-shared-app", is_flag=True, help="Show how to make one app for everyone in your company.")
@click.option("--team", metavar="NAME", help="The workspace to use, if the token spans an Enterprise Grid.")
@click.option("--readonly", is_flag=True, help="Ask for a token that Slack itself allows only to read.")
@click.option("--no-keyring", is_flag=True, help="Keep the token in a private file, not in the OS keyring.")
@tools_option
@profile_option
@json_option
def login(
    client_id: str | None,
    create_shared_app: bool,
    team: str | None,
    readonly: bool,
    no_keyring: bool,
    tools: str | None,
    profile: str | None,
    as_json: bool,
) -> None:
    """Sign in to Slack, with an app of your own or your company's.

    Opens Slack's create-app page with everything filled in, takes the token at a hidden prompt or on stdin,
    checks it with Slack and stores it. With --client-id, you only choose Allow in the browser.
    """
    if create_shared_app and (client_id is not None or team is not None):
        raise click.UsageError("--create-shared-app comes first and alone. Its last step gives the client ID.")
    signing_in = SignIn(
        load_settings(profile=profile),
        Flags(tools=tools),
        team=team or "",
        readonly=readonly,
        use_keyring=not no_keyring,
        is_attended=sys.stdin.isatty(),
        to_stderr=as_json,
    )
    if create_shared_app:
        steps = signing_in.show_shared_app()
        if as_json:
            show_json([], {"next_steps": steps})
        return

    checks = signing_in.run(client_id)
    next_step = f"`{signing_in.settings.command('install')}` adds it to an AI client, if you have not yet."
    if as_json:
        show_json(checks, {"next_steps": [next_step]})
    else:
        show_checks(checks)
        click.echo(f"\nNext: {next_step}")


class Terminal:
    """The person, for an `install` that has one to ask."""

    def log_in(self, settings: Settings) -> None:
        saved = load_settings(profile=settings.profile)
        show_checks(SignIn(saved, Flags(), readonly=saved.mode == "readonly").offer())

    def may_replace(self, stored: str, offered: str) -> bool:
        return click.confirm(f"The stored token is for {stored}. Replace it with your shell's, for {offered}?")
