"""Runs a converter in a process of its own. Converters are native code, reading what other people made."""

import json
import math
import os
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

from agy_slack.documents.content import Text, Unreadable

SECONDS = 15.0
MEMORY = 1_200_000_000
_WATCH_SECONDS = 0.02
_TURNS = threading.Semaphore(2)


def convert(module: str, data: bytes, seconds: float) -> Text:
    """Calls the `convert` function of that module. It blocks, so run it in a thread."""
    seconds = min(max(seconds, 1), SECONDS)
    with _TURNS, _start(module, seconds) as process:
        watch = _MemoryWatch(process)
        watch.start()
        try:
            output, _ = process.communicate(data, seconds)
        except subprocess.TimeoutExpired:
            raise Unreadable(f"Converting it took over {seconds:.0f} s, and was stopped.") from None
        finally:
            watch.is_over.set()
            process.kill()
    if watch.was_exceeded:
        raise Unreadable(f"Converting it took over {MEMORY // 1_000_000:,} MB of memory, and was stopped.")
    if process.returncode:
        raise Unreadable("The converter crashed on it, so it may be damaged.")
    answer = json.loads(output)
    if "unreadable" in answer:
        raise Unreadable(answer["unreadable"])
    return Text(answer["kind"], answer["text"], answer["layout"], tuple(answer["lacks"]), tuple(answer["remarks"]))


def _start(module: str, seconds: float) -> subprocess.Popen[bytes]:
    # Our own variables hold the token. Windows cannot start Python without SYSTEMROOT.
    environment = {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    command = [sys.executable, "-B", "-P", "-m", "agy_slack.documents.worker", module, str(math.ceil(seconds) + 5)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)


class _MemoryWatch(threading.Thread):
    """From outside, since macOS and Windows enforce no `setrlimit` on memory."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        super().__init__(daemon=True)
        self._process = process
        self.is_over = threading.Event()
        self.was_exceeded = False

    def run(self) -> None:
        with suppress(psutil.Error):
            started = psutil.Process(self._process.pid)
            while not self.is_over.wait(_WATCH_SECONDS):
                # On Windows, a virtual environment's Python only launches the real one.
                family = [started, *started.children()] if sys.platform == "win32" else [started]
                if sum(each.memory_info().rss for each in family) > MEMORY:
                    self.was_exceeded = True
                    self._process.kill()
