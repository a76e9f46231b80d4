"""Which Slack token is used, where it may be sent, and the key that guards HTTP."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from agy_slack.config import values, vault
from agy_slack.config.model import DEFAULT_API_URL, Credential, Settings
from agy_slack.config.paths import DEFAULT_PROFILE, secret_path
from agy_slack.errors import BadConfig, NotSignedIn

USER_VARIABLE = "SLACK_USER_TOKEN"
BOT_VARIABLE = "SLACK_BOT_TOKEN"
API_VARIABLE = "SLACK_MCP_API_URL"
KEY_VARIABLE = "SLACK_MCP_HTTP_KEY"

_TOKEN = re.compile(r"(?:xoxe\.)?xox[pb]-[A-Za-z0-9._-]+")
_HTTP_KEY = re.compile(r"[A-Za-z0-9._~+/=-]{16,512}")
_RIGHT_TOKEN = "Use the User OAuth Token (xoxp-…) of your Slack app. `agy-slack login` helps you make one."


@dataclass(frozen=True, repr=False)
class StoredToken:
    credential: Credential
    identity: str
    """Workspace and user IDs. Empty if Slack could not be asked when the token was stored."""
    label: str
    """The same for a person to read."""


def find_credential(settings: Settings, environ: Mapping[str, str] = os.environ) -> Credential:
    # Some clients pass on the whole shell, whose token belongs to the default profile.
    tokens = {} if settings.profile else environ
    root = api_root(environ)
    if credential := _from_variable(tokens, USER_VARIABLE, root):
        return credential
    stored = stored_token(settings)
    if stored and root in (None, stored.credential.api_url):
        return stored.credential
    if credential := _from_variable(tokens, BOT_VARIABLE, root):
        return credential
    login = f"`{settings.command('login')}`"
    if stored:
        what = f"The stored token is for {stored.credential.api_url}, but {API_VARIABLE} is {root}."
        raise NotSignedIn(what, f"Unset the variable, or run {login} with it set.")
    who = f"Profile {settings.profile} is" if settings.profile else "You are"
    raise NotSignedIn(f"{who} not signed in to Slack.", f"Run {login} in a terminal.")


def environment_credential(environ: Mapping[str, str]) -> Credential | None:
    root = api_root(environ)
    return _from_variable(environ, USER_VARIABLE, root) or _from_variable(environ, BOT_VARIABLE, root)


def api_root(environ: Mapping[str, str]) -> str | None:
    text = values.variable(environ, API_VARIABLE)
    return None if text is None else values.parse_url(text, API_VARIABLE, example=DEFAULT_API_URL) + "/"


def parse_credential(text: str, source: str, root: str | None) -> Credential:
    token = values.tidy(text)
    if token.startswith(("xoxc-", "xoxd-")):
        why = "It borrows your browser session, has no limit on scope, and Slack may sign you out for using it."
        raise BadConfig(f"{source} is a browser token, which is refused. {why}", _RIGHT_TOKEN)
    if not _TOKEN.fullmatch(token):
        raise BadConfig(f"{source} is not a Slack user or bot token.", _RIGHT_TOKEN)
    return Credential(token, root or DEFAULT_API_URL, source)


def stored_token(settings: Settings) -> StoredToken | None:
    fix = f"Run `{settings.command('login')} --no-keyring` to store the token in a private file."
    secret = vault.read_secret(_name(settings, "token"), ("token", "api_url", "identity", "label"), fix=fix)
    if secret is None:
        return None
    fields = secret.fields
    root = values.parse_url(fields["api_url"], secret.source, example=DEFAULT_API_URL) + "/"
    return StoredToken(parse_credential(fields["token"], secret.source, root), fields["identity"], fields["label"])


def sign_in_version(settings: Settings) -> object:
    """Changes with each login and logout, which rewrite this file even for a token in the keyring."""
    with suppress(OSError):
        if not settings.demo:
            stored = secret_path(_name(settings, "token")).stat()
            return stored.st_mtime_ns, stored.st_ino
    return None


def store_token(settings: Settings, token: StoredToken, *, use_keyring: bool = True) -> str:
    """Returns where it went."""
    credential = token.credential
    fields = {"token": credential.token, "api_url": credential.api_url, "identity": token.identity}
    return vault.store_secret(_name(settings, "token"), {**fields, "label": token.label}, use_keyring=use_keyring)


def remove_token(settings: Settings) -> bool:
    return vault.remove_secret(_name(settings, "token"))


def find_http_key(settings: Settings, environ: Mapping[str, str] = os.environ) -> str | None:
    if key := values.variable(environ, KEY_VARIABLE):
        if not _HTTP_KEY.fullmatch(key):
            fix = "Use at least 16 letters, digits or ._~+/=- characters, or unset it to have a key made."
            raise BadConfig(f"{KEY_VARIABLE} is not a usable key.", fix)
        return key
    fix = f"Set {KEY_VARIABLE}, or run `{settings.command('logout')}` and sign in again to have a new key made."
    secret = vault.read_secret(_name(settings, "http-key"), ("key",), fix=fix)
    return secret.fields["key"] if secret else None


def ensure_http_key(settings: Settings, environ: Mapping[str, str] = os.environ) -> str:
    """The bearer key, made and stored on first use."""
    import secrets

    key = find_http_key(settings, environ)
    if key is None:
        key = secrets.token_urlsafe(32)
        vault.store_secret(_name(settings, "http-key"), {"key": key})
    return key


def remove_http_key(settings: Settings) -> bool:
    return vault.remove_secret(_name(settings, "http-key"))


def _from_variable(environ: Mapping[str, str], name: str, root: str | None) -> Credential | None:
    text = values.variable(environ, name)
    return None if text is None else parse_credential(text, name, root)


def _name(settings: Settings, kind: str) -> str:
    return f"{settings.profile or DEFAULT_PROFILE}.{kind}"
