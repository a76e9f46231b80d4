"""A progress bar on standard error, for work that takes over a second."""

import asyncio
import sys
from collections.abc import Awaitable
from contextlib import ExitStack

lazy from rich import progress

from agy_slack.cli.output import console_for
from agy_slack.progress import Tally, watching
from agy_slack.records.pages import Page


class Progress:
    def __init__(self) -> None:
        self._fetched = 0
        self._tally = Tally()

    def count(self, page: Page) -> None:
        self._fetched += page.item_count

    def __format__(self, _spec: str) -> str:
        """rich formats this afresh for each frame."""
        return f"{self._fetched:,} so far" if self._fetched else str(self._tally)

    async def during[T](self, work: Awaitable[T]) -> T:
        with ExitStack() as showing:
            self._tally = showing.enter_context(watching())
            if sys.stderr.isatty():
                start = asyncio.get_running_loop().call_later(1, self._start, showing)
                showing.callback(start.cancel)
            return await work

    def _start(self, showing: ExitStack) -> None:
        columns = ("Waiting for Slack", progress.BarColumn(20), progress.TimeElapsedColumn(), "{task.fields[fetched]}")
        bar = progress.Progress(*columns, console=console_for(sys.stderr), transient=True, redirect_stdout=False)
        # Slack does not say how much there is, so the bar pulses.
        showing.enter_context(bar).add_task("", total=None, fetched=self)
