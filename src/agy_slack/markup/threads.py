"""A conversation's messages, oldest first, with replies beneath their parents."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from agy_slack.markup.messages import Shown, Transcript, replies_fact
from agy_slack.models import Message, as_ts

REPLY = "↳ "


def lay_out(
    transcript: Transcript,
    messages: Iterable[Message],
    shown: Mapping[Message, Shown],
    parents: Mapping[int, Message],
    *,
    facts: Callable[[Message], Iterable[str]] = lambda _: (),
    link: Callable[[Message], str] = lambda _: "",
    day_headings: bool = True,
) -> Transcript:
    """`parents` gives one line of context to replies whose parent is not among the messages."""
    ordered = sorted(messages, key=lambda message: message.at)
    own = {message.at: message for message in ordered}
    replies: dict[int, list[Message]] = defaultdict(list)
    tops: dict[int, Message] = {}
    for message in ordered:
        if message.is_reply and (parent := own.get(message.root) or parents.get(message.root)):
            replies[parent.at].append(message)
            tops[parent.at] = parent
        else:
            tops[message.at] = message
    for at, top in sorted(tops.items()):
        if at not in own:
            transcript.add(shown[top], facts=["earlier parent"], excerpt=True)
        else:
            if day_headings:
                transcript.day(at)
            thread = [f"reply in thread {as_ts(top.root)}"] if top.is_reply else []
            notes = [*facts(top), *thread, *replies_fact(top.reply_count, len(replies[at]))]
            transcript.add(shown[top], facts=notes, link=link(top))
        for reply in replies[at]:
            transcript.add(shown[reply], prefix=REPLY, facts=facts(reply), link=link(reply))
    return transcript
