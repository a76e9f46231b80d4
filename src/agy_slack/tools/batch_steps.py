"""The `steps` parameter: a list of flat objects, each a tool's name and that tool's arguments."""

import json
import re

from agy_slack.errors import BadInput
from agy_slack.tools.catalog import Entry, entries
from agy_slack.tools.params import CONFIRM, Param, Value

MOST_STEPS = 50
_NEXT_VALUE = re.compile(r"[^\s,]")
_EXAMPLE = 'Each is one JSON object, such as {"tool": "react", "message": "bodakir", "emoji": "eyes"}.'


def step_tools() -> dict[str, Entry]:
    """By the name that a step gives."""
    others = (entry for entry in entries().values() if entry.name not in ("slack_batch", "slack_undo"))
    return {entry.name.removeprefix("slack_"): entry for entry in others if entry.can_write}


class Steps(Param):
    json_type = "array"
    takes_stdin = True
    is_file_in_terminal = True

    def schema(self) -> dict[str, object]:
        """Gemini's models drop what a schema does not name, so it names every tool's parameters."""
        properties: dict[str, object] = {"tool": {"type": "string", "enum": list(step_tools())}}
        for entry in step_tools().values():
            params = entry.load().params
            properties |= {name: {"type": param.json_type} for name, param in params.items() if param is not CONFIRM}
        return super().schema() | {"items": {"type": "object", "properties": properties, "required": ["tool"]}}

    def read(self, name: str, given: object) -> Value:
        steps = _parsed(self._string(name, given)) if isinstance(given, str) else given
        if not isinstance(steps, list) or not steps:
            raise BadInput(f"{name} must be a list of one or more steps.", _EXAMPLE)
        if len(steps) > MOST_STEPS:
            raise BadInput(f"{name} has {len(steps):,} steps; the limit is {MOST_STEPS}.", "Make several batches.")
        for number, step in enumerate(steps, 1):
            if not isinstance(step, dict):
                raise BadInput(f"Step {number} is not an object.", _EXAMPLE)
        return tuple(map(_in_one_spelling, steps))


def _in_one_spelling(step: dict[str, object]) -> dict[str, object]:
    """So that a batch which is made again is known for the same one."""
    name = str(step.get("tool") or "").strip().lower().replace("-", "_").removeprefix("slack_")
    said = {key: value for key, value in step.items() if value is not None and value is not False}
    return dict(sorted((said | {"tool": name}).items()))


def _parsed(text: str) -> object:
    """A JSON array, or JSON Lines. A line that starts with # or // is a comment."""
    lines = [
        "" if line.lstrip().startswith(("#", "//")) else line for line in re.split(r"\r\n?|\n", text.lstrip("\ufeff"))
    ]
    rest, steps, decoder = "\n".join(lines), [], json.JSONDecoder(object_pairs_hook=_without_repeats)
    position = 0
    try:
        while start := _NEXT_VALUE.search(rest, position):
            value, position = decoder.raw_decode(rest, start.start())
            steps += value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        raise BadInput(f"Line {error.lineno} is not valid JSON: {error.msg}.", _EXAMPLE) from None
    except ValueError, RecursionError:
        raise BadInput("The steps are not valid JSON.", _EXAMPLE) from None
    return steps


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """JSON would keep the last of two channels without a word."""
    if len(dict(pairs)) < len(pairs):
        raise BadInput("A step gives the same argument twice.", "Keep one of them.")
    return dict(pairs)
