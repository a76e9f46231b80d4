"""Whether a message calls on the user, and whether they have answered it."""

import json
import re

from agy_slack.markup.body import is_forward
from agy_slack.models import Message, objects

_PING = re.compile(r'<(?:@|!subteam\^)(\w+)[|>]|"user(?:group)?_id": "(\w+)"')


def pinged(message: Message) -> set[str]:
    """The people and groups that it pings. A forwarded quote pings nobody."""
    raw = message.raw
    attachments = [item for item in objects(raw.get("attachments")) if not is_forward(item)]
    return {a or b for a, b in _PING.findall(json.dumps([raw.get("text"), raw.get("blocks"), attachments]))}


def answered(messages: list[Message], me: str, *, direct: bool, own_latest: int) -> set[Message]:
    """In a DM or a thread, any later post is an answer. In a channel it must come next, or name the asker."""
    found, named, next_is_mine = set(), set[str](), False
    for message in sorted(messages, key=lambda message: -message.at):
        in_thread = message.reply_count and me in message.raw.get("reply_users", ())
        later = message.at < own_latest if direct or message.is_reply else next_is_mine or message.user in named
        if later or in_thread or message.reacted_by(me):
            found.add(message)
        if next_is_mine := message.user == me:
            own_latest = max(own_latest, message.at)
            named |= pinged(message)
    return found
