"""A write, fully resolved. Tools build one; only the gate performs it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from agy_slack.models import Place
from agy_slack.slack.api import Writer


@dataclass(frozen=True)
class Action:
    headline: str
    """What will happen, where, and who will see it."""
    details: tuple[str, ...]
    perform: Callable[[Writer], Awaitable[str]]
    """Sends the previewed payload and returns the receipt."""
    identity: tuple[object, ...]
    """Equal for two attempts at the same write, however their arguments were spelled."""
    places: tuple[Place, ...] = ()
    """Where it writes. The gate holds each against the rules, and against Slack after an approval."""
    recheck: Callable[[], Awaitable[object]] | None = None
    """Raises if anything else that the preview showed has changed."""
    evidence: int | str = ""
    """For an unknown outcome: how to check, or where a post would be (a thread's root, or 0 for the top level)."""


@dataclass(frozen=True)
class Question:
    """The gate wants the person's own answer."""

    id: str
    preview: str
