"""Runs a command in a pipe, or on a real pseudo-terminal."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
import time

from tests.support.loopback import COMMAND

CTRL_C = b"\x03"


def piped(*arguments, stdin=b"", **environ):
    """In a session of its own, so that it has no controlling terminal."""
    done = subprocess.run(
        [*COMMAND, *arguments],
        input=stdin,
        capture_output=True,
        env=os.environ | environ,
        start_new_session=True,
        check=False,
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def on_terminal(*arguments, stdin=None, when=b"[y/N]", keys=b"", size=(0, 100), **environ):
    """Types `keys` once `when` is on the screen. `size` is rows and columns; with no rows, nothing is paged."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, size)
    takes_terminal = "import fcntl, termios, runpy; fcntl.ioctl(1, termios.TIOCSCTTY); runpy.run_module('agy_slack')"
    with subprocess.Popen(
        [sys.executable, "-c", takes_terminal, *arguments],
        stdin=terminal if stdin is None else subprocess.PIPE,
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"} | environ,
        start_new_session=True,
    ) as process:
        os.close(terminal)
        if stdin is not None:
            process.stdin.write(stdin)
            process.stdin.close()
        shown, deadline, has_typed = b"", time.monotonic() + 60, False
        while time.monotonic() < deadline:
            if select.select([screen], [], [], 2)[0]:
                if not (chunk := read(screen)):
                    break
                shown += chunk
            elif keys == CTRL_C:  # Python misses one that comes just before it starts to read.
                has_typed = False
            if keys and when in shown and not has_typed:
                os.write(screen, keys)
                has_typed = True
        else:
            process.kill()
    os.close(screen)
    return process.returncode, shown.decode()


def read(screen):
    try:
        return os.read(screen, 65536)
    except OSError:  # How Linux says that the other side has closed.
        return b""


def sent(network):
    return [call.params["text"] for call in network.slack.writes]


def unstyled(shown):
    return re.sub(r"\x1b\[[0-9;]*m|\x1b]8;[^\x1b]*\x1b\\|\r", "", shown)
