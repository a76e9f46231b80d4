"""Whom a message pings."""

import json
import re

from agy_slack.markup.body import is_forward
from agy_slack.models import Message, objects

_PING = re.compile(r'<(?:@|!subteam\^)(\w+)[|>]|"user(?:group)?_id": "(\w+)"')


def _own_content(message: Message) -> str:
    """A forwarded quote pings nobody."""
    raw = message.raw
    attachments = [item for item in objects(raw.get("attachments")) if not is_forward(item)]
    return json.dumps([raw.get("text"), raw.get("blocks"), attachments])


def pinged(message: Message) -> set[str]:
    """The IDs of people and groups."""
    return {in_text or in_blocks for in_text, in_blocks in _PING.findall(_own_content(message))}


def pings_everyone(message: Message) -> bool:
    return bool(re.search(r'<!(?:here|channel|everyone)[|>]|"type": "broadcast"', _own_content(message)))
