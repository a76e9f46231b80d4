"""Which Slack token is used, where it may be sent, and the key that guards HTTP."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
lazy import secrets

from agy_slack.config import values, vault
from agy_slack.config.locks import lock_beside
from agy_slack.config.model import DEFAULT_API_URL, Credential, Grant, Settings
from agy_slack.config.paths import secret_name, secret_path
from agy_slack.errors import BadConfig, NotSignedIn

USER_VARIABLE = "SLACK_USER_TOKEN"
BOT_VARIABLE = "SLACK_BOT_TOKEN"
API_VARIABLE = "SLACK_MCP_API_URL"
KEY_VARIABLE = "SLACK_MCP_HTTP_KEY"

_TOKEN = re.compile(r"(?:xoxe\.)?xox[pb]-[A-Za-z0-9._-]+")
_LOCK_SECONDS = 30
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


def shell_tokens(settings: Settings) -> list[str]:
    """The variables that hold a token for this profile."""
    names = () if settings.profile else (USER_VARIABLE, BOT_VARIABLE)
    return [name for name in names if values.variable(os.environ, name)]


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
    try:
        grant = Grant(**json.loads(fields["grant"])) if "grant" in fields else None
    except ValueError, TypeError:
        raise vault.SecretUnavailable(f"The sign-in in {secret.source} is damaged.", fix) from None
    credential = replace(parse_credential(fields["token"], secret.source, root), grant=grant, edition=secret.edition)
    return StoredToken(credential, fields["identity"], fields["label"])


def token_if_readable(settings: Settings) -> StoredToken | None:
    """For replacing or removing it, which a damaged one must not prevent."""
    with suppress(BadConfig):
        return stored_token(settings)
    return None


def sign_in_version(settings: Settings) -> object:
    """Changes with each login and logout, and not with a refresh."""
    return None if settings.demo else vault.edition_of(_name(settings, "token"))


@contextmanager
def changing_token(settings: Settings) -> Iterator[None]:
    """Without turns, a refresh could bring back a sign-in that another process has just ended or replaced."""
    path = secret_path(_name(settings, "token"))
    lock = lock_beside(path, patience=_LOCK_SECONDS)
    try:
        lock.acquire()
    except OSError as error:
        raise BadConfig(
            f"The sign-in cannot be changed now: {error}", f"Check that {path.parent} is writable."
        ) from None
    try:
        yield
    finally:
        lock.release()


def store_token(settings: Settings, token: StoredToken, *, use_keyring: bool = True) -> str:
    """Returns where it went."""
    credential = token.credential
    fields = {"token": credential.token, "api_url": credential.api_url, "identity": token.identity}
    fields["label"] = token.label
    if credential.grant:
        fields["grant"] = json.dumps(asdict(credential.grant))
    return vault.store_secret(_name(settings, "token"), fields, use_keyring=use_keyring, edition=credential.edition)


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
    return secret_name(settings.profile, kind)
