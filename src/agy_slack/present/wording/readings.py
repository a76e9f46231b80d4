"""Conversations and threads."""

from agy_slack.errors import Hint
from agy_slack.parse.times import Window
from agy_slack.present.clock import time_label, window_label
from agy_slack.present.outline import Outline, Transcript, say
from agy_slack.present.wording.gaps import gap_sentences, parents_checked, way_on
from agy_slack.present.wording.transcripts import TranscriptBuilder, one_message
from agy_slack.records.messages import Reading, Readings, ShownMessage
from agy_slack.text import count, quoted


def reading(page: Reading) -> Outline:
    if page.scope == "arrivals":
        return _arrivals(page)
    onward = way_on(page, f"{_not_shown(page)} To go on: ")
    return [*_one(page), *gap_sentences(page), *_if_mostly_bots(page), *onward]


def _if_mostly_bots(page: Reading) -> Outline:
    from_bots = sum(message.author.is_bot for message in page.messages)
    if not page.cursor or from_bots * 2 <= len(page.messages):
        return []
    return [say("Most of these are from bots. ", Hint(overview=True), " folds them, and shows what people said.")]


def readings(page: Readings) -> Outline:
    outline: Outline = []
    for each in page.readings:
        outline += _one(each)
        if each.remainder:
            outline.append(say(_not_shown(each), tone="quiet"))
    if page.put_off:
        outline.append(say(f"No room yet for: {', '.join(place.label for place in page.put_off)}", tone="warning"))
    return [*outline, *gap_sentences(page), *way_on(page, "To go on with all of them: ")]


def _one(page: Reading) -> Outline:
    place = page.place
    if page.scope == "no_dm":
        return [say(f"You have no DM with {place.label} yet, so there are no messages.")]
    archived = " (archived)" if place.conversation and place.conversation.archived else ""
    outline: Outline = [say(f"{place.label}{archived}, {_scope(page)}: {_counts(page)}", tone="title")]
    if page.messages:
        outline.append(_transcript(page))
    if page.rest_of_text:
        outline.append(say("For the rest of its text: ", Hint(cursor=page.rest_of_text), tone="quiet"))
    return [*outline, *_older_parents(page)]


def _older_parents(page: Reading) -> Outline:
    if not page.parents_checked_to:
        return []
    checked = parents_checked(page.parents_checked_to, page.now)
    return [say(f"{checked}, and earlier ones by search, which can lag and miss some.", tone="quiet")]


def _transcript(page: Reading) -> Transcript:
    def facts(message: ShownMessage) -> list[str]:
        asked_for = ["the message asked for"] if page.asked_for and message.at == page.asked_for.at else []
        return asked_for + (["replies missing"] if message.at in page.threads_with_gaps else [])

    builder = TranscriptBuilder(page.now, with_links=page.with_links)
    builder.add_threads(page.messages, page.parents, facts, day_headings=True)
    return builder.done((page.find,) if page.find else ())


def _arrivals(page: Reading) -> Outline:
    since = f"since {time_label(page.window.since or 0, page.now)} ({page.now.tzinfo})"
    has_answer = any(not message.author.is_me for message in page.messages)
    if has_answer:
        title = f"{page.place.label}, {since}: {_counts(page)}"
    elif page.gaps:
        title = f"Nobody else was seen to post in {page.place.label} {since}."
    else:
        title = f"Nobody else has posted in {page.place.label} {since}."
    outline: Outline = [say(title, tone="title")]
    if page.messages:
        outline.append(_transcript(page))
    elif page.last_before:
        outline += [say("The last message there:"), one_message(page.last_before, page.now)]
    outline += [*_older_parents(page), *gap_sentences(page)]
    if page.keep_waiting:
        lead = "There is more: " if page.has_more_waiting else "To wait for the next: "
        outline.append(say(lead, Hint(cursor=page.keep_waiting), tone="quiet"))
    return outline


def _scope(page: Reading) -> str:
    is_unbounded = page.window == Window()
    bounds = f"({page.now.tzinfo})" if is_unbounded else window_label(page.window, page.now)
    if page.scope == "neighbours" and page.asked_for:
        scope = f"around {page.asked_for.ref} {bounds}"
    elif page.scope == "thread":
        scope = f"thread {bounds}"
    elif is_unbounded:
        first, next_ones = ("oldest", "later") if page.oldest_first else ("latest", "earlier")
        scope = f"{next_ones if page.is_continued else first} {bounds}"
    else:
        scope = bounds
    if not page.with_replies:
        scope += ", replies left out"
    return f"{scope}, continued" if page.is_continued else scope


def _counts(page: Reading) -> str:
    replies = sum(message.is_reply for message in page.messages)
    top_level = len(page.messages) - replies
    counts = [count(top_level, "message")] if top_level or not replies else []
    if replies:
        counts.append(count(replies, "reply", "replies"))
    if page.notices:
        counts.append(count(page.notices, "join or leave notice"))
    found = f" with {quoted(page.find)}, of {page.looked_through:,} looked through" if page.find else ""
    return ", ".join(counts) + found


def _not_shown(page: Reading) -> str:
    if page.remainder is None:
        return ""
    threads, edge, has_older_parents = page.remainder
    left = [f"some replies in {count(threads, 'thread')}"] if threads else []
    if has_older_parents:
        left.append("any replies under the older parents that could not be checked")
    if edge is not None and page.oldest_first:
        left.append(f"messages from {time_label(edge, page.now)} on")
    elif edge is not None:
        old_threads = ", and new replies under older parents" if page.window.since and page.with_replies else ""
        left.append(f"messages before {time_label(edge, page.now)}{old_threads}")
    return f"{_totals(page)}Not {'looked through' if page.find else 'shown'}: {'; '.join(left)}."


def _totals(page: Reading) -> str:
    totals = page.totals
    if totals is None:
        return ""
    replies = count(totals.replies, "reply", "replies")
    if page.scope == "thread":
        return f"The thread has {replies}. "
    parts = []
    if totals.messages or not totals.older_threads:
        under_them = (
            f", with {'up to ' if totals.has_later_replies else ''}{replies} under them" if totals.replies else ""
        )
        parts.append(f"{'' if totals.is_exact else 'at least '}{count(totals.messages, 'message')}{under_them}")
    if totals.older_threads:
        parts.append(f"replies in {count(totals.older_threads, 'older thread')}")
    return f"The window has {', and '.join(parts)}. "
