"""How long the work in hand may take. It follows a call into the tasks that the call starts."""

import asyncio
import contextvars
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from agy_slack.errors import Unavailable

_GRACE_SECONDS = 2.5  # After the last Slack call, to put a partial answer together.
_STALL_SECONDS = 15.0


class Need(IntEnum):
    """How much of a method's allowance some work may use."""

    OPTIONAL = 0
    """It leaves a fifth for what comes next."""
    USUAL = 1
    ESSENTIAL = 2
    """It is tried even past our estimate of the allowance, until Slack first answers 429."""


class _CallTimer:
    """One call's own clock, which stands still while a transfer is moving."""

    def __init__(self) -> None:
        self.stood_still = 0.0
        self.hard_stop: asyncio.Timeout | None = None

    def now(self) -> float:
        return clock() - self.stood_still

    def give_back(self, seconds: float) -> None:
        self.stood_still += seconds
        if self.hard_stop and not self.hard_stop.expired() and (when := self.hard_stop.when()):
            self.hard_stop.reschedule(when + seconds)


@dataclass(frozen=True)
class Budget:
    timer: _CallTimer
    deadline: float = math.inf
    wait_until: float = math.inf
    """A call that cannot start by then is given up, rather than queued."""
    need: Need = Need.USUAL

    @property
    def patience(self) -> float:
        return self.wait_until - self.timer.now()


_UNLIMITED = Budget(_CallTimer())
_budget = contextvars.ContextVar("budget", default=_UNLIMITED)


def clock() -> float:
    return asyncio.get_running_loop().time()


def current() -> Budget:
    return _budget.get()


def remaining() -> float:
    return current().deadline - current().timer.now()


def out_of_time() -> Unavailable:
    return Unavailable("Slack did not answer in time.", "Try again shortly.")


@contextmanager
def _using(budget: Budget) -> Iterator[None]:
    token = _budget.set(budget)
    try:
        yield
    finally:
        _budget.reset(token)


@asynccontextmanager
async def call(seconds: float) -> AsyncIterator[None]:
    """One whole call. Its Slack calls stop after `seconds`, and whatever still runs a little later times out."""
    timer = _CallTimer()
    try:
        async with asyncio.timeout(seconds + _GRACE_SECONDS) as timer.hard_stop:
            with _using(Budget(timer)), within(seconds):
                yield
    finally:
        timer.hard_stop = None


def within(
    seconds: float = math.inf, *, patience: float = math.inf, need: Need | None = None
) -> AbstractContextManager[None]:
    """Narrow the budget: finish in `seconds`, and wait at most `patience` for a rate limit."""
    outer = current()
    now = outer.timer.now()
    deadline = min(outer.deadline, now + seconds)
    wait_until = min(outer.wait_until, now + patience, deadline - 1)
    return _using(Budget(outer.timer, deadline, wait_until, outer.need if need is None else need))


def briefly() -> AbstractContextManager[None]:
    """For what makes an answer better but is not worth a long wait, such as a name."""
    return within(6, patience=2)


def if_spare() -> AbstractContextManager[None]:
    """For what is worth a call only while there is allowance to spare."""
    return within(6, patience=0, need=Need.OPTIONAL)


def leaving_time_for_names(need: Need | None = None) -> AbstractContextManager[None]:
    """For fetching messages, whose authors are looked up afterwards."""
    return within(remaining() - 2, need=need)


@asynccontextmanager
async def transfer() -> AsyncIterator[Callable[[], None]]:
    """Gives a function to call whenever bytes move. Only a stall counts against the budget, and times out."""
    timer, last_moved = current().timer, clock()
    longest_stall = min(_STALL_SECONDS, remaining())

    def moved() -> None:
        nonlocal last_moved
        timer.give_back(clock() - last_moved)
        last_moved = clock()
        if not stall.expired():
            stall.reschedule(last_moved + longest_stall)

    async with asyncio.timeout(longest_stall) as stall:
        yield moved
        moved()


def extend(seconds: float) -> None:
    current().timer.give_back(seconds)


async def idle(seconds: float) -> None:
    """Waits without using up the call's time."""
    extend(seconds)
    await asyncio.sleep(seconds)


def background[T](work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """Start work that outlives the call in hand, and so is free of its budget."""
    return asyncio.create_task(work, context=contextvars.Context())


async def together[T](*work: Awaitable[T]) -> list[T]:
    """Like `gather`, but a failure also stops the rest."""
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


async def both[T, U](first: Awaitable[T], second: Awaitable[U]) -> tuple[T, U]:
    results: list[Any] = await together(first, second)
    return results[0], results[1]


async def stop(*tasks: asyncio.Future[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def join[T](task: asyncio.Future[T]) -> T:
    """Wait, within this budget, for work that others share."""
    await asyncio.wait([task], timeout=None if math.isinf(remaining()) else max(remaining(), 0) + 0.1)
    if not task.done():
        raise out_of_time()
    return task.result()


async def share[T](task: asyncio.Future[T], owner: Budget, again: Callable[[], Awaitable[T]]) -> T:
    """Join work that runs on `owner`'s budget. A caller with more time than that does not inherit its failure."""
    try:
        return await join(task)
    except Unavailable:
        mine = current()
        is_more_patient = mine.patience > owner.patience + 1
        if task.done() and (is_more_patient or mine.need > owner.need):
            return await again()
        raise


class Recent:
    """Remembers the answers to slow questions for a while. Callers who ask at once share one fetch."""

    def __init__(self, seconds: float, size: int = 1000) -> None:
        self._seconds, self._size = seconds, size
        self._answers: dict[object, tuple[float, asyncio.Future[Any], Budget]] = {}

    async def get[T](self, key: object, fetch: Callable[[], Awaitable[T]], max_age: float = math.inf) -> T:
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
