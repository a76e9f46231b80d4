"""From settings to a signed-in workspace. The only place that chooses between real Slack and Northstar."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from agy_slack import budget
from agy_slack.config.credentials import find_credential
from agy_slack.config.model import Credential, Settings
from agy_slack.config.paths import cache_dir
from agy_slack.slack.api import Reader, Writer
from agy_slack.wire import Transport
from agy_slack.workspace.workspace import Workspace, machine_zone
from agy_slack.writes.gate import Gate


@dataclass(frozen=True)
class Backend:
    transport: Transport
    token_source: str
    cache_dir: Path | None = None
    clock: Callable[[], float] = time.time
    paced: bool = True


async def choose_backend(settings: Settings, credential: Credential | None = None) -> Backend:
    if settings.demo:
        from agy_slack.fake.network import FakeTransport, Network
        from agy_slack.fake.northstar import northstar

        slack, token = northstar(zone=settings.zone or machine_zone(), record=False)
        return Backend(FakeTransport(Network(slack), token), "the demo", paced=False)
    credential = credential or await asyncio.to_thread(find_credential, settings)
    from agy_slack.slack.live import LiveTransport

    return Backend(LiveTransport(credential.token, credential.api_url), credential.source, cache_dir(settings.profile))


@dataclass(frozen=True)
class Connection:
    workspace: Workspace
    gate: Gate
    transport: Transport

    async def close(self) -> None:
        await self.gate.drain()
        await self.workspace.close()
        await self.transport.close()


async def connect(settings: Settings, backend: Backend) -> Connection:
    transport, login = backend.transport, settings.command("login")
    try:
        workspace = await Workspace.open(
            Reader(transport, login, paced=backend.paced), settings, backend.cache_dir, backend.clock
        )
    except BaseException:
        await transport.close()
        raise
    workspace.token_source = backend.token_source
    return Connection(workspace, Gate(workspace, Writer(transport, login, paced=backend.paced)), transport)


@asynccontextmanager
async def connected(settings: Settings, credential: Credential | None = None) -> AsyncIterator[Workspace]:
    """For one short job, such as checking a token."""
    with budget.within(budget.CALL_SECONDS):
        connection = await connect(settings, await choose_backend(settings, credential))
        try:
            yield connection.workspace
        finally:
            await connection.close()
