"""The `arguments` of `slack_api`: checked against the method, with names turned into IDs."""

import json
import re
from typing import Any

from agy_slack import budget
from agy_slack.errors import BadInput
from agy_slack.models import ApiMethod, Place
from agy_slack.parse.names import CHANNEL_ID, USER_ID, closest
from agy_slack.text import clean, quoted, split_list
from agy_slack.tools.params import Prose, Value
from agy_slack.wire import Json
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.steps.step import is_stand_in

_TAKES_CHANNELS = re.compile(r"(?:\w+_)?channel(?:s|_ids?)?")
_TAKES_PEOPLE = re.compile(r"user(?:s|_ids?)?")
_DEEPEST = 30
_EXAMPLE = 'Give one JSON object, such as {"channel": "#eng"}.'


class JsonObject(Prose):
    """Its schema says string, but a model may send the object itself."""

    def read(self, name: str, given: object) -> Value:
        return super().read(name, json.dumps(given, ensure_ascii=False) if isinstance(given, dict) else given)


def checked_arguments(method: ApiMethod, text: str) -> Json:
    try:
        given = json.loads(text or "{}")
    except ValueError, RecursionError:
        raise BadInput("arguments is not valid JSON.", _EXAMPLE) from None
    if not isinstance(given, dict):
        raise BadInput("arguments is not a JSON object.", _EXAMPLE)

    known = {argument.name: argument for argument in method.arguments}
    if unknown := given.keys() - known.keys():
        name = min(unknown)
        meant = "".join(f"Use {each}. " for each in closest(name[:80], known, 1))
        raise BadInput(
            f"{method.name} has no argument {quoted(name)}.", f"{meant}It takes: {', '.join(known) or 'none'}."
        )
    if missing := [name for name, argument in known.items() if argument.is_required and given.get(name) is None]:
        raise BadInput(f"{method.name} needs {' and '.join(missing)}.", f"It takes: {', '.join(known)}.")

    for name, value in given.items():
        if isinstance(value, list) and known[name].is_comma_separated:
            given[name] = ",".join(map(str, value))
    return {name: _cleaned(value, 0) for name, value in given.items() if value is not None}


def _cleaned(value: Any, depth: int) -> Any:
    """A preview leaves out invisible characters, so what is sent must too."""
    if depth > _DEEPEST:
        raise BadInput(f"arguments is nested over {_DEEPEST} levels deep.", "Flatten it.")
    if isinstance(value, dict):
        return {clean(key): _cleaned(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item, depth + 1) for item in value]
    return clean(value) if isinstance(value, str) else value


class Resolver:
    """Only an argument that takes conversations or people is resolved, so a title such as `#1` stays text."""

    def __init__(self, workspace: Workspace, *, writing: bool) -> None:
        self._workspace = workspace
        self._writing = writing
        self.labels: dict[str, str] = {}
        self.channels: list[Place] = []

    async def resolved(self, arguments: Json) -> Json:
        values = await budget.together(*(self._value(name, value) for name, value in arguments.items()))
        return dict(zip(arguments, values, strict=True))

    async def _value(self, name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return await self.resolved(value)
        if isinstance(value, list):
            return await budget.together(*(self._value(name, item) for item in value))
        if isinstance(value, str) and _TAKES_CHANNELS.fullmatch(name):
            return ",".join(await budget.together(*map(self._channel, split_list(value))))
        if isinstance(value, str) and _TAKES_PEOPLE.fullmatch(name):
            return ",".join(await budget.together(*map(self._person, split_list(value))))
        return value

    async def _channel(self, name: str) -> str:
        if CHANNEL_ID.fullmatch(name) and not self._writing:
            return name
        conversations = self._workspace.conversations
        place = await conversations.place(name, writing=self._writing)
        conversation = conversations.existing(place)
        if is_stand_in(conversation):
            raise BadInput(f"{place.label} has no ID until it is created.", "Make this call after the batch.")
        self.labels[conversation.id] = place.label
        self.channels.append(place)
        return conversation.id

    async def _person(self, name: str) -> str:
        if USER_ID.fullmatch(name) and not self._writing:
            return name
        person = await self._workspace.people.resolve(name, verify=self._writing)
        self.labels[person.id] = person.label
        return person.id
