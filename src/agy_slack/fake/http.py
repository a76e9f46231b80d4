"""The fake over loopback HTTP, for real Slack clients."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from ssl import SSLContext

from aiohttp import web
from aiohttp.typedefs import Handler

from agy_slack.fake.model import FILE_HOST, Failure
from agy_slack.fake.network import ERROR_PAGE, Network
from agy_slack.wire import ConnectionLost, NotConnected

_LARGEST_REQUEST = 200 * 1024 * 1024


def _bearer(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer").strip()


async def _params(request: web.Request) -> dict[str, str]:
    body = await request.json() if request.content_type == "application/json" and request.can_read_body else None
    fields = {**request.query, **(body or await request.post())}
    return {key: value if isinstance(value, str) else json.dumps(value) for key, value in fields.items()}


class _Site:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._in_flight: set[asyncio.Future[web.StreamResponse]] = set()
        self.origin = ""

    @web.middleware
    async def carry(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        answer = asyncio.ensure_future(handler(request))
        self._in_flight.add(answer)
        try:
            return await answer
        except ConnectionLost, NotConnected:
            # The connection is already made, so the nearest thing to refusing it is to cut it.
            if request.transport:
                request.transport.abort()
            return web.Response()
        finally:
            self._in_flight.discard(answer)

    async def abandon_calls(self) -> None:
        """A hung call never finishes, so shutting down must not wait for it."""
        for answer in self._in_flight:
            answer.cancel()
        await asyncio.gather(*self._in_flight, return_exceptions=True)

    async def call(self, request: web.Request) -> web.Response:
        params = await _params(request)
        token = params.pop("token", "")
        reply = await self._network.call(_bearer(request) or token, request.match_info["method"], params)
        if reply.body is None:
            return web.Response(status=reply.status, body=ERROR_PAGE, content_type="text/html")
        text = json.dumps(reply.body, separators=(",", ":")).replace(f'"{FILE_HOST}/', f'"{self.origin}/')
        return web.json_response(text=text, status=reply.status, headers=reply.headers)

    async def consent(self, request: web.Request) -> web.Response:
        try:
            return web.Response(status=302, headers={"Location": self._network.slack.oauth.authorize(request.query)})
        except Failure as failure:
            return web.Response(status=400, text=failure.body["error"])

    async def upload(self, request: web.Request) -> web.Response:
        chunks = []
        async for chunk in request.content.iter_any():
            await self._network.move(len(chunk), lambda: None)
            chunks.append(chunk)
        data = b"".join(chunks)
        status = await self._network.upload(FILE_HOST + request.path, data)
        return web.Response(status=status, text=f"OK - {len(data)}" if status == 200 else "Upload failed")

    async def download(self, request: web.Request) -> web.Response:
        file = await self._network.download(_bearer(request), FILE_HOST + request.raw_path)
        return web.Response(status=file.status, body=file.data, headers={"Content-Type": file.content_type})


@asynccontextmanager
async def serve(network: Network, *, port: int = 0, ssl: SSLContext | None = None) -> AsyncIterator[str]:
    """Yields the API root, such as `http://127.0.0.1:40123/api/`."""
    site = _Site(network)
    app = web.Application(middlewares=[site.carry], client_max_size=_LARGEST_REQUEST)
    app.router.add_route("*", "/api/{method}", site.call)
    app.router.add_get("/oauth/v2/authorize", site.consent)
    app.router.add_post("/upload/v1/{file}", site.upload)
    app.router.add_get("/files-{path:.+}", site.download)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port, ssl_context=ssl).start()
        site.origin = f"{'https' if ssl else 'http'}://127.0.0.1:{runner.addresses[0][1]}"
        yield f"{site.origin}/api/"
    finally:
        await site.abandon_calls()
        await runner.cleanup()


@contextmanager
def serve_in_thread(network: Network, *, ssl: SSLContext | None = None) -> Iterator[str]:
    loop, stack = asyncio.new_event_loop(), AsyncExitStack()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(loop.run_forever)
        try:
            yield asyncio.run_coroutine_threadsafe(stack.enter_async_context(serve(network, ssl=ssl)), loop).result()
        finally:
            asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
    loop.close()
