"""What a workspace is opened with."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from agy_slack.records.log import Keepsakes
from agy_slack.wire import Transport


class LikelyRead(NamedTuple):
    """A channel that a command is about to read back from its newest message."""

    channel: str
    """As it was typed."""
    has_start: bool


class Backend(NamedTuple):
    """Which Slack to talk to, and where to keep things. With no path, they are kept in memory."""

    transport: Transport
    token_source: str
    cache_dir: Path | None
    state_path: Path | None
    clock: Callable[[], float]
    paced: bool = True
    keepsakes: Keepsakes | None = None
    """They outlive a change of settings, and so come from outside."""
    login_flags: tuple[str, ...] = ()
    """What `login` needs to ask the same app for more scopes."""
    likely_read: LikelyRead | None = None
    """Only for a process that makes one call, since what is fetched for it is not kept fresh."""
