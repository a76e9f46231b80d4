"""How long the work in hand may take. It follows a call into the tasks that the call starts."""

import asyncio
import contextvars
import math
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from agy_slack.errors import Unavailable

T = TypeVar("T")
U = TypeVar("U")

# Slack calls stop here, which leaves time to put a partial answer together inside the promised 25 s.
CALL_SECONDS = 22.0


@dataclass(frozen=True)
class Budget:
    deadline: float = math.inf
    wait_until: float = math.inf
    """A call that cannot start by then is given up, rather than queued."""
    frugal: bool = False
    """Leave a fifth of each method's allowance for what comes next."""


_UNLIMITED = Budget()
_budget = contextvars.ContextVar("budget", default=_UNLIMITED)


def clock() -> float:
    return asyncio.get_running_loop().time()


def current() -> Budget:
    return _budget.get()


def remaining() -> float:
    return current().deadline - clock()


@contextmanager
def within(seconds: float = math.inf, *, patience: float = math.inf, frugal: bool | None = None) -> Iterator[None]:
    """Narrow the budget: finish in `seconds`, and wait at most `patience` for a rate limit."""
    outer, now = current(), clock()
    deadline = min(outer.deadline, now + seconds)
    inner = replace(outer, deadline=deadline, wait_until=min(outer.wait_until, now + patience, deadline - 1))
    token = _budget.set(inner if frugal is None else replace(inner, frugal=frugal))
    try:
        yield
    finally:
        _budget.reset(token)


def background(work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
    """Start work that outlives the call in hand, and so is free of its budget."""
    return asyncio.create_task(work, context=contextvars.Context())


async def together(*work: Awaitable[T]) -> list[T]:
    """Like `gather`, but a failure also stops the rest."""
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


async def both(first: Awaitable[T], second: Awaitable[U]) -> tuple[T, U]:
    results: list[Any] = await together(first, second)
    return results[0], results[1]


async def stop(*tasks: "asyncio.Future[Any]") -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def join(task: "asyncio.Future[T]") -> T:
    """Wait, within this budget, for work that others share."""
    await asyncio.wait([task], timeout=None if math.isinf(remaining()) else max(remaining(), 0) + 0.1)
    if not task.done():
        raise Unavailable("Slack did not answer in time.", "Try again shortly.")
    return task.result()


async def share(task: "asyncio.Future[T]", owner: Budget, again: Callable[[], Awaitable[T]]) -> T:
    """Join work that runs on `owner`'s budget. A caller with more time than that does not inherit its failure."""
    try:
        return await join(task)
    except Unavailable:
        mine = current()
        if task.done() and (mine.wait_until > owner.wait_until + 1 or owner.frugal > mine.frugal):
            return await again()
        raise


class Recent:
    """Remembers the answers to slow questions for a while. Callers who ask at once share one fetch."""

    def __init__(self, seconds: float, size: int = 1000) -> None:
        self._seconds, self._size = seconds, size
        self._answers: dict[object, tuple[float, asyncio.Future[Any], Budget]] = {}

    async def get(self, key: object, fetch: Callable[[], Awaitable[T]], max_age: float = math.inf) -> T:
        asked, answer, owner = self._answers.get(key, (-math.inf, None, _UNLIMITED))
        failed = answer is not None and answer.done() and (answer.cancelled() or answer.exception())
        if answer is None or failed or clock() - asked >= min(self._seconds, max_age):
            answer, owner = asyncio.ensure_future(fetch()), current()
            answer.add_done_callback(lambda done: done.cancelled() or done.exception())
            self.forget(key)
            self._answers[key] = (clock(), answer, owner)
            if len(self._answers) > self._size:
                self.forget(next(iter(self._answers)))
        result: T = await share(answer, owner, lambda: self.get(key, fetch, max_age))
        return result

    def forget(self, key: object) -> None:
        self._answers.pop(key, None)

    def clear(self) -> None:
        self._answers.clear()
