"""Whether the user has answered a message."""

from agy_slack.markup.pings import pinged
from agy_slack.models import Message


def answered(messages: list[Message], me: str, *, is_dm: bool, my_latest_post: int) -> set[Message]:
    """In a DM or a thread, any later post is an answer. In a channel it must come next, or name the asker."""
    found: set[Message] = set()
    named_since: set[str] = set()
    next_is_mine = False
    for message in sorted(messages, key=lambda message: -message.at):
        if is_dm or message.is_reply:
            has_later_answer = message.at < my_latest_post
        else:
            has_later_answer = next_is_mine or message.user in named_since
        has_my_reply = bool(message.reply_count) and me in message.raw.get("reply_users", ())
        if has_later_answer or has_my_reply or message.reactions_by(me):
            found.add(message)
        next_is_mine = message.user == me
        if next_is_mine:
            my_latest_post = max(my_latest_post, message.at)
            named_since |= pinged(message)
    return found
