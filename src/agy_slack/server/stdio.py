"""Serves one client on stdin and stdout."""

import asyncio
import os
import signal
import sys
from typing import NoReturn

from mcp.server.stdio import stdio_server

from agy_slack.server.app import build_server
from agy_slack.session.session import Session


async def _serve(session: Session) -> None:
    server = build_server(session)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _until_stopped(session: Session) -> NoReturn:
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if number := getattr(signal, name, None):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
    async with session:  # Leaving it lets a write in flight finish.
        serving = asyncio.create_task(_serve(session))
        serving.add_done_callback(lambda _: stopped.set())
        await stopped.wait()
        failure = serving.done() and serving.exception()
        serving.cancel()
    if failure:
        print(f"agy-slack: the connection to the client failed ({type(failure).__name__}).", file=sys.stderr)
    # The thread that reads stdin cannot be interrupted, and an ordinary exit would wait for it.
    os._exit(1 if failure else 0)


def serve_stdio(session: Session) -> None:
    asyncio.run(_until_stopped(session))
