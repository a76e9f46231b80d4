"""Questions for the person, on the controlling terminal. Standard input cannot answer: it may be the message."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import click

_KEYS, _SCREEN = map(Path, ("CONIN$", "CONOUT$") if os.name == "nt" else ("/dev/tty", "/dev/tty"))


def has_terminal() -> bool:
    try:
        _KEYS.open("rb").close()
    except OSError:
        return False
    return True


def agrees(draw: Callable[[TextIO], str], question: str) -> bool:
    """`draw` gives what to show first, for that screen."""
    with _KEYS.open(encoding="utf-8", errors="replace") as keys, _SCREEN.open("w", encoding="utf-8") as screen:
        click.echo(f"{draw(screen)}\n{question} [y/N] ", screen, nl=False, color=True)
        return keys.readline().strip().lower() in ("y", "yes")
