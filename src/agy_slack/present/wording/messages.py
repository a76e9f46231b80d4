"""Results that list messages: a conversation, chosen messages, search hits, pins and scheduled messages."""

from collections import defaultdict

from agy_slack.errors import Hint
from agy_slack.markup.body import file_size
from agy_slack.parse.times import Window
from agy_slack.present.clock import time_label, window_label
from agy_slack.present.outline import Document, Entry, Heading, Outline, Sentence, Transcript, say
from agy_slack.present.wording.gaps import HIDDEN_BY_RULES, gap_sentences, way_on
from agy_slack.present.wording.transcripts import TranscriptBuilder, replies_fact
from agy_slack.records.messages import ChosenMessages, Pins, Reading, ScheduledList, SearchResults, ShownMessage
from agy_slack.records.texts import FileContent, LongText, MessageText
from agy_slack.text import count

_WHY_NOT_SHOWN = {
    "external": "Slack does not hold its content.",
    "too_large": "At {size} it is over the 5 MB limit for reading.",
    "unsupported": "Only images and text can be shown.",
}


def reading(page: Reading) -> Outline:
    place, now = page.place, page.now
    if page.scope == "no_dm":
        return [say(f"You have no DM with {place.label} yet, so there are no messages.")]
    archived = " (archived)" if place.conversation and place.conversation.archived else ""
    outline: Outline = [say(f"{place.label}{archived}, {_scope(page)}: {_totals(page)}", tone="title")]

    def facts(message: ShownMessage) -> list[str]:
        asked_for = ["the message asked for"] if page.asked_for and message.at == page.asked_for.at else []
        return asked_for + (["replies missing"] if message.at in page.threads_with_gaps else [])

    if page.messages:
        builder = TranscriptBuilder(now, with_links=page.with_links)
        builder.add_threads(page.messages, page.parents, facts, day_headings=True)
        outline.append(builder.done())
    if page.rest_of_text:
        outline.append(say("For the rest of its text: ", Hint(cursor=page.rest_of_text), tone="quiet"))
    if page.parents_checked_to:
        checked = f"Older parents were checked for new replies back to {time_label(page.parents_checked_to, now)}"
        outline.append(say(f"{checked}, and earlier ones by search, which can lag by minutes.", tone="quiet"))
    return [*outline, *gap_sentences(page), *way_on(page, f"Not shown: {_not_shown(page)}. To go on: ")]


def _scope(page: Reading) -> str:
    is_unbounded = page.window == Window()
    bounds = f"({page.now.tzinfo})" if is_unbounded else window_label(page.window, page.now)
    if page.scope == "neighbours" and page.asked_for:
        scope = f"around {page.asked_for.ref} {bounds}"
    elif page.scope == "thread":
        scope = f"thread {bounds}"
    elif is_unbounded:
        scope = f"{'earlier' if page.is_continued else 'latest'} {bounds}"
    else:
        scope = bounds
    if not page.with_replies:
        scope += ", replies left out"
    return f"{scope}, continued" if page.is_continued else scope


def _totals(page: Reading) -> str:
    replies = sum(message.is_reply for message in page.messages)
    top_level = len(page.messages) - replies
    totals = [count(top_level, "message")] if top_level or not replies else []
    if replies:
        totals.append(count(replies, "reply", "replies"))
    if page.notices:
        totals.append(count(page.notices, "join or leave notice"))
    return ", ".join(totals)


def _not_shown(page: Reading) -> str:
    if page.remainder is None:
        return ""
    threads, before = page.remainder
    left = [f"some replies in {count(threads, 'thread')}"] if threads else []
    if before is not None:
        old_threads = ", and new replies under older parents" if page.window.since and page.with_replies else ""
        left.append(f"messages before {time_label(before, page.now)}{old_threads}")
    return "; ".join(left)


def chosen_messages(page: ChosenMessages) -> Outline:
    builder = TranscriptBuilder(page.now, with_links=True)
    for message in page.messages:
        facts = ["reply"] if message.is_reply else replies_fact(message.reply_count, 0)
        builder.add(message, facts, where=message.place.label)
    title = say(f"{count(len(page.messages), 'message')} ({page.now.tzinfo})", tone="title")
    return [title, *([builder.done()] if page.messages else []), *gap_sentences(page), *way_on(page, "More: ")]


def search_results(page: SearchResults) -> Outline:
    scope = f"any time ({page.now.tzinfo})" if page.window == Window() else window_label(page.window, page.now)
    outline: Outline = [say(f"{count(len(page.messages), 'hit')} by {page.sort}, {scope}", tone="title")]
    if page.people_meant:
        outline.append(say(f"Names taken as: {', '.join(person.label for person in page.people_meant)}", tone="quiet"))
    if page.messages:
        outline.append(_hits(page))
    elif not page.cursor:
        advice = 'Try fewer words, in:#channel or from:"Full Name". Search can lag by minutes; '
        outline.append(say(advice, Hint("slack_read"), " does not."))
        if page.rules_apply:
            outline.append(HIDDEN_BY_RULES)
    return [*outline, *gap_sentences(page), *way_on(page, "More, with the same query: ")]


def _hits(page: SearchResults) -> Transcript:
    """By time, each day is named once. By relevance, each conversation is, in the order of its best hit."""
    builder = TranscriptBuilder(page.now, with_links=page.with_links)

    def add(hit: ShownMessage, where: str = "") -> None:
        builder.add(hit, ["reply"] if hit.is_reply else [], where=where)

    if page.sort == "newest":
        for hit in page.messages:
            builder.start_day(hit.at)
            add(hit, hit.place.label)
        return builder.done(page.words)
    by_place: defaultdict[str, list[ShownMessage]] = defaultdict(list)
    for hit in page.messages:
        by_place[hit.place.label].append(hit)
    for label, hits in by_place.items():
        builder.rows.append(Heading(label, "source"))
        for hit in hits:
            add(hit)
    return builder.done(page.words)


def pins(page: Pins) -> Outline:
    builder = TranscriptBuilder(page.now)
    for number, message in enumerate(page.messages):
        builder.add(message, replies_fact(message.reply_count, 0), is_excerpt=number >= page.shown_whole)
    title = f"{count(len(page.messages), 'pin')} in {page.place.label}, newest first ({page.now.tzinfo})"
    outline: Outline = [say(title, tone="title"), *([builder.done()] if page.messages else [])]
    if cut := len(page.messages) - page.shown_whole:
        outline.append(say(f"The last {cut} are cut short; ", Hint("slack_read"), " shows one whole.", tone="quiet"))
    return outline


def scheduled_list(page: ScheduledList) -> Outline:
    if not page.scheduled:
        return [say("No messages are scheduled. Those scheduled in Slack's own apps are not visible here.")]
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


def file_content(page: FileContent) -> Outline:
    file = page.file
    if page.excerpt:
        title = say(f"File {file.id}, {file.link}, {file_size(file.size)}", tone="title")
        return [title, *gap_sentences(page), Document(page.excerpt.text, file.name), *_place_in_text(page)]
    outline: Outline = [
        say(f"File {file.id}, {file.link}", tone="title"),
        Document(page.description, is_indented=False),
    ]
    if page.why_not_shown:
        why = _WHY_NOT_SHOWN[page.why_not_shown].format(size=file_size(file.size))
        outline.append(say(f"{why} Open the link to see it."))
    elif page.image and page.image.is_thumbnail:
        outline.append(say("This is a thumbnail of it.", tone="quiet"))
    return outline


def message_text(page: MessageText) -> Outline:
    message = page.message
    title = say(f"{message.place.label}, {message.author.label} {message.ref}, continued", tone="title")
    return [title, Document(page.excerpt.text if page.excerpt else ""), *_place_in_text(page)]


def _place_in_text(page: LongText) -> list[Sentence]:
    excerpt = page.excerpt
    if excerpt is None or len(excerpt.text) == excerpt.total:
        return []
    characters = say(f"Characters {excerpt.start + 1:,} to {excerpt.end:,} of {excerpt.total:,}.", tone="quiet")
    return [characters, *way_on(page, "To go on: ")]
