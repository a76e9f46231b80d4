"""Streamable HTTP on loopback, behind Host, Origin and bearer-key checks."""

import asyncio
import hmac
import signal
import socket

import uvicorn
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from agy_slack.config.values import is_loopback
from agy_slack.errors import BadInput
from agy_slack.server.app import build_server
from agy_slack.session.session import Session
from agy_slack.text import quoted

# A text upload may be 1 MB, and JSON can spend six bytes on each of them.
_LARGEST_BODY = 8 * 1024 * 1024


def listen(host: str, port: int) -> socket.socket:
    address = host.strip("[]")
    if not is_loopback(address):
        what = f"{quoted(host)} is not a loopback address, and the key and your messages would travel unencrypted."
        raise BadInput(what, "Use 127.0.0.1 or ::1. From another machine, connect through an SSH tunnel.")
    try:
        return socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except OSError as error:
        why = str(error.strerror).partition(" (")[0]
        raise BadInput(f"Cannot listen on {address} port {port}: {why}.", "Pick another with --port.") from None


def url_of(listener: socket.socket) -> str:
    return f"http://{_host_of(listener)}:{listener.getsockname()[1]}/mcp"


def serve_http(session: Session, listener: socket.socket, key: str | None) -> None:
    """Serves until a signal. A write in flight finishes first."""
    hosts = [host + port for host in {_host_of(listener), "127.0.0.1", "localhost", "[::1]"} for port in ("", ":*")]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts])
    app = build_server(session).streamable_http_app(transport_security=security, max_request_body_size=_LARGEST_BODY)
    guarded = _Guard(app, TransportSecurityMiddleware(security), key)
    server = uvicorn.Server(uvicorn.Config(guarded, log_level="critical", ws="none", timeout_graceful_shutdown=1))

    async def run() -> None:
        async with session:
            await server.serve([listener])

    # uvicorn raises the signal again once it has stopped, which by default would end a write that is still going.
    for name in (signal.SIGINT, signal.SIGTERM):
        signal.signal(name, server.handle_exit)
    asyncio.run(run())


def _host_of(listener: socket.socket) -> str:
    address: str = listener.getsockname()[0]
    return f"[{address}]" if ":" in address else address


class _Guard:
    def __init__(self, app: ASGIApp, security: TransportSecurityMiddleware, key: str | None) -> None:
        self._app, self._security, self._key = app, security, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = await self._own_answer(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send)

    async def _own_answer(self, request: Request) -> Response | None:
        if refusal := await self._security.validate_request(request):
            return refusal
        if request.scope["path"] == "/healthz":
            return JSONResponse({"status": "ok"})
        # Elsewhere a 404 is due: a 401 on /.well-known would send clients looking for an OAuth server.
        if self._key is None or not request.scope["path"].startswith("/mcp"):
            return None
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(offered.strip().encode(), self._key.encode()):
            return None
        error = "This server needs its bearer key. `agy-slack install --http` gives it to a client."
        return JSONResponse({"error": error}, 401, {"WWW-Authenticate": "Bearer"})
