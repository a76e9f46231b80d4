"""Keeps each method inside its tier, and honours Slack's `Retry-After`."""

import asyncio
import math

from agy_slack import budget
from agy_slack.errors import Throttled

_RESERVE = 0.2
# Slack counts a call when it arrives, a little after we do, so a full-speed refill would overtake it.
_REFILL_MARGIN = 0.97


class Pacer:
    """A token bucket that holds one minute's allowance."""

    def __init__(self, method: str, per_minute: int) -> None:
        self._method = method
        self._capacity = self._tokens = float(per_minute)
        self._rate = per_minute / 60 * _REFILL_MARGIN
        self._counted = self._closed_until = budget.clock()
        self._has_been_refused = False

    async def take(self) -> None:
        allowed = budget.current()
        needed = 1 + (self._capacity * _RESERVE if allowed.need == budget.Need.OPTIONAL else 0)
        while True:
            now = budget.clock()
            self._tokens = min(self._capacity, self._tokens + (now - self._counted) * self._rate)
            self._counted = now
            wait = max(self._closed_until - now, (needed - self._tokens) / self._rate)
            # Slack's bursts are often far larger than its tiers, and only trying shows that.
            is_worth_trying = allowed.need == budget.Need.ESSENTIAL and not self._has_been_refused
            if wait <= 1e-6 or is_worth_trying:
                self._tokens = max(0, self._tokens - 1)
                return
            if wait > allowed.patience:
                raise Throttled(self._reason(now), math.ceil(wait))
            await asyncio.sleep(wait)

    def _reason(self, now: float) -> str:
        if now - self._closed_until < 60 and self._has_been_refused:
            return f"Slack's rate limit for {self._method} is used up."
        return f"agy-slack is holding back {self._method} calls, to stay inside the rate limit."

    def back_off(self, retry_after: str | None) -> None:
        seconds = int(retry_after) if retry_after and retry_after.isdecimal() else 1
        self._closed_until = max(self._closed_until, budget.clock() + max(seconds, 1))
        self._has_been_refused = True
        # One call may go when Slack said, and the others follow at the tier's pace.
        self._tokens, self._counted = min(self._tokens, 1), budget.clock()
