"""Slack's Web API above the seam, the same for the real one and the fake. `Reader` cannot write."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from agy_slack import budget
from agy_slack.errors import OutcomeUnknown, SlackRefusal, Unavailable
from agy_slack.models import field_of
from agy_slack.slack import failures
from agy_slack.slack.methods import ALL_READS, NEED_A_TEAM, TIER_2, WRITES
from agy_slack.slack.pacing import Pacer
from agy_slack.wire import ConnectionLost, Download, Json, Moved, NotConnected, Reply, Transport

_RETRY_PAUSES = (0.2, 0.6)
_READ_SECONDS = 10.0
_WRITE_SECONDS = 15.0
_CHECK_NETWORK = "Check the network, HTTPS_PROXY and SLACK_MCP_API_URL, then try again."


class _Unsettled(Exception):
    """The request went out, and the answer says neither yes nor no."""


def _unreachable(failure: NotConnected) -> Unavailable:
    return Unavailable(f"Slack is unreachable ({failure}).", failure.fix or _CHECK_NETWORK)


def _encode(params: dict[str, object]) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in params.items()
        if value is not None
    }


async def _timed[T](request: Callable[[], Awaitable[T]], seconds: float) -> T:
    seconds = min(seconds, budget.remaining())
    if seconds <= 0:
        raise budget.out_of_time()
    with _unsettled_if_cut_short():
        async with asyncio.timeout(seconds):
            return await request()


async def _transferred[T](request: Callable[[Moved], Awaitable[T]]) -> T:
    with _unsettled_if_cut_short():
        async with budget.transfer() as moved:
            return await request(moved)


@contextmanager
def _unsettled_if_cut_short() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise _Unsettled("it timed out") from None
    except ConnectionLost:
        raise _Unsettled("the connection dropped") from None


async def _retried[T](attempt: Callable[[], Awaitable[T]]) -> T:
    pauses = iter(_RETRY_PAUSES)
    while True:
        try:
            return await attempt()
        except (NotConnected, _Unsettled) as failure:
            pause = next(pauses, None)
            if pause is not None and budget.remaining() > pause + 0.5:
                await asyncio.sleep(pause)
            elif isinstance(failure, NotConnected):
                raise _unreachable(failure) from None
            else:
                raise Unavailable(f"Slack gave no usable answer: {failure}.", "Try again shortly.") from None


class _Client:
    def __init__(self, transport: Transport, allowances: dict[str, int], login: str, paced: bool) -> None:
        self._transport = transport
        self._allowances = allowances
        self._is_paced = paced
        self._pacers: dict[str, Pacer] = {}
        self.login = login
        self.team_id = ""
        """Set for a token that spans an organisation, where some methods must be told the workspace."""

    async def _send(self, method: str, params: dict[str, str], seconds: float) -> Reply:
        """One request. Only a 429 repeats it, since Slack has then done nothing."""
        if method not in self._pacers:
            self._pacers[method] = Pacer(method, self._allowances[method] if self._is_paced else 10**9)
        pacer = self._pacers[method]
        if self.team_id and method in NEED_A_TEAM:
            params = {"team_id": self.team_id, **params}
        while True:
            await pacer.take()
            reply = await _timed(lambda: self._transport.call(method, params), seconds)
            error = field_of(reply.body, "error")
            if reply.status == 429 or error in failures.THROTTLED:
                pacer.back_off(reply.headers.get("retry-after"))
            elif reply.body is None or "ok" not in reply.body or reply.status >= 500:
                raise _Unsettled(f"HTTP {reply.status} without an API result")
            elif error in failures.UNSETTLED:
                raise _Unsettled(f"it reported {error}")
            elif not reply.body["ok"]:
                raise failures.explain(method, reply.body, self.login)
            else:
                return reply


@dataclass
class _Flight:
    task: asyncio.Task[Reply]
    owner: budget.Budget
    waiters: int = 0


class Reads(ABC):
    """A way to call Slack's reading methods."""

    login: str
    """The command that signs in again."""

    @abstractmethod
    async def call(self, method: str, /, **params: object) -> Json: ...

    async def pages(self, method: str, /, **params: object) -> AsyncIterator[Json]:
        """Every page. A short or empty page is not the end; only a missing cursor is.

        An expired cursor starts the list again, so callers drop repeats.
        """
        cursor, restarts = None, 0
        while True:
            try:
                page = await self.call(method, cursor=cursor, **params)
            except SlackRefusal as refusal:
                if refusal.code != "invalid_cursor" or restarts == 2:
                    raise
                cursor, restarts = None, restarts + 1
                continue
            yield page
            if not (cursor := next_cursor(page)):
                return


class Reader(_Client, Reads):
    def __init__(self, transport: Transport, login: str, *, paced: bool = True) -> None:
        super().__init__(transport, ALL_READS, login, paced)
        self._in_flight: dict[object, _Flight] = {}

    async def call(self, method: str, /, **params: object) -> Json:
        return (await self.reply(method, **params)).body or {}

    async def reply(self, method: str, /, **params: object) -> Reply:
        """Identical requests in flight share one answer, which nobody may change."""
        encoded = _encode(params)
        key = (method, *sorted(encoded.items()), budget.current().need)
        flight = self._in_flight.get(key)
        if flight is None or flight.task.done():
            task = asyncio.create_task(_retried(lambda: self._send(method, encoded, _READ_SECONDS)))
            flight = self._in_flight[key] = _Flight(task, budget.current())
        flight.waiters += 1
        try:
            return await budget.share(flight.task, flight.owner, lambda: self.reply(method, **params))
        finally:
            flight.waiters -= 1
            if not flight.waiters:
                flight.task.cancel()
                if self._in_flight.get(key) is flight:
                    del self._in_flight[key]

    def stop_sharing(self) -> None:
        """After a write, answers that are already on their way may be out of date."""
        self._in_flight.clear()

    async def download(self, url: str, limit: int) -> Download:
        async def attempt() -> Download:
            file = await _transferred(lambda moved: self._transport.download(url, limit, moved))
            if file.status == 429 or file.status >= 500:
                raise _Unsettled(f"HTTP {file.status} from its file host")
            return file

        return await _retried(attempt)


class Writer(_Client):
    """Held by the gate alone."""

    def __init__(self, transport: Transport, login: str, *, paced: bool = True) -> None:
        super().__init__(transport, defaultdict(lambda: TIER_2, WRITES), login, paced)

    async def call(self, method: str, /, **params: object) -> Json:
        try:
            return (await self._send(method, _encode(params), _WRITE_SECONDS)).body or {}
        except NotConnected as failure:
            raise _unreachable(failure) from None
        except _Unsettled as failure:
            raise OutcomeUnknown(f"Slack gave no clear answer to {method}: {failure}.") from None

    async def prepare(self, method: str, /, **params: object) -> Json:
        """A step that nobody else can see, so that no answer is a plain failure."""
        try:
            return await self.call(method, **params)
        except OutcomeUnknown as failure:
            raise Unavailable(failure.what, "Try again shortly.") from None

    async def upload(self, url: str, data: bytes) -> None:
        """Bytes stay invisible until the upload is completed, so a failure here has shared nothing."""
        try:
            status = await _transferred(lambda moved: self._transport.upload(url, data, moved))
        except (NotConnected, _Unsettled) as failure:
            raise Unavailable(f"The file did not reach Slack: {failure}.", "Try again shortly.") from None
        if status != 200:
            raise Unavailable(f"Slack's file host answered HTTP {status}.", "Try again shortly.")


def next_cursor(page: Json) -> str | None:
    return field_of(page, "response_metadata", "next_cursor") or None
