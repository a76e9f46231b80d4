"""An event loop that skips ahead whenever it would wait, so that deadlines and rate limits cost no real time."""

import asyncio
import selectors


class _Selector(selectors.DefaultSelector):
    elapsed = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every task is waiting, and no timer will wake one"
        self.elapsed += timeout
        return super().select(0)


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._skipper = _Selector()
        super().__init__(self._skipper)
        self._clock_resolution = 1e-7  # After some months, a float can no longer count nanoseconds.

    def time(self):
        return self._skipper.elapsed

    def run_in_executor(self, executor, function, *arguments):
        # The clock would race past a real thread.
        future = self.create_future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future
