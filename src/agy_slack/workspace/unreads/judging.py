"""How much a message asks of the user, and whether they have answered it."""

import re
from collections.abc import Collection, Iterable

from agy_slack.markup.pings import pinged, pings_everyone
from agy_slack.models import Message
from agy_slack.parse.times import MINUTE
from agy_slack.records.unreads import Urgency

SOON = 10 * MINUTE
_NOT_WORDS = r"<[^<>]*>|:[\w+-]+:|```.*?```"
_ASKS = (
    r"[?？¿؟]|\b(?:please|pls|plz|ptal|wdyt|lmk|let (?:me|us) know|(?:can|could|would|will) (?:you|u)"
    r"|^ *need|need (?:you|your)|sign.?off|asap|waiting (?:on|for) (?:you|your)|over to you|your call)\b"
)
_COURTESY = (
    r"(?:(?:many |much )?(?:thanks|thank you|thx|tnx|ty|cheers|appreciated)(?: a lot| so much| again| all)?"
    r"|ok|okay|kk|got it|noted|np|no problem|no worries|sounds good|will do|great|cool|nice|perfect|awesome|lol"
    r"|of course|sure|yes|yep|you re welcome| )*"
)


def ping_urgency(message: Message, me_and_my_groups: Collection[str]) -> Urgency | None:
    if not pinged(message).isdisjoint(me_and_my_groups):
        return Urgency.MENTION
    is_in_channel = message.is_broadcast or not message.is_reply  # In a thread, @channel notifies nobody.
    return Urgency.EVERYONE if is_in_channel and pings_everyone(message) else None


def _words(message: Message) -> str:
    return re.sub(_NOT_WORDS, " ", str(message.raw.get("text") or "").lower(), flags=re.DOTALL)


def asks_something(message: Message) -> bool:
    return bool(re.search(_ASKS, _words(message)))


def is_bare_courtesy(message: Message) -> bool:
    """A file, a link or a lone mention may well be a request, so only words of thanks or assent count."""
    raw = message.raw
    if raw.get("files") or raw.get("attachments") or "<http" in str(raw.get("text")) or asks_something(message):
        return False
    words = " ".join(re.findall(r"\w+", _words(message)))
    return 0 < len(words) <= 60 and bool(re.fullmatch(_COURTESY, words))


def is_said_by(message: Message, user: str) -> bool:
    """Joining, or setting a topic, answers nothing."""
    return message.user == user and not str(message.raw.get("subtype")).startswith(("channel_", "group_"))


def answered(messages: list[Message], my_other_posts: Iterable[Message], me: str, *, is_dm: bool) -> set[Message]:
    """Of an unbroken run of a conversation's or a thread's messages."""
    my_latest_in_thread: dict[int, int] = {}
    my_latest_naming: dict[str, int] = {}
    my_latest_post = 0
    my_posts = [*my_other_posts, *(message for message in messages if is_said_by(message, me))]
    for post in sorted(my_posts, key=lambda post: post.at):
        my_latest_in_thread[post.root] = post.at
        my_latest_naming |= dict.fromkeys(pinged(post), post.at)
        if is_dm and not post.is_reply:
            my_latest_post = post.at

    found = _answered_next(messages, me)
    for message in messages:
        latest_answer = max(
            my_latest_post, my_latest_in_thread.get(message.root, 0), my_latest_naming.get(message.user, 0)
        )
        has_my_reply = bool(message.reply_count) and me in (message.raw.get("reply_users") or ())
        if latest_answer > message.at or has_my_reply or message.reactions_by(me):
            found.add(message)
    return found


def _answered_next(messages: list[Message], me: str) -> set[Message]:
    """Those after which the user spoke next, and soon. Several in a row from one person count as one."""
    found: set[Message] = set()
    run: list[Message] = []
    for message in sorted(messages, key=lambda message: message.at):
        if message.is_notice:
            continue
        if is_said_by(message, me):
            found.update(asked for asked in run if message.at - asked.at <= SOON)
        if run and run[-1].user != message.user:
            run = []
        run.append(message)
    return found
