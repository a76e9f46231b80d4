"""What has been shown, approved, declined and done, for each tool call."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from agy_slack.writes.action import Action

T = TypeVar("T")

APPROVAL_SECONDS = 600
_RECEIPT_SECONDS = 3600
_REMEMBERED = 500


@dataclass(frozen=True)
class Offer:
    """An action that was shown to someone, and can be approved once."""

    call: str
    action: Action
    preview: str
    warned: bool
    """Whether the preview said that an earlier attempt may have gone through."""


class _Expiring(Generic[T]):
    def __init__(self, clock: Callable[[], float], seconds: float) -> None:
        self._clock, self._seconds = clock, seconds
        self._entries: dict[str, tuple[float, T]] = {}

    def put(self, key: str, value: T) -> None:
        self.drop(key)
        self._entries[key] = (self._clock(), value)
        if len(self._entries) > _REMEMBERED:
            self.drop(next(iter(self._entries)))

    def get(self, key: str, within: float | None = None) -> T | None:
        made, value = self._entries.get(key, (0, None))
        return value if abs(self._clock() - made) < min(self._seconds, within or self._seconds) else None

    def drop(self, key: str) -> None:
        self._entries.pop(key, None)

    def drop_if(self, unwanted: Callable[[T], bool]) -> None:
        self._entries = {key: entry for key, entry in self._entries.items() if not unwanted(entry[1])}


class Approvals:
    def __init__(self, clock: Callable[[], float]) -> None:
        """Takes the wall clock, since a monotonic one stands still while a laptop sleeps."""
        self.previews = _Expiring[Offer](clock, APPROVAL_SECONDS)
        """By call. `confirm=true` approves these."""
        self.questions = _Expiring[Offer](clock, APPROVAL_SECONDS)
        """By a secret ID. Only the person's answer approves these."""
        self.declined = _Expiring[bool](clock, APPROVAL_SECONDS)
        self.receipts = _Expiring[str](clock, _RECEIPT_SECONDS)

    def ask(self, offer: Offer) -> str:
        self.previews.drop(offer.call)
        self.questions.put(question := secrets.token_urlsafe(16), offer)
        return question

    def withdraw(self, call: str) -> None:
        self.previews.drop(call)
        self.questions.drop_if(lambda offer: offer.call == call)
