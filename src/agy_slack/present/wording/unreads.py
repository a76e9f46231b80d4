"""What the user missed, and how far the search for it went."""

from collections import Counter, defaultdict
from datetime import datetime
from typing import NamedTuple

from agy_slack.errors import Hint
from agy_slack.parse.times import local
from agy_slack.present.clock import date_label, time_label
from agy_slack.present.outline import Heading, Outline, Row, Table, Transcript, say
from agy_slack.present.wording.gaps import HIDDEN_BY_RULES, gap_sentences, way_on
from agy_slack.present.wording.transcripts import TranscriptBuilder
from agy_slack.records.messages import ShownMessage
from agy_slack.records.unreads import Backlog, Unread, Unreads, Urgency
from agy_slack.text import count, one_line


class _Section(NamedTuple):
    title: str
    singular: str
    plural: str


_SECTIONS = {
    Urgency.DM: _Section("DMs", "DM", "DMs"),
    Urgency.MENTION: _Section("Mentions", "mention", "mentions"),
    Urgency.EVERYONE: _Section("To everyone", "message to everyone", "messages to everyone"),
    Urgency.THREAD: _Section("Your threads", "thread reply", "thread replies"),
    Urgency.CHANNEL: _Section("Channels", "channel message", "channel messages"),
    Urgency.NO_ANSWER_NEEDED: _Section(
        "Probably no answer needed", "that probably needs none", "that probably need none"
    ),
}
_MAY_BE_READ, _FROM_SEARCH = "may be read", "from search"
_MOST_PLACES_NAMED, _LONGEST_PLACE_LIST, _THREAD_EXCERPT = 6, 200, 50
_MOST_BACKLOGS = 200


def unreads(page: Unreads) -> Outline:
    if page.unreads or page.backlogs:
        outline = [*_summary(page), *([_transcript(page)] if page.unreads else []), *_backlogs(page)]
    else:
        outline = [say(_nothing_found(page), tone="title")]
    if any(unread.may_be_read for unread in page.unreads):
        meaning = "Slack gives no read state for that thread or conversation."
        outline.append(say(f'"{_MAY_BE_READ}": {meaning}', tone="quiet"))
    if any(unread.is_from_search for unread in page.unreads):
        meaning = "not confirmed in history, so it may have been answered or deleted."
        outline.append(say(f'"{_FROM_SEARCH}": {meaning}', tone="quiet"))
    outline += [say(coverage_words(page), tone="quiet"), *gap_sentences(page)]
    if _is_about_everything(page) and not page.is_continued:
        outline.append(say("For what is read but unanswered: ", Hint(only="needs_reply"), tone="quiet"))
    if page.rules_apply:
        outline.append(HIDDEN_BY_RULES)
    return [*outline, *way_on(page, f"Left: {_left(page)}. To go on: ")]


def _is_about_everything(page: Unreads) -> bool:
    return page.question.basis == "read_markers" and not page.question.only and not page.place


def _adjective(page: Unreads) -> str:
    return "unread" if page.question.basis == "read_markers" else "new"


def _nothing_found(page: Unreads) -> str:
    question, adjective = page.question, _adjective(page)
    nothings = {
        "dms": f"No {adjective} DMs",
        "mentions": f"No {adjective} mentions",
        "needs_reply": "Nothing needs a reply",
    }
    nothing = nothings.get(question.only or "", f"Nothing {adjective}")
    if page.place:
        nothing += f" in {page.place.label}"
    if not page.is_complete:
        return f"{nothing} in what was checked. That is not everything: see below."
    if page.is_continued:
        return "Nothing more."
    return f"{'All caught up' if _is_about_everything(page) else nothing}, as far as the checks below go."


def _summary(page: Unreads) -> Outline:
    if page.question.only == "needs_reply":
        lead, urgent = "Needs your reply", [Urgency.DM, Urgency.MENTION, Urgency.EVERYONE, Urgency.THREAD]
        if_none = "nothing pressing found"
    else:
        lead, urgent = "Needs you", [Urgency.DM, Urgency.MENTION, Urgency.EVERYONE]
        if_none = "no DMs or mentions found"
    if page.place:
        lead += f" in {page.place.label}"
    if page.is_continued:
        lead += " (continued)"
    ending = "; more may follow." if page.left.may_need_the_user else "."
    if not_shown := sum(backlog.urgent for backlog in page.backlogs):
        is_exact = all(backlog.is_exact for backlog in page.backlogs)
        ending = f"; and {'' if is_exact else 'at least '}{not_shown:,} more that did not fit."
    others = _counts(page, [urgency for urgency in _SECTIONS if urgency not in urgent])
    title = say(f"{lead}: {_counts(page, urgent) or if_none}{ending}", tone="title")
    return [title, *([say(f"Also: {others}.")] if others else [])]


def _counts(page: Unreads, urgencies: list[Urgency]) -> str:
    counts = []
    for urgency in urgencies:
        places = Counter(unread.message.place.label for unread in page.unreads if unread.urgency == urgency)
        if not places:
            continue
        named = [label for label, _ in places.most_common(_MOST_PLACES_NAMED)]
        if len(places) > len(named):
            named.append(f"{len(places) - len(named)} more")
        section = _SECTIONS[urgency]
        where = "" if page.place else f" ({'; '.join(named)[:_LONGEST_PLACE_LIST]})"
        counts.append(count(places.total(), section.singular, section.plural) + where)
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
    for urgency, conversations in sorted(sections.items()):
        builder.rows.append(Heading(_SECTIONS[urgency].title, "section"))
        for group in conversations.values():
            label = group[0].message.place.label
            if urgency == Urgency.NO_ANSWER_NEEDED:
                for unread in group:
                    builder.add(unread.message, where=label, excerpt="short")
                continue
            builder.rows.append(Heading(label, "conversation"))
            parents = filter(None, (unread.parent for unread in group))
            builder.add_threads((unread.message for unread in group), parents, facts, day_headings=False)
    return builder.done()


def _backlogs(page: Unreads) -> Outline:
    if not page.backlogs:
        return []
    total = sum(backlog.messages for backlog in page.backlogs)
    at_least = "" if all(backlog.is_exact for backlog in page.backlogs) else "at least "
    title = f"Not shown: {count(len(page.backlogs), 'conversation')}"
    if total:
        title += f", with {at_least}{count(total, f'more {_adjective(page)} message')}"
    rows = [_backlog_row(backlog, page.now) for backlog in page.backlogs[:_MOST_BACKLOGS]]
    listed = f" The first {len(rows)} follow." if len(rows) < len(page.backlogs) else ""
    return [
        say(f"{title}.{listed} To open one, repeat the call with ", Hint(channel="NAME"), ".", tone="title"),
        Table(("Conversation", "Messages", "Busiest thread"), rows),
    ]


def _backlog_row(backlog: Backlog, now: datetime) -> Row:
    amount = "active, not checked yet"
    if backlog.messages:
        since = date_label(local(backlog.since, now.tzinfo), now)
        amount = f"{backlog.messages:,}{'' if backlog.is_exact else ' or more'} since {since}"
    if backlog.urgent:
        amount += f" ({backlog.urgent:,} for you)"
    busiest = ""
    if thread := backlog.busiest_thread:
        replies = count(thread.reply_count, "reply", "replies")
        busiest = f"{replies} to {thread.ref}: {one_line(thread.body.text, _THREAD_EXCERPT)}"
    return Row(backlog.place.label, "", (), (amount, busiest))


def coverage_words(page: Unreads) -> str:
    question, (checked, total, searched_to, age) = page.question, page.coverage
    how = {
        "read_markers": "against read markers",
        "window": "ignoring read markers",
        "last_call": "against what earlier since=last calls showed",
    }[question.basis]
    reach = f"back to {time_label(question.since, page.now)} ({page.now.tzinfo})"
    if question.urgent_since < question.since:
        reach += f", and for DMs and mentions to {date_label(local(question.urgent_since, page.now.tzinfo), page.now)}"
    sentences = [f"Checked {checked:,} of {count(total, 'conversation')} directly, {how}, {reach}."]
    if page.other_teams:
        sentences.append(f"Not checked: {count(page.other_teams, 'other workspace')} of the organisation.")
    if age:
        sentences.append(
            f"It builds on the last scan: some read markers are {age} s old, and what came since rests on search."
        )
    if searched_to is None:
        sentences.append("Search failed or missed some activity, so replies under old parents may be missing.")
    elif covered := _covered_by_search(page, searched_to):
        sentences.append(
            f"Search, which can lag by minutes, merge nearby hits and hide bots, covered {' and '.join(covered)}."
        )
    if not page.unreads and not page.place and question.wants(Urgency.THREAD):
        sentences.append("Threads that you only follow, in channels that you have not joined, cannot be found.")
    return " ".join(sentences)


def _covered_by_search(page: Unreads, searched_to: int) -> list[str]:
    covered = [] if page.left.searches else ["old threads"]
    if page.coverage.checked < page.coverage.total:
        is_whole = searched_to == page.question.since
        covered.append("the rest" if is_whole else f"the rest back to {time_label(searched_to, page.now)} only")
    return covered


def _left(page: Unreads) -> str:
    left, parts = page.left, []
    if left.active_conversations:
        parts.append(f"{count(left.active_conversations, 'conversation')} with activity still to check or show")
    if left.quiet_conversations:
        is_doubted = any(gap.kind == "not_checked" for gap in page.gaps)
        saw_everything = page.coverage.searched_to == page.question.since and not is_doubted
        no_sign = " (search saw nothing new there)" if saw_everything else ""
        parts.append(f"{count(left.quiet_conversations, 'conversation')} not checked directly{no_sign}")
    if left.threads:
        parts.append(f"{count(left.threads, 'other thread')} not opened")
    if left.searches:
        parts.append("more threads and mentions to search for")
    return ", ".join(parts)
