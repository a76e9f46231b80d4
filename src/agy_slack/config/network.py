"""The way to Slack from a company's network: its proxy and its certificates.

A desktop client starts the server without the shell's variables, so `install` and `login` save them.
"""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from agy_slack.config import values, vault
from agy_slack.config.model import Network, Settings
from agy_slack.config.paths import secret_name
from agy_slack.errors import Problem

_PASSWORD = re.compile(r"(?s)\A([^:]*://[^:/]*):.*(?=@)")


def from_environment(environ: Mapping[str, str]) -> Network:
    """Without the proxy's password."""
    listed = (values.variable(environ, name) or "" for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"))
    paths = (Path(path).expanduser().absolute() for text in listed for path in text.split(os.pathsep) if path)
    return Network(
        proxy=without_password(_shell_proxy(environ)),
        no_proxy=_either_case(environ, "NO_PROXY"),
        certificates=os.pathsep.join(map(str, paths)),
    )


def merged(saved: Network, given: Network) -> Network:
    certificates = given.certificates or saved.certificates
    if given.proxy:
        return Network(given.proxy, given.no_proxy, certificates)
    if saved.proxy:
        return Network(saved.proxy, given.no_proxy or saved.no_proxy, certificates)
    return Network(certificates=certificates)


def without_password(proxy: str) -> str:
    return _PASSWORD.sub(r"\1", proxy)


def with_scheme(proxy: str) -> str:
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


def with_password(settings: Settings, network: Network, environ: Mapping[str, str]) -> Network:
    """A stored password goes only to the proxy that it was stored for."""
    if proxy := _shell_proxy(environ):
        return replace(network, proxy=proxy)
    if "@" not in network.proxy:
        return network
    fix = f"Run `{settings.command('install')}` in a shell that sets HTTPS_PROXY."
    secret = vault.read_secret(secret_name(settings.profile, "proxy"), ("url",), fix=fix)
    if secret and without_password(secret.fields["url"]) == network.proxy:
        return replace(network, proxy=secret.fields["url"])
    return network


def store_password(settings: Settings, environ: Mapping[str, str], *, use_keyring: bool = True) -> None:
    proxy = _shell_proxy(environ)
    if proxy != without_password(proxy):
        vault.store_secret(secret_name(settings.profile, "proxy"), {"url": proxy}, use_keyring=use_keyring)


def store_first_password(settings: Settings, environ: Mapping[str, str]) -> None:
    """Where none is stored, an untested one can do no harm."""
    given = from_environment(environ)
    with suppress(Problem):
        if with_password(settings, given, {}) == given:
            store_password(settings, environ)


def remove_password(settings: Settings) -> bool:
    return vault.remove_secret(secret_name(settings.profile, "proxy"))


def _shell_proxy(environ: Mapping[str, str]) -> str:
    return with_scheme(_either_case(environ, "HTTPS_PROXY"))


def _either_case(environ: Mapping[str, str], name: str) -> str:
    """Lower case comes first, as it does for curl and Python."""
    return values.variable(environ, name.lower()) or values.variable(environ, name) or ""
