"""Slack's Web API methods, and what one answered."""

from agy_slack.frozen import frozen
from agy_slack.models import ApiMethod
from agy_slack.records.pages import Record
from agy_slack.wire import Json


@frozen
class MethodList(Record):
    methods: tuple[ApiMethod, ...]
    query: str
    unmatched_words: tuple[str, ...]


@frozen
class MethodAnswer(Record):
    method: str
    labels: dict[str, str]
    """The ID that each name was taken for."""
    answer: Json
    room: int
    """For showing it, in characters."""
