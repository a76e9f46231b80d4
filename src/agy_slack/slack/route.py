"""Which proxy a request takes, and whose certificates it trusts."""

import os
import ssl
import sys
from contextlib import suppress
from pathlib import Path
from urllib.request import getproxies, proxy_bypass, proxy_bypass_environment  # type: ignore[attr-defined]

from yarl import URL
lazy import truststore

from agy_slack.config.model import Network
from agy_slack.config.network import with_scheme
from agy_slack.parse.links import LOOPBACK


def proxy_for(url: URL, network: Network) -> str | None:
    """slack-sdk's async client ignores NO_PROXY, so the choice is made here."""
    host = url.host or ""
    if host in LOOPBACK:
        return None
    if network.proxy:
        return None if proxy_bypass_environment(host, {"no": network.no_proxy}) else network.proxy
    return None if proxy_bypass(host) else with_scheme(getproxies().get("https", "")) or None


def trust(network: Network) -> ssl.SSLContext | bool:
    """True is aiohttp's own context, which on Linux is the system's store and is loaded already."""
    paths = _certificate_paths(network)
    context: ssl.SSLContext
    if sys.platform == "linux":
        loaded = ssl.get_default_verify_paths()
        if {loaded.cafile, loaded.capath}.issuperset(map(str, paths)):
            return True
        context = ssl.create_default_context()
    else:  # On Linux, truststore would load the whole store again for each connection.
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for path in paths:
        with suppress(OSError):  # As OpenSSL does. If it was needed, the failure names it.
            if path.is_dir():
                context.load_verify_locations(capath=path)
            else:
                context.load_verify_locations(cafile=path)
    return context


def certificate_fix(network: Network) -> str:
    missing = "".join(f"{path} does not exist. " for path in _certificate_paths(network) if not path.exists())
    return (
        f"{missing}If your company's proxy signs it, add the company's certificate to the system's trust store, "
        "or set SSL_CERT_FILE to its PEM file and run `agy-slack install` again."
    )


def _certificate_paths(network: Network) -> list[Path]:
    return [Path(path).expanduser() for path in network.certificates.split(os.pathsep) if path]
