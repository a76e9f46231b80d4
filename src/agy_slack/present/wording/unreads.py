"""What the user missed, and how far the search for it went."""

from collections import Counter, defaultdict
from typing import NamedTuple

from agy_slack.present.clock import time_label
from agy_slack.present.outline import Heading, Outline, Transcript, say
from agy_slack.present.wording.gaps import HIDDEN_BY_RULES, gap_sentences, way_on
from agy_slack.present.wording.transcripts import TranscriptBuilder
from agy_slack.records.messages import ShownMessage
from agy_slack.records.unreads import DEFAULT_DAYS, Unread, Unreads, Urgency
from agy_slack.text import count


class _Section(NamedTuple):
    title: str
    singular: str
    plural: str


_SECTIONS = {
    Urgency.DM: _Section("DMs", "DM", "DMs"),
    Urgency.MENTION: _Section("Mentions", "mention", "mentions"),
    Urgency.THREAD: _Section("Your threads", "thread reply", "thread replies"),
    Urgency.CHANNEL: _Section("Channels", "channel message", "channel messages"),
}
_MAY_BE_READ, _FROM_SEARCH = "may be read", "from search"
_MOST_PLACES_NAMED, _LONGEST_PLACE_LIST = 6, 200


def unreads(page: Unreads) -> Outline:
    outline = [*_summary(page), _transcript(page)] if page.unreads else [say(_nothing_found(page), tone="title")]
    if any(unread.may_be_read for unread in page.unreads):
        outline.append(
            say(f'"{_MAY_BE_READ}": Slack gives no read state for that thread or conversation.', tone="quiet")
        )
    if any(unread.is_from_search for unread in page.unreads):
        meaning = "not confirmed in history, so it may have been answered or deleted."
        outline.append(say(f'"{_FROM_SEARCH}": {meaning}', tone="quiet"))
    outline += [say(coverage_words(page), tone="quiet"), *gap_sentences(page)]
    if page.rules_apply:
        outline.append(HIDDEN_BY_RULES)
    if page.only == "needs_reply" and page.uses_read_markers and not page.is_continued:
        advice = "Only unread messages count here. Add since to include what was read but not answered."
        outline.append(say(advice, tone="quiet"))
    return [*outline, *way_on(page, f"Left: {_left(page)}. To go on: ")]


def _nothing_found(page: Unreads) -> str:
    adjective = "unread" if page.uses_read_markers else "new"
    nothing = {
        None: f"Nothing {adjective}",
        "dms": f"No {adjective} DMs",
        "mentions": f"No {adjective} mentions",
        "needs_reply": f"Nothing {adjective} needs a reply",
    }[page.only]
    if not page.is_complete:
        return f"{nothing} in what was checked. That is not everything: see below."
    if page.is_continued:
        return "Nothing more."
    if not page.uses_read_markers:
        return f"{nothing}."
    verdict = nothing if page.only else "All caught up"
    return f"{verdict} in the last {DEFAULT_DAYS} days. To look further back, give since."


def _summary(page: Unreads) -> Outline:
    lead = "Needs your reply" if page.only == "needs_reply" else "Needs you"
    if page.is_continued:
        lead += " (continued)"
    needs = _counts(page, Urgency.DM, Urgency.MENTION) or "no DMs or mentions found"
    ending = "; more may follow." if page.left.may_need_the_user else "."
    others = _counts(page, Urgency.THREAD, Urgency.CHANNEL)
    return [say(f"{lead}: {needs}{ending}", tone="title"), *([say(f"Also: {others}.")] if others else [])]


def _counts(page: Unreads, *urgencies: Urgency) -> str:
    counts = []
    for urgency in urgencies:
        places = Counter(unread.message.place.label for unread in page.unreads if unread.urgency == urgency)
        if not places:
            continue
        named = [label for label, _ in places.most_common(_MOST_PLACES_NAMED)]
        if len(places) > len(named):
            named.append(f"{len(places) - len(named)} more")
        section = _SECTIONS[urgency]
        counts.append(
            f"{count(places.total(), section.singular, section.plural)} ({'; '.join(named)[:_LONGEST_PLACE_LIST]})"
        )
    return ", ".join(counts)


def _transcript(page: Unreads) -> Transcript:
    sections: defaultdict[Urgency, dict[object, list[Unread]]] = defaultdict(dict)
    for unread in page.unreads:
        sections[unread.urgency].setdefault(unread.message.place.conversation, []).append(unread)
    by_message = {unread.message: unread for unread in page.unreads}

    def facts(message: ShownMessage) -> list[str]:
        marks = {_MAY_BE_READ: by_message[message].may_be_read, _FROM_SEARCH: by_message[message].is_from_search}
        return [mark for mark, holds in marks.items() if holds]

    builder = TranscriptBuilder(page.now, with_links=page.with_links)
    for urgency, conversations in sections.items():
        builder.rows.append(Heading(_SECTIONS[urgency].title, "section"))
        for group in conversations.values():
            builder.rows.append(Heading(group[0].message.place.label, "conversation"))
            parents = filter(None, (unread.parent for unread in group))
            builder.add_threads((unread.message for unread in group), parents, facts, day_headings=False)
    return builder.done()


def coverage_words(page: Unreads) -> str:
    since, checked, total, searched_to = page.coverage
    how = "against read markers" if page.uses_read_markers else "ignoring read markers"
    direct = (
        f"Checked {checked:,} of {count(total, 'conversation')} directly, {how}, "
        f"back to {time_label(since, page.now)} ({page.now.tzinfo})."
    )
    if searched_to is None:
        return f"{direct} Search failed or missed some activity, so replies under old parents may be missing."
    covered = [] if page.left.searches else ["old threads"]
    if checked < total:
        covered.append(
            "the rest" if searched_to == since else f"the rest back to {time_label(searched_to, page.now)} only"
        )
    return f"{direct} Search, which can lag by minutes, covered {' and '.join(covered)}." if covered else direct


def _left(page: Unreads) -> str:
    left, parts = page.left, []
    if left.active_conversations:
        parts.append(f"{count(left.active_conversations, 'conversation')} with activity still to check or show")
    if left.quiet_conversations:
        no_sign = " (search saw nothing for you there)" if page.coverage.searched_to == page.coverage.since else ""
        parts.append(f"{count(left.quiet_conversations, 'conversation')} not checked directly{no_sign}")
    if left.threads:
        parts.append(f"{count(left.threads, 'other thread')} not opened")
    if left.searches:
        parts.append("more threads and mentions to search for")
    return ", ".join(parts)
