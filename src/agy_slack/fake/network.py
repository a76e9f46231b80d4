"""What lies between a client and the fake: latency, rate limits and faults."""

import asyncio
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from agy_slack.fake.request import METHODS
from agy_slack.fake.slack import FakeSlack
from agy_slack.wire import ConnectionLost, Download, Moved, NotConnected, Reply

ERROR_PAGE = b"<html><body>Something went wrong.</body></html>"
_CAPPED = ("conversations.history", "conversations.replies")


@dataclass
class _Fault:
    method: str
    kind: str
    times: int | None = 1
    skip: int = 0
    retry_after: float = 1
    applied: bool = False


class Network:
    def __init__(self, slack: FakeSlack, *, latency: float = 0.0, tiers: bool = False) -> None:
        self.slack = slack
        self.latency = latency
        self.tiers = tiers
        self.bytes_a_second: int | None = None
        self.throttled = 0
        self._faults: list[_Fault] = []
        self._buckets: dict[tuple[str, str], tuple[float, float]] = {}

    def fail(
        self,
        method: str,
        kind: str,
        *,
        times: int | None = 1,
        skip: int = 0,
        retry_after: float = 1,
        applied: bool = False,
    ) -> None:
        """Spoil `times` calls to `method` ("*" for any, or "upload" or "download"), after letting `skip` through.

        `kind` is "429", "500", "html", "drop", "hang", "refuse" or a Slack error code.
        With `applied`, the call takes effect before it fails.
        """
        self._faults.append(_Fault(method, kind, times, skip, retry_after, applied))

    def heal(self) -> None:
        self._faults.clear()

    async def call(self, token: str, method: str, params: Mapping[str, str]) -> Reply:
        return await self._carry(method, params, lambda: self.slack.handle(token, method, params), lambda reply: reply)

    async def upload(self, url: str, data: bytes) -> int:
        def status(reply: Reply) -> int:
            return 500 if reply.body and reply.status == 200 else reply.status

        return await self._carry("upload", {"url": url}, lambda: self.slack.upload(url, data), status)

    async def download(self, token: str, url: str) -> Download:
        def error_page(reply: Reply) -> Download:
            return Download(reply.status, "text/html", ERROR_PAGE)

        return await self._carry("download", {"url": url}, lambda: self.slack.download(token, url), error_page)

    async def move(self, size: int, moved: Moved) -> None:
        """Take as long as a file of this size would."""
        if not self.bytes_a_second:
            return
        for start in range(0, size, self.bytes_a_second):
            await asyncio.sleep(min(1, (size - start) / self.bytes_a_second))
            moved()

    async def _carry[T](
        self, method: str, params: Mapping[str, str], perform: Callable[[], T], spoiled: Callable[[Reply], T]
    ) -> T:
        fault = self._next_fault(method) or self._rate_limit(method, params)
        if fault and fault.kind == "refuse":
            raise NotConnected("connection refused")
        await asyncio.sleep(self.latency)
        if not fault:
            return perform()
        if fault.applied:
            perform()
        else:
            self.slack.log(method, params, ok=False)
        return spoiled(await self._suffer(fault))

    async def _suffer(self, fault: _Fault) -> Reply:
        match fault.kind:
            case "429":
                self.throttled += 1
                return Reply(429, {"ok": False, "error": "ratelimited"}, {"retry-after": f"{fault.retry_after:g}"})
            case "500":
                return Reply(500, None)
            case "html":
                return Reply(200, None)
            case "drop":
                raise ConnectionLost("connection reset")
            case "hang":
                await asyncio.Event().wait()
        return Reply(200, {"ok": False, "error": fault.kind})

    def _next_fault(self, method: str) -> _Fault | None:
        for fault in self._faults:
            if fault.method not in ("*", method) or fault.times == 0:
                continue
            if fault.skip:
                fault.skip -= 1
                continue
            if fault.times:
                fault.times -= 1
            return fault
        return None

    def _rate_limit(self, method: str, params: Mapping[str, str]) -> _Fault | None:
        """A token bucket for each method, which by default holds one minute's allowance."""
        if self.slack.quirks.history_cap and method in _CAPPED:
            allowance = 1
        elif self.tiers and method in METHODS:
            allowance = METHODS[method].per_minute
        else:
            return None
        key = (method, params.get("channel", "") if method == "chat.postMessage" else "")
        now = asyncio.get_running_loop().time()
        capacity = max(1, allowance * self.slack.quirks.burst)
        left, then = self._buckets.get(key, (capacity, now))
        left = min(capacity, left + (now - then) * allowance / 60)
        wait = round((1 - left) * 60 / allowance, 6)
        if wait > 0:
            return _Fault(method, "429", retry_after=math.ceil(wait))
        self._buckets[key] = (left - 1, now)
        return None


class FakeTransport:
    """A `Transport` that stays in this process."""

    def __init__(self, network: Network, token: str) -> None:
        self._network = network
        self._token = token

    async def call(self, method: str, params: Mapping[str, str]) -> Reply:
        reply = await self._network.call(self._token, method, params)
        return replace(reply, body=json.loads(json.dumps(reply.body)))

    async def upload(self, url: str, data: bytes, moved: Moved) -> int:
        await self._network.move(len(data), moved)
        return await self._network.upload(url, data)

    async def download(self, url: str, limit: int, moved: Moved) -> Download:
        download = await self._network.download(self._token, url)
        data = download.data[: limit + 1]
        await self._network.move(len(data), moved)
        return replace(download, data=data)

    async def close(self) -> None:
        """There is no connection to close."""
