"""What has been shown, approved, declined and done, for each tool call."""

import secrets
from collections.abc import Callable, Mapping
from typing import NamedTuple

from agy_slack.records.log import LoggedStep
from agy_slack.writes.plan import Cautions, Outcome, Plan
from agy_slack.writes.steps.step import Step

APPROVAL_SECONDS = 600
_RECEIPT_SECONDS = 3600
_REMEMBERED = 500


class Offer(NamedTuple):
    """A plan that was shown to someone. Each of its steps can be approved once."""

    call: str
    plan: Plan
    cautions: Cautions
    shown_at: float
    entry: str
    """In the log."""
    keys: Mapping[Step, str]
    logged: list[LoggedStep]
    """What the entry held when this was offered. Another process may add to it."""
    settled: tuple[Outcome, ...] = ()
    """The steps that an earlier use of this approval did, or may have done. The plan no longer has them."""


class _Expiring[T]:
    def __init__(self, clock: Callable[[], float], seconds: float) -> None:
        self._clock = clock
        self._seconds = seconds
        self._entries: dict[str, tuple[float, T]] = {}

    def put(self, key: str, value: T, *, since: float | None = None) -> None:
        self.drop(key)
        self._entries[key] = (self._clock() if since is None else since, value)
        if len(self._entries) > _REMEMBERED:
            self.drop(next(iter(self._entries)))

    def get(self, key: str) -> T | None:
        made, value = self._entries.get(key, (0, None))
        return value if abs(self._clock() - made) < self._seconds else None

    def drop(self, key: str) -> None:
        self._entries.pop(key, None)

    def drop_if(self, is_unwanted: Callable[[T], bool]) -> None:
        self._entries = {key: entry for key, entry in self._entries.items() if not is_unwanted(entry[1])}


class Approvals:
    def __init__(self, clock: Callable[[], float]) -> None:
        """Takes the wall clock, since a monotonic one stands still while a laptop sleeps."""
        self.previews = _Expiring[Offer](clock, APPROVAL_SECONDS)
        """By call. `confirm=true` approves these."""
        self.questions = _Expiring[Offer](clock, APPROVAL_SECONDS)
        """By a secret ID. Only the person's answer approves these."""
        self.declined = _Expiring[bool](clock, APPROVAL_SECONDS)
        self.receipts = _Expiring[tuple[Outcome, ...]](clock, _RECEIPT_SECONDS)

    def ask(self, offer: Offer) -> str:
        question = secrets.token_urlsafe(16)
        self.previews.drop(offer.call)
        self.questions.put(question, offer)
        return question

    def withdraw(self, call: str) -> None:
        self.previews.drop(call)
        self.questions.drop_if(lambda offer: offer.call == call)
