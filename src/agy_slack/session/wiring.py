"""From settings to a signed-in workspace. The only place that chooses between real Slack and Northstar."""

import asyncio
import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import NamedTuple

from agy_slack import budget
from agy_slack.config.credentials import find_credential
from agy_slack.config.model import Credential, Network, Settings
from agy_slack.config.network import from_environment, merged, with_password
from agy_slack.config.paths import cache_dir, demo_dir, profile_path, state_path
from agy_slack.config.profile import read_profile
from agy_slack.parse.zones import machine_zone
from agy_slack.wire import Transport
from agy_slack.workspace.backend import Backend
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.gate import Gate
lazy from agy_slack.fake.demo import DemoTransport
lazy from agy_slack.slack.live import LiveTransport
lazy from agy_slack.slack.renewing import RenewingTransport
lazy from agy_slack.workspace.opening import open_workspace

SIGN_IN_SECONDS = 22


async def choose_backend(settings: Settings, credential: Credential | None = None) -> Backend:
    state = state_path(settings.profile, demo=settings.demo)
    if settings.demo:
        demo = DemoTransport(demo_dir(), settings.zone or machine_zone())
        return Backend(demo, "the demo", demo_dir() / "cache", state, time.time, paced=False)

    credential = credential or await asyncio.to_thread(find_credential, settings)
    network = await asyncio.to_thread(with_password, settings, settings.network, os.environ)
    live = _live(settings, credential, network)
    flags = ("--client-id", credential.grant.client_id) if credential.grant else ()
    return Backend(live, credential.source, cache_dir(settings.profile), state, time.time, login_flags=flags)


def _with_way_to_slack(settings: Settings) -> Settings:
    """Adds the workspace and the network, since an installer's settings hold only the profile's name."""
    saved = read_profile(profile_path(settings.profile))
    network = merged(saved.network, from_environment(os.environ))
    return replace(settings, team=settings.team or saved.team, network=network)


def network_for(settings: Settings) -> Network:
    return with_password(settings, _with_way_to_slack(settings).network, os.environ)


def _live(settings: Settings, credential: Credential, network: Network) -> Transport:
    if credential.grant and credential.grant.refresh_token:
        return RenewingTransport(credential, network, settings)
    return LiveTransport(credential.token, credential.api_url, network)


async def passing_demo(settings: Settings) -> Backend:
    """A fresh Northstar that remembers nothing afterwards."""
    return Backend(DemoTransport(None, machine_zone()), "the demo", None, None, time.time, paced=False)


class Connection(NamedTuple):
    workspace: Workspace
    gate: Gate
    transport: Transport

    async def close(self) -> None:
        await self.gate.drain()
        await self.workspace.close()
        await self.transport.close()


async def connect(settings: Settings, backend: Backend) -> Connection:
    try:
        workspace, outlet = await open_workspace(settings, backend)
    except BaseException:
        await backend.transport.close()
        raise
    return Connection(workspace, Gate(workspace, outlet), backend.transport)


@asynccontextmanager
async def connected(settings: Settings, credential: Credential | None = None) -> AsyncIterator[Workspace]:
    """For one short job, such as checking a token."""
    settings = _with_way_to_slack(settings)
    with budget.within(SIGN_IN_SECONDS):
        connection = await connect(settings, await choose_backend(settings, credential))
        try:
            yield connection.workspace
        finally:
            await connection.close()
