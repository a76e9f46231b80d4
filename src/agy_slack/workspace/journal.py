"""What the gate must remember across processes: writes in doubt, and the lock."""

import time
from collections.abc import Collection
from typing import Self

from agy_slack.config.model import Settings
from agy_slack.config.paths import state_path
from agy_slack.errors import BadConfig
from agy_slack.store.state import State


class Journal:
    def __init__(self, state: State) -> None:
        self._state = state

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Without signing in."""
        return cls(State(state_path(settings.profile, demo=settings.demo), time.time))

    def is_durable(self) -> bool:
        return self._state.database.is_writable()

    def begin_attempt(self, fingerprint: str) -> str:
        return self._state.begin_attempt(fingerprint)

    def settle(self, attempts: Collection[str]) -> None:
        self._state.settle(attempts)

    def attempts_in_doubt(self, fingerprint: str) -> frozenset[str]:
        return self._state.attempts_in_doubt(fingerprint)

    def note_blocked(self, digest: str) -> None:
        self._state.note_blocked(digest)

    def locked_since(self) -> float | None:
        return self._state.locked_since()

    def unlock(self) -> None:
        if not self._state.unlock():
            raise BadConfig(f"Cannot write {self._state.database.path}.", "Make it writable and try again.")
