"""A tool's result, for a person: hints as commands and flags, and colour where there is a terminal."""

import os
import re
from textwrap import TextWrapper
from typing import TextIO

import click

from agy_slack.markup.fence import is_marker
from agy_slack.tools.catalog import TOOLS

_TOOL_NAME = re.compile(rf"(?<!\S)({'|'.join(TOOLS)})\b")
_ARGUMENT = re.compile(r"(?<!\S)(cursor|message|action|scheduled|ping_all)=(?:true\b|(?=\S))")
_HEADER = re.compile(
    r"(.*?)((?:[A-Z][a-z]{2} \d+ (?:\d{4} )?)?\d\d:\d\d) (.+?) (\d+\.\d{6}(?: http\S+)?)( \[.*?\])?:( .*|)"
)


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def as_commands(line: str) -> str:
    line = _TOOL_NAME.sub(lambda match: f"agy-slack {TOOLS[match[1]].command}", line)
    return _ARGUMENT.sub(lambda m: f"--{m[1].replace('_', '-')}{'' if m[0].endswith('true') else ' '}", line)


def for_people(text: str, *, width: int | None, colour: bool, commands: bool = True) -> str:
    """A pipe has no `width`. It keeps the fence and whole lines, since a program or a model may be reading."""
    lines, inside = [], False
    for number, line in enumerate(text.split("\n")):
        if is_marker(line):
            inside = not inside
            lines += [] if width else [line]
        elif inside or line.startswith(" "):
            first, *rest = _wrapped(line, width) if width else [line]
            lines += [_styled(first) if colour else first, *rest]
        else:
            ours = as_commands(line) if commands else line
            lines.append(click.style(ours, bold=True) if colour and number == 0 else ours)
    return "\n".join(lines)


def _wrapped(line: str, width: int) -> list[str]:
    """With a hanging indent, so that on screen too only our own words start a line."""
    header = _HEADER.fullmatch(line)
    head = line[: header.start(6)] if header else ""
    wrapper = TextWrapper(width, head, "  ", break_long_words=False, break_on_hyphens=False)
    return wrapper.wrap(line[len(head) :]) or [line]


def _styled(line: str) -> str:
    if line.startswith(" "):
        return line
    if line.startswith("- "):
        return re.sub(r"(?<=^- )\S+", lambda name: click.style(name[0], fg="cyan"), line)
    if not (header := _HEADER.fullmatch(line)):
        return click.style(re.sub("^#+ ", "", line), fg="yellow" if line.startswith("## ") else None, bold=True)
    prefix, time, author, reference, facts, body = header.groups("")
    return "".join(
        [
            click.style(prefix, fg="green"),
            f"{time} ",
            click.style(author, fg="cyan", bold=True),
            click.style(f" {reference}", dim=True),
            click.style(facts, fg="magenta"),
            f":{body}",
        ]
    )
