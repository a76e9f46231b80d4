"""Where a result goes, and in which form: JSON, a screen for a person, or plain text for a pipe."""

import os
import sys
from typing import TextIO

import click
lazy from rich.console import Console
lazy from rich.text import Text

from agy_slack.cli import exits
from agy_slack.cli.hints import Speller
from agy_slack.errors import Problem
from agy_slack.present.markdown import FOR_A_MODEL, ROOM_FOR_A_MODEL, Markdown
from agy_slack.present.wording.outlines import failure_in
from agy_slack.records.pages import Limits, Page, Record
from agy_slack.records.texts import FileContent
from agy_slack.writes.plan import Preview
lazy from agy_slack.present.as_json.output import as_json
lazy from agy_slack.present.screen.view import Screen

_SECONDS = 22
# Long enough to wait for a minute's allowance.
_SECONDS_FOR_ALL = 90
_ROOM_FOR_A_SCREEN, _ROOM_FOR_ALL = 150_000, 400_000


def plain_limits() -> Limits:
    """A model may be reading a pipe, so it gets what a model would."""
    return FOR_A_MODEL.limits(_SECONDS, ROOM_FOR_A_MODEL)


def console_for(stream: TextIO) -> Console:
    is_plain = not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return Console(file=stream, width=_size(stream).columns or None, color_system=None if is_plain else "standard")


def _size(stream: TextIO) -> os.terminal_size:
    """Zeros where it is unknown."""
    return os.get_terminal_size(stream.fileno()) if stream.isatty() else os.terminal_size((0, 0))


class Output:
    def __init__(
        self, spell: Speller, *, as_json: bool = False, everything: bool = False, is_stream: bool = False
    ) -> None:
        self._is_stream = is_stream
        self._spell = spell
        self._as_json = as_json
        self._everything = everything
        is_for_a_model = not (as_json or everything or sys.stdout.isatty())
        self._markdown = (FOR_A_MODEL if is_for_a_model else Markdown())._replace(spell=spell)

    @property
    def limits(self) -> Limits:
        if self._everything:
            return self._markdown.limits(_SECONDS_FOR_ALL, _ROOM_FOR_ALL)._replace(wants_all=True)
        is_screen = sys.stdout.isatty() and not self._as_json
        return self._markdown.limits(_SECONDS, _ROOM_FOR_A_SCREEN if is_screen else ROOM_FOR_A_MODEL)

    def report(self, result: Record | Problem) -> int:
        """Prints it, and returns the exit code."""
        failure = failure_in(result)
        if self._as_json:
            _write(as_json(result, self._spell), sys.stdout)
        elif failure:
            _write(f"Error: {self.drawn(result, sys.stderr)}", sys.stderr)
        else:
            self._show(result)
        if failure:
            return exits.code_for(failure)
        return exits.NOT_WRITTEN if isinstance(result, Preview) else 0

    def note(self, words: str) -> None:
        _write(words, sys.stderr)

    def drawn(self, result: Record | Problem, stream: TextIO) -> str:
        if not stream.isatty():
            return self._markdown(result)
        console = console_for(stream)
        with console.capture() as captured:
            console.print(Text("\n").join(Screen(console, self._spell).rows(result)), soft_wrap=True, end="")
        return captured.get()

    def _show(self, result: Record | Problem) -> None:
        text = self.drawn(result, sys.stdout)
        rows = _size(sys.stdout).lines
        may_page = sys.stdin.isatty() and not self._is_stream and not isinstance(result, Preview)
        if rows and text.count("\n") >= rows and may_page:
            os.environ.setdefault("LESS", "FRX")  # As git does: keep colour, and leave the text on the screen.
            click.echo_via_pager(text, color=True)
        else:
            _write(text, sys.stdout)
        if isinstance(result, FileContent) and result.image:
            self.note("A terminal cannot show the image; open its link, or use --save.")
        if isinstance(result, Page) and not result.is_complete and not sys.stdout.isatty():
            remedy = "--all gives the rest." if result.cursor and not self._everything else "Its last lines say why."
            self.note(f"Partial: this is not everything. {remedy}")


def _write(text: str, stream: TextIO) -> None:
    try:
        click.echo(text, stream, color=True)
    except BrokenPipeError:
        os._exit(exits.BROKEN_PIPE)  # click would turn it into exit code 1.
