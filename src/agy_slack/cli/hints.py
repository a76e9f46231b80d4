"""Hints as commands that can be pasted."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field

from agy_slack.errors import Hint


@dataclass(frozen=True)
class Speller:
    selection: tuple[str, ...] = ()
    """The `--demo` or `--profile` in use. Without it, a pasted command would address another workspace."""
    tool: str = ""
    required: Mapping[str, object] = field(default_factory=dict)
    """The arguments that the command in hand cannot go on without."""

    def __call__(self, hint: Hint) -> str:
        if hint.tool:
            return self._command(hint.tool, hint.arguments)
        if "cursor" in hint.arguments:
            return self._command(self.tool, {**self.required, **hint.arguments})
        return shlex.join(_flags(hint.arguments))

    def _command(self, tool: str, arguments: Mapping[str, object]) -> str:
        command = tool.removeprefix("slack_").replace("_", "-")
        return shlex.join(["agy-slack", command, *_flags(arguments), *self.selection])


def flag_for(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _flags(arguments: Mapping[str, object]) -> list[str]:
    words = []
    for name, value in arguments.items():
        words += [flag_for(name)] if value is True else [flag_for(name), str(value)]
    return words
