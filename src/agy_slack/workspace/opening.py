"""Signs in, and puts a workspace together."""

from agy_slack.config.model import Settings
from agy_slack.slack.api import Writer
from agy_slack.workspace.backend import Backend
from agy_slack.workspace.journal import Journal
from agy_slack.workspace.outlet import Outlet
from agy_slack.workspace.sources import Sources
from agy_slack.workspace.workspace import Workspace


async def open_workspace(settings: Settings, backend: Backend) -> tuple[Workspace, Outlet]:
    """The outlet is for the gate alone."""
    sources = await Sources.open(settings, backend)
    writer = Writer(backend.transport, sources.api.login, paced=backend.paced)
    writer.team_id = sources.api.team_id
    return Workspace(sources, backend.token_source), Outlet(sources, writer, Journal(sources.state))
