"""The browser sign-in: sends the person to Slack's consent page, and catches where it sends them back."""

import asyncio
import os
import queue
import re
import secrets
import select
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl

from agy_slack.config import credentials, values
from agy_slack.config.model import DEFAULT_API_URL, Credential, Grant, Settings
from agy_slack.errors import BadInput, NotSignedIn, Unavailable
from agy_slack.install import manifest
from agy_slack.session.wiring import network_for
from agy_slack.slack.oauth import Consent, OAuth
from agy_slack.text import one_line

PATIENCE_SECONDS = 600
_PAGE = b"<!doctype html><title>agy-slack</title><p>You can close this tab. The terminal says how the sign-in went.</p>"
_NOTHING_STORED = "Nothing was stored."


def parse_client_id(text: str) -> str:
    client_id = values.tidy(text)
    if not re.fullmatch(r"[0-9]+\.[0-9]+", client_id):
        # It is not repeated, since the secret stands beside it on Slack's page.
        fix = "It is two numbers with a dot between them, on the app's Basic Information page. No secret is needed."
        raise BadInput("--client-id is not a client ID.", fix)
    return client_id


def sign_in(settings: Settings, grant: Grant, send_to: Callable[[str], None], keyboard: int | None) -> Credential:
    """`keyboard` is a file descriptor on which the person may paste the address that the browser ended on."""
    root = credentials.api_root(os.environ) or DEFAULT_API_URL
    oauth = OAuth(root, network_for(settings), settings.command("login"))
    with _listening() as listener:
        consent = Consent(
            grant=grant,
            redirect_uri=manifest.redirect_uri(listener.server_address[1]),
            state=secrets.token_urlsafe(16),
            verifier=secrets.token_urlsafe(48),
        )
        threading.Thread(target=listener.serve_forever, args=(0.05,), daemon=True).start()
        try:
            send_to(consent.url(root))
            answer = _wait(listener.answers, keyboard)
        finally:
            listener.shutdown()
    return asyncio.run(oauth.exchange(consent, _code(answer, consent)))


def revoke(settings: Settings, credential: Credential) -> list[str]:
    return asyncio.run(OAuth(credential.api_url, network_for(settings), settings.command("login")).revoke(credential))


def give_up(settings: Settings, credential: Credential) -> None:
    """For one that is no longer stored. Without rotation, revoking it would also end the person's other sign-ins."""
    if credential.grant and credential.grant.refresh_token:
        revoke(settings, credential)


def _answer_in(address: str) -> dict[str, str]:
    """Empty for anything else, such as a browser's request for an icon."""
    fields = dict(parse_qsl(values.tidy(address).partition("?")[2].partition("#")[0]))
    return fields if "code" in fields or "error" in fields else {}


class _Callback(BaseHTTPRequestHandler):
    server: _Listener

    def do_GET(self) -> None:
        answer = _answer_in(self.path)
        self.send_response(200 if answer else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        if answer:
            self.wfile.write(_PAGE)
            self.server.answers.put(answer)

    def log_message(self, format: str, *args: object) -> None:
        """The usual line would print the code."""


class _Listener(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = os.name == "posix"  # On Windows it would take a port that is in use.

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Callback)
        self.answers: queue.Queue[dict[str, str]] = queue.Queue()


def _listening() -> _Listener:
    for port in manifest.PORTS:
        with suppress(OSError):
            return _Listener(port)
    what = (
        f"Ports {manifest.PORTS[0]} to {manifest.PORTS[-1]} are all in use, so Slack has nowhere to send you back to."
    )
    raise Unavailable(f"{what} {_NOTHING_STORED}", "End any other sign-in, and try again.")


def _wait(answers: queue.Queue[dict[str, str]], keyboard: int | None) -> dict[str, str]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(queue.Empty):
            return answers.get(timeout=0.1)
        if keyboard is not None and select.select([keyboard], [], [], 0)[0]:
            typed = os.read(keyboard, 4096).decode("utf-8-sig", "replace")
            if answer := _answer_in(typed):
                return answer
            if typed.strip():
                fix = "Try again, and paste the whole address that starts with http://localhost."
                raise BadInput(f"That is not the address that the browser ended on. {_NOTHING_STORED}", fix)
            if not typed:
                keyboard = None
    fix = "Try again. If Slack asked for an admin's approval, wait for that first."
    raise Unavailable(f"No answer came from the browser in {PATIENCE_SECONDS / 60:g} minutes. {_NOTHING_STORED}", fix)


def _code(answer: dict[str, str], consent: Consent) -> str:
    if not secrets.compare_digest(answer.get("state", "").encode(), consent.state.encode()):
        what = f"The answer is not for this sign-in: its state differs. {_NOTHING_STORED}"
        raise NotSignedIn(what, "Close any older tab, and try again.")
    if "error" in answer:
        what = f"Consent was not given ({one_line(answer['error'], 60)}). {_NOTHING_STORED}"
        raise NotSignedIn(what, "Try again, and choose Allow.")
    return answer["code"]
