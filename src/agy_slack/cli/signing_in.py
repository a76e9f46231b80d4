"""The conversation with a person who is signing in."""

import os
import shlex
import sys
from dataclasses import dataclass, replace

import click

from agy_slack.cli.probing import run_probe
from agy_slack.config import credentials, network, values
from agy_slack.config.model import Credential, Grant, Settings
from agy_slack.config.profile import Choices
from agy_slack.config.settings import load_settings
from agy_slack.errors import BadInput, NotSignedIn, Problem, WhichTeam
from agy_slack.install import browser, manifest, signin
from agy_slack.install.choices import Flags, save_sign_in_choices
from agy_slack.models import Check
from agy_slack.parse.names import fold
from agy_slack.text import quoted
from agy_slack.tools.catalog import scopes
from agy_slack.tools.reading.doctor import other_teams

_OWN_APP = """\
Make a Slack app of your own. It takes about a minute.

  1. Open this link, pick your workspace, and choose Create:

{link}

  2. Choose Install App, then Install to Workspace. An admin may have to approve it.
  3. Copy the User OAuth Token, which starts with xoxp-.
"""
_SHARED_APP = """\
Make one Slack app for your whole company.

  1. Open this link, pick your workspace, and choose Create:

{link}

  2. Copy the Client ID from Basic Information. It is not a secret, and the Client Secret is never needed.
  3. Sign in with it yourself. If your workspace approves apps, Slack asks an admin, once for everyone.
  4. Give your colleagues the same command:

{command}

Everyone who uses the app shares its rate limits, so catching up is slower when many do it at once."""
_CONSENT = """\
Open this link, and choose Allow:

{link}
"""
_OR_PASTE = "If the browser is on another machine, it ends on a page that cannot load. Paste that page's address here: "
_LONGEST_INPUT = 4096


@dataclass
class SignIn:
    settings: Settings
    flags: Flags
    team: str = ""
    readonly: bool = False
    use_keyring: bool = True
    is_attended: bool = True
    to_stderr: bool = False

    def __post_init__(self) -> None:
        self.team = values.tidy(self.team)
        self.settings = replace(self.settings, team=self.team or self.settings.team)
        if self.flags.tools is not None:
            chosen = self.flags.applied_to(Choices()).tools
            self.settings = replace(self.settings, tools=(chosen,) if chosen else ())

    def run(self, client_id: str | None) -> list[Check]:
        if client_id is not None:
            return self._through_browser(self._grant(browser.parse_client_id(client_id)))
        if not self.is_attended and (token := _piped_token()):
            return self._with_token(token)
        if self.team and (checks := self._change_team()):
            return checks
        stored = credentials.token_if_readable(self.settings)
        if stored and stored.credential.grant:
            return self._again(stored.credential.grant)

        self._show_own_app()
        if self.is_attended and (token := self._ask_for_token("Token (hidden)")):
            return self._with_token(token)
        fix = f"Run `{self.settings.command('login')}` in a terminal, or pipe the token in."
        raise BadInput("No token was given.", fix)

    def _grant(self, client_id: str) -> Grant:
        return Grant(client_id, ",".join(scopes(self.readonly, self.settings.tools)))

    def _again(self, earlier: Grant) -> list[Check]:
        if not self.is_attended:
            command = self.settings.command("login", "--client-id", earlier.client_id)
            raise BadInput("No token was given.", f"Run `{command}` to sign in through the browser again.")
        if self.readonly or self.flags.tools is not None:
            return self._through_browser(self._grant(earlier.client_id))
        return self._through_browser(Grant(earlier.client_id, earlier.scopes))

    def offer(self) -> list[Check]:
        self._show_own_app()
        self._say(f"If your company has a shared app, use `{self.settings.command('login', '--client-id', 'ID')}`.\n")
        token = self._ask_for_token("Token (hidden; Enter to sign in later)")
        return self._with_token(token) if token else []

    def show_shared_app(self) -> list[str]:
        """Gives the link, and the command for colleagues."""
        link = manifest.create_app_link(manifest.shared_manifest(readonly=self.readonly, tools=self.settings.tools))
        words = ["agy-slack", "login", "--client-id", "ID"]
        if self.readonly:
            words.append("--readonly")
        if self.settings.tools:
            words += ["--tools", str(self.settings.tools[0])]
        self._say(_SHARED_APP.format(link=link, command=shlex.join(words)))
        self._open(link)
        return [link, shlex.join(words)]

    def _show_own_app(self) -> None:
        link = manifest.create_app_link(manifest.app_manifest(readonly=self.readonly, tools=self.settings.tools))
        self._say(_OWN_APP.format(link=link))
        self._open(link)

    def _say(self, text: str) -> None:
        click.echo(text, err=self.to_stderr)

    def _open(self, link: str) -> None:
        # Without a desktop, a text browser would take over the terminal.
        has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        has_desktop = sys.platform in ("darwin", "win32") or has_display
        if self.is_attended and has_desktop:
            click.launch(link)

    def _ask_for_token(self, prompt: str) -> str:
        return str(click.prompt(prompt, hide_input=True, default="", show_default=False, err=self.to_stderr)).strip()

    def _through_browser(self, grant: Grant) -> list[Check]:
        keyboard = sys.stdin.fileno() if os.name == "posix" else None  # Windows cannot wait on a console this way.

        def send_to(link: str) -> None:
            self._say(_CONSENT.format(link=link))
            self._open(link)
            if keyboard is not None:
                click.echo(_OR_PASTE, nl=False, err=self.to_stderr)

        try:
            credential = browser.sign_in(self.settings, grant, send_to, keyboard)
        finally:
            self._say("")
        try:
            verified = self._verified(credential)
        except Problem as problem:
            browser.give_up(self.settings, credential)
            fix = ("Run the same command with --team NAME.",) if isinstance(problem, WhichTeam) else problem.advice
            raise problem.reworded(f"{problem.what} Nothing was stored.", *fix) from None
        return self._store(verified)

    def _with_token(self, token: str) -> list[Check]:
        credential = credentials.parse_credential(token, "That", credentials.api_root(os.environ))
        try:
            return self._store(self._verified(credential))
        except NotSignedIn:
            fix = "Copy the whole User OAuth Token from your app's OAuth & Permissions page, and try again."
            raise NotSignedIn("Slack does not accept that token, so it was not stored.", fix) from None

    def _change_team(self) -> list[Check]:
        """Empty unless the token in use spans an organisation."""
        try:
            credential = credentials.find_credential(self.settings)
            verified = self._verified(credential)
        except NotSignedIn, BadInput:
            return []
        if not verified.me.is_org_wide:
            return []
        return [Check("token", "ok", f"Signed in as {verified.token.label}."), *self._settle_in(verified, credential)]

    def _verified(self, credential: Credential) -> signin.Verified:
        while True:
            try:
                return self._in_the_team_asked_for(signin.verify(self.settings, credential))
            except WhichTeam as which:
                if not self.is_attended:
                    raise
                self._say(which.what)
                self.settings = replace(self.settings, team=values.tidy(click.prompt("Workspace", err=self.to_stderr)))

    def _in_the_team_asked_for(self, verified: signin.Verified) -> signin.Verified:
        me = verified.me
        if self.team and not me.is_org_wide and fold(self.team) not in (fold(me.team), fold(me.team_id)):
            raise BadInput(f"That token is for {me.team} alone, not {quoted(self.team)}.", "Leave out --team.")
        return verified

    def _store(self, verified: signin.Verified) -> list[Check]:
        settings = self.settings
        old = credentials.token_if_readable(settings)
        with signin.replacing(settings, old):
            where = credentials.store_token(settings, verified.token, use_keyring=self.use_keyring)
        if old:
            browser.give_up(settings, old.credential)

        signed_in = f"Signed in as {verified.token.label}. The token is in {where}."
        if old and old.identity != verified.token.identity:
            signed_in += f" It replaces the one for {old.label}."
        checks = [Check("token", "ok", signed_in)]
        if verified.me.is_bot:
            what = "This is a bot token: it cannot search, and sees only the channels that the bot is in."
            checks.append(Check("token", "warn", what, "To act as yourself, use the User OAuth Token (xoxp-)."))
        if credentials.USER_VARIABLE in credentials.shell_tokens(settings):
            what = f"{credentials.USER_VARIABLE} is set in this shell, and comes before the stored token."
            checks.append(Check("token", "warn", what, "Unset it."))
        stored = credentials.stored_token(settings) or verified.token
        return checks + self._settle_in(verified, stored.credential)

    def _settle_in(self, verified: signin.Verified, credential: Credential) -> list[Check]:
        me = verified.me
        save_sign_in_choices(self.settings, self.flags, me.team_id if me.is_org_wide else "")
        network.store_password(self.settings, os.environ, use_keyring=self.use_keyring)
        checks = [*other_teams(me), *signin.pin_rules(self.settings, credential)]
        if me.is_bot:
            return checks
        return checks + run_probe(load_settings(profile=self.settings.profile), credential)


def _piped_token() -> str:
    return sys.stdin.buffer.read(_LONGEST_INPUT).decode("utf-8-sig", "replace").strip()
