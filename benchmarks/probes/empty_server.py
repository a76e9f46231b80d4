"""An `mcp` server with no tools: the least time in which anything built on the SDK can list them."""

import gc

gc.disable()  # As agy-slack does while it imports, so that the baseline has the same advantage.

import asyncio  # noqa: E402

from mcp import types  # noqa: E402
from mcp.server import Server  # noqa: E402
from mcp.server.stdio import stdio_server  # noqa: E402

gc.freeze()
gc.enable()


async def _list_tools(_context: object, _paging: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[])


async def _serve() -> None:
    server = Server("empty", on_list_tools=_list_tools)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


asyncio.run(_serve())
