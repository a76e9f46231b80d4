"""Makes an overview of messages that have passed the rules."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal, NamedTuple

from agy_slack.models import Conversation, Message
from agy_slack.records.overviews import BusyThread, Overview, Run
from agy_slack.workspace.overviews.counting import author_key, landmarks_of, periods_of, runs_of
from agy_slack.workspace.showing import show
from agy_slack.workspace.sources import Sources

MOST_THREADS = 8
_MOST_NAMED, _MOST_LANDMARKS = 12, 8
_FEW_FROM_PEOPLE = 20


class OpenThread(NamedTuple):
    conversation: Conversation
    parent: Message
    replies: list[Message]


async def summarise(
    sources: Sources,
    subject: Literal["window", "search", "person"],
    about: str,
    messages: Mapping[Message, Conversation],
    threads: list[OpenThread],
) -> Overview:
    """`threads` come busiest first."""
    threads = threads[:MOST_THREADS]
    from_bots = await _from_bots(sources, messages)
    runs = runs_of(from_bots)
    in_threads = {message: each.conversation for each in threads for message in (each.parent, *each.replies[-1:])}
    already_shown = {(conversation.id, message.at) for message, conversation in in_threads.items()}
    from_people = sorted((message for message in messages if message not in from_bots), key=lambda message: message.at)
    # Among runs from bots, the little that people said is the story.
    shows_all_from_people = subject == "window" and bool(runs) and len(from_people) <= _FEW_FROM_PEOPLE
    landmarks = from_people if shows_all_from_people else landmarks_of(from_people, _MOST_LANDMARKS)
    landmarks = [message for message in landmarks if (messages[message].id, message.at) not in already_shown]

    speakers = Counter(map(author_key, messages))
    samples = {author_key(message): message for message in messages}
    ranked = speakers.most_common()
    if subject == "search":  # An alert that names a subject a thousand times does not know it, so people come first.
        ranked.sort(key=lambda speaker: samples[speaker[0]] in from_bots)
    named = {samples[key]: count for key, count in ranked[:_MOST_NAMED]}
    conversations = {conversation.id: conversation for conversation in messages.values()}
    by_place = Counter(conversation.id for conversation in messages.values())
    busiest = by_place.most_common(_MOST_NAMED)

    wanted = {message: messages[message] for message in (*landmarks, *named, *(run[0] for run in runs))} | in_threads
    places = await sources.places.labelled([*wanted.values(), *(conversations[channel] for channel, _ in busiest)])
    shown = await show(sources, {message: places[conversation.id] for message, conversation in wanted.items()})
    periods, period_length = periods_of(messages, from_bots, sources.zone)
    return Overview(
        now=sources.now(),
        subject=subject,
        about=about,
        counted=len(messages),
        counted_from=None,
        replies=sum(message.is_reply for message in messages),
        periods=periods,
        period_length=period_length,
        places=tuple((places[channel], count) for channel, count in busiest),
        place_count=len(by_place),
        speakers=tuple((shown[sample].author, count) for sample, count in named.items()),
        speaker_count=len(speakers),
        threads=tuple(BusyThread(shown[t.parent], shown[t.replies[-1]] if t.replies else None) for t in threads),
        runs=tuple(Run(shown[run[0]], len(run), run[-1].at) for run in runs),
        landmarks=tuple(shown[message] for message in landmarks),
        shows_all_from_people=shows_all_from_people,
    )


async def _from_bots(sources: Sources, messages: Mapping[Message, Conversation]) -> dict[Message, Conversation]:
    """A person's post through an app has a bot ID too, so only their account can say."""
    accounts = await sources.people.known(each.user for each in messages if each.user and "bot_id" in each.raw)
    bots = {"", *(person.id for person in accounts.values() if person.bot)}
    return {message: conversation for message, conversation in messages.items() if message.user in bots}
