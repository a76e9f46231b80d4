"""The shape of a window, a search or a person's messages."""

from collections.abc import Iterable

from agy_slack.errors import Hint
from agy_slack.parse.times import DAY, HOUR, MINUTE, local
from agy_slack.present.clock import date_label, time_label, window_or_any_time
from agy_slack.present.outline import Bar, Chart, Heading, Outline, Transcript, say
from agy_slack.present.wording.gaps import HIDDEN_BY_RULES, gap_sentences
from agy_slack.present.wording.searches import hit_count, how_it_was_run
from agy_slack.present.wording.transcripts import TranscriptBuilder
from agy_slack.records.messages import ShownMessage
from agy_slack.records.overviews import Overview
from agy_slack.text import count


def overview(page: Overview) -> Outline:
    scope = window_or_any_time(page.window, page.now)
    outline: Outline = [say(f"Overview of {page.about or 'the search'}, {scope}: {_counted(page)}", tone="title")]
    outline += how_it_was_run(page.loosened_to, page.people_meant)
    if page.counted:
        transcript = _transcript(page)
        outline += [*_charts(page), *([transcript] if transcript.rows else [])]
    if examples := [*(thread.parent for thread in page.threads), *page.landmarks]:
        several = ". Several references with commas give those messages whole, with links."
        outline.append(say("To open one: ", Hint("slack_read", message=examples[0].ref), several, tone="quiet"))
    if page.counted_from:
        outline.append(say(f"Nothing before {time_label(page.counted_from, page.now)} was counted.", tone="warning"))
    if page.threads_not_opened:
        outline.append(say(f"Not counted: the replies in {count(page.threads_not_opened, 'thread')}.", tone="warning"))
    if page.subject != "window":
        outline.append(say("Counted by search, which can lag, merges nearby hits and may hide bots.", tone="quiet"))
    return [*outline, *gap_sentences(page), *([HIDDEN_BY_RULES] if page.rules_apply else [])]


def _counted(page: Overview) -> str:
    if page.subject != "window":
        return f"counted {hit_count(page.counted, page.total, 'hit' if page.subject == 'search' else 'message')}"
    from_bots = sum(period.from_bots for period in page.periods)
    parts = [count(page.counted - page.replies, "message"), count(page.replies, "reply", "replies")]
    return f"counted {' and '.join(parts)}" + (f", {from_bots:,} from bots" if from_bots else "")


def _charts(page: Overview) -> list[Chart]:
    charts = [_over_time(page)]
    if page.place_count > 1 or page.subject != "window":
        bars = [Bar(place.label, messages) for place, messages in page.places]
        charts.append(Chart(_top("Where", len(bars), page.place_count), bars))
    if page.subject != "person":
        bars = [Bar(author.label, messages) for author, messages in page.speakers]
        charts.append(Chart(_top("Who", len(bars), page.speaker_count), bars))
    if page.companions:
        bars = [Bar(person.label, times) for person, times in page.companions]
        charts.append(Chart("With whom (mentions, shared threads, DMs with you)", bars))
    return charts


def _top(title: str, shown: int, total: int) -> str:
    return title if shown == total else f"{title} (top {shown} of {total:,})"


def _over_time(page: Overview) -> Chart:
    bars = []
    last_day = ""
    for period in page.periods:
        when = local(period.start, page.now.tzinfo)
        day = date_label(when, page.now)
        if page.period_length >= DAY:
            label = day
        elif day == last_day:
            label = f"{when:%H:%M}"
        else:
            label = f"{day} {when:%H:%M}"
        bars.append(Bar(label, period.messages, period.from_bots))
        last_day = day
    return Chart(f"When (each {_length_words(page.period_length)}; none where left out)", bars)


def _length_words(length: int) -> str:
    if length >= DAY:
        size, unit = DAY, "day"
    elif length >= HOUR:
        size, unit = HOUR, "hour"
    else:
        size, unit = MINUTE, "minute"
    return unit if length == size else count(length // size, unit)


def _transcript(page: Overview) -> Transcript:
    builder = TranscriptBuilder(page.now, with_links=page.with_links)

    def add(message: ShownMessage, facts: Iterable[str] = (), *, is_reply: bool = False) -> None:
        where = message.place.label if page.place_count > 1 and not is_reply else ""
        builder.add(message, facts, where=where, is_reply=is_reply, excerpt="long")

    if page.threads:
        builder.rows.append(Heading("Busiest threads, each with its last reply", "section"))
    for parent, last_reply in page.threads:
        add(parent, [count(parent.reply_count, "reply", "replies")])
        if last_reply:
            add(last_reply, is_reply=True)
    if page.runs:
        builder.rows.append(Heading("Runs from bots, each by its first", "section"))
    for run in page.runs:
        add(run.first, [f"{run.messages:,} like it until {time_label(run.until, page.now)}"])
    if page.landmarks:
        title = "All else from people" if page.shows_all_from_people else "First, last, pinned and most reacted to"
        builder.rows.append(Heading(title, "section"))
    for message in page.landmarks:
        add(message)
    return builder.done()
