"""Results that list messages: chosen messages, news, pins and scheduled messages."""

from agy_slack.errors import Hint
from agy_slack.present.clock import time_label
from agy_slack.present.outline import Entry, Heading, Outline, Transcript, say
from agy_slack.present.wording.gaps import gap_sentences, way_on
from agy_slack.present.wording.transcripts import TranscriptBuilder
from agy_slack.records.messages import ChosenMessages, News, Pins, ScheduledList
from agy_slack.text import count


def chosen_messages(page: ChosenMessages) -> Outline:
    builder = TranscriptBuilder(page.now, with_links=True)
    for message in page.messages:
        facts = ["reply"] if message.is_reply else builder.replies_fact(message)
        builder.add(message, facts, where=message.place.label)
    title = say(f"{count(len(page.messages), 'message')} ({page.now.tzinfo})", tone="title")
    return [title, *([builder.done()] if page.messages else []), *gap_sentences(page), *way_on(page, "More: ")]


def news(page: News) -> Outline:
    builder = TranscriptBuilder(page.now)
    parents = {(parent.place.label, parent.at): parent for parent in page.parents}
    for message in page.messages:
        where = message.place.label
        if parent := parents.get((where, message.root)):
            builder.add(parent, ["earlier parent"], where=where, excerpt="short")
            builder.add(message, is_reply=True)
        else:
            builder.add(message, ["reply"] if message.is_reply else [], where=where)
    return [builder.done()]


def pins(page: Pins) -> Outline:
    builder = TranscriptBuilder(page.now)
    for number, message in enumerate(page.messages):
        builder.add(message, builder.replies_fact(message), excerpt=None if number < page.shown_whole else "short")
    title = f"{count(len(page.messages), 'pin')} in {page.place.label}, newest first ({page.now.tzinfo})"
    outline: Outline = [say(title, tone="title"), *([builder.done()] if page.messages else [])]
    if cut := len(page.messages) - page.shown_whole:
        outline.append(say(f"The last {cut} are cut short; ", Hint("slack_read"), " shows one whole.", tone="quiet"))
    return outline


def scheduled_list(page: ScheduledList) -> Outline:
    if not page.scheduled:
        where = f" for {page.place.label}" if page.place else ""
        return [say(f"No messages are scheduled{where}. Those scheduled in Slack's own apps are not visible here.")]
    rows: list[Heading | Entry] = [
        Entry(
            when=time_label(item.at, page.now),
            author=f"to {item.place.label},",
            ref=item.id,
            body=item.body,
            facts=("only its start",) if item.is_cut else (),
        )
        for item in page.scheduled
    ]
    title = f"{count(page.total, 'scheduled message')} ({page.now.tzinfo}). "
    heading = say(title, Hint("slack_delete"), " cancels one by its ID.", tone="title")
    return [heading, Transcript(rows), *gap_sentences(page), *way_on(page, "To go on: ")]
