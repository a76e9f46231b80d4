"""`logout`."""

lazy import shutil
lazy from contextlib import suppress

import click

from agy_slack.cli.checks import show_json
from agy_slack.cli.options import json_option, profile_option
lazy from agy_slack.config import credentials, network
lazy from agy_slack.config.model import Settings
lazy from agy_slack.config.paths import cache_dir
lazy from agy_slack.config.settings import select_profile
lazy from agy_slack.errors import Problem
lazy from agy_slack.install import browser, signin
lazy from agy_slack.models import Check


@click.command(
    epilog="""\b
Examples:
  agy-slack logout
  agy-slack logout --profile client"""
)
@profile_option
@json_option
def logout(profile: str | None, as_json: bool) -> None:
    """Forget the stored token, the HTTP key and the cached names.

    A token from the browser sign-in is revoked too.
    """
    settings = Settings(profile=select_profile(profile))
    said = [_sign_out(settings)]
    if credentials.remove_http_key(settings):
        said.append(
            f"The HTTP key is gone. Restart `serve --http`, and run `{settings.command('install --http')}` again."
        )
    if network.remove_password(settings):
        said.append("The proxy's password is gone.")
    shutil.rmtree(cache_dir(settings.profile), ignore_errors=True)
    said += [f"{name} is still set in this shell, and will be used." for name in credentials.shell_tokens(settings)]
    if as_json:
        show_json(Check("token", "ok", words) for words in said)
    else:
        click.echo("\n".join(said))


def _sign_out(settings: Settings) -> str:
    stored = credentials.token_if_readable(settings)
    if stored is None or stored.credential.grant is None:
        if credentials.remove_token(settings):
            return "Signed out. To revoke the token too, delete your app at https://api.slack.com/apps."
        return "No token was stored."

    with signin.replacing(settings, stored):
        newest = credentials.stored_token(settings) or stored
        credentials.remove_token(settings)
    left = ["the token"]
    with suppress(Problem):
        left = browser.revoke(settings, newest.credential)
    if left:
        return f"Signed out, but Slack did not confirm that it revoked {' or '.join(left)}. Do that on the app's page."
    return "Signed out, and the token is revoked."
