"""Keeps each method inside its tier, and honours Slack's `Retry-After`."""

import asyncio
import math

from agy_slack import budget
from agy_slack.errors import Unavailable

_RESERVE = 0.2
# Slack counts a call when it arrives, a little after we do, so a full-speed refill would overtake it.
_REFILL_MARGIN = 0.97


class Throttled(Unavailable):
    def __init__(self, method: str, seconds: float) -> None:
        super().__init__(f"Slack's rate limit for {method} is used up.", f"Try again in {math.ceil(seconds)} s.")
        self.seconds = seconds


class Pacer:
    """A token bucket that holds one minute's allowance."""

    def __init__(self, method: str, per_minute: int) -> None:
        self._method = method
        self._capacity = self._tokens = float(per_minute)
        self._rate = per_minute / 60 * _REFILL_MARGIN
        self._counted = self._closed_until = budget.clock()

    async def take(self) -> None:
        allowed = budget.current()
        needed = 1 + (self._capacity * _RESERVE if allowed.frugal else 0)
        while True:
            now = budget.clock()
            self._tokens = min(self._capacity, self._tokens + (now - self._counted) * self._rate)
            self._counted = now
            wait = max(self._closed_until - now, (needed - self._tokens) / self._rate)
            if wait <= 1e-6:
                self._tokens -= 1
                return
            if now + wait > allowed.wait_until:
                raise Throttled(self._method, wait)
            await asyncio.sleep(wait)

    def back_off(self, retry_after: str | None) -> None:
        seconds = int(retry_after) if retry_after and retry_after.isdecimal() else 1
        self._closed_until = max(self._closed_until, budget.clock() + max(seconds, 1))
