"""The log, Later, and Slack's own methods."""

import json
from collections import defaultdict
from datetime import datetime

from agy_slack.errors import Hint
from agy_slack.models import ApiArgument, ApiMethod
from agy_slack.parse.times import moment_of
from agy_slack.present.clock import time_label
from agy_slack.present.outline import Document, Outline, Row, Table, say
from agy_slack.present.wording.gaps import HIDDEN_BY_RULES, way_on
from agy_slack.records.later import LaterItem, LaterList
from agy_slack.records.log import Log, LogEntry, LoggedStep
from agy_slack.records.methods import MethodAnswer, MethodList
from agy_slack.text import count, one_line, quoted
from agy_slack.wire import Json

_MOST_STEPS_LISTED = 4
_OUTCOMES = {"done": "", "unchanged": "already so", "not_done": "NOT DONE", "unknown": "OUTCOME UNKNOWN"}


def log(record: Log) -> Outline:
    if not record.entries:
        return [say("Nothing has been written as you in the last 30 days.")]
    shown = len(record.entries)
    title = f"{count(record.total, 'entry', 'entries')} in 30 days ({record.now.tzinfo})"
    if shown != record.total:
        title = f"The newest {shown} of {title}"
    outline: Outline = [say(title, tone="title")]
    for entry in record.entries:
        outline += _entry(entry, record)
    if shown < record.total:
        outline.append(say("`agy-slack log --all` in a terminal lists every one.", tone="quiet"))
    return [*outline, say("To take one back: ", Hint("slack_undo", entry="ID"), tone="quiet")]


def _entry(entry: LogEntry, record: Log) -> Outline:
    tool = entry.tool.removeprefix("slack_")
    head = f"{entry.id} {time_label(entry.at, record.now)}, {tool} by {entry.client}:"
    if len(entry.steps) <= _MOST_STEPS_LISTED or record.shows_every_step:
        lines = [f"{_what([step])} {step.link}".rstrip() for step in entry.steps]
    else:
        alike: defaultdict[str, list[LoggedStep]] = defaultdict(list)
        for step in entry.steps:
            without_place = step._replace(place="", is_hidden=False)
            alike[_what([without_place])].append(step)
        lines = list(map(_what, alike.values()))
    if len(lines) == 1:
        return [say(f"{head} {lines[0]}")]
    return [say(head), *(say(f"  {line}") for line in lines)]


def _what(steps: list[LoggedStep]) -> str:
    """They differ only in their places."""
    step = steps[0]
    words = [f"{len(steps)} ×"] if len(steps) > 1 else []
    words.append(f"{step.kind} :{step.facts['emoji']}:" if "emoji" in step.facts else step.kind)
    if len(steps) == 1 and step.kind.startswith("later_") and step.facts.get("id"):
        words.append(one_line(step.facts["id"], 24))
    named = ("a conversation that the rules hide" if each.is_hidden else each.place for each in steps)
    places = list(dict.fromkeys(filter(None, named)))
    if len(places) > _MOST_STEPS_LISTED:
        words.append(f"in {count(len(places), 'conversation')}")
    elif places:
        words.append(f"in {', '.join(places)}")
    state = "undone" if step.is_undone else _OUTCOMES[step.outcome]
    if state:
        words.append(f"[{state}]")
    return " ".join(words)


def later_list(page: LaterList) -> Outline:
    outline: Outline = [say(f"Later: {count(page.total, 'open item')} ({page.now.tzinfo})", tone="title")]
    if page.items:
        outline.append(later_table(page.items, page.now))
    if page.rules_apply:
        outline.append(HIDDEN_BY_RULES)
    return [*outline, *way_on(page, "More: ")]


def later_table(items: tuple[LaterItem, ...], now: datetime) -> Table:
    def row(item: LaterItem) -> Row:
        due = "overdue since" if item.due < moment_of(now) else "due"
        tags = (
            f"{due} {time_label(item.due, now)}" if item.due else "",
            f"snoozed until {time_label(item.snoozed_until, now)}" if item.snoozed_until else "",
            f"{item.place.label if item.place else 'message'} {item.ref}" if item.ref else "",
        )
        return Row(item.id, "", tuple(filter(None, tags)), (item.title, "" if item.ref else item.link))

    return Table(("Item", "Title", "Link"), list(map(row, items)))


def method_list(record: MethodList) -> Outline:
    if not record.methods:
        return [say(f"No method matches {quoted(record.query)}. Try other words, such as bookmarks or usergroups.")]
    outline: Outline = [say(f"Methods for {quoted(record.query)}. * marks a required argument.", tone="title")]
    if record.unmatched_words:
        outline.append(say(f"None of these matches {quoted(' '.join(record.unmatched_words))}.", tone="warning"))
    for method in record.methods:
        outline.append(say(f"{method.name} [{_standing(method)}]: {one_line(method.summary)}"))
        if method.arguments and not method.guarded_by and not method.why_closed:
            outline.append(say(f"  {', '.join(map(_argument, method.arguments))}", tone="quiet"))
    return outline


def _argument(argument: ApiArgument) -> str:
    name = f"{argument.name}*" if argument.is_required else argument.name
    return name if argument.type == "string" else f"{name} ({argument.type})"


def _standing(method: ApiMethod) -> str:
    if method.guarded_by:
        return f"use {method.guarded_by}"
    if method.why_closed:
        return "refused"
    return "reads" if method.only_reads else "writes"


def method_answer(record: MethodAnswer) -> Outline:
    return [say(record.method, tone="title"), *names_taken(record.labels), *slacks_answer(record.answer, record.room)]


def names_taken(labels: dict[str, str]) -> Outline:
    return [say(", ".join(f"{some_id} is {label}" for some_id, label in labels.items()))] if labels else []


def slacks_answer(answer: Json, room: int) -> Outline:
    """What leads to the next page comes first, so that a cut does not lose it."""
    ordered = {key: answer[key] for key in ("response_metadata", "paging", "has_more") if key in answer} | answer
    text = json.dumps(ordered, ensure_ascii=False, separators=(",", ":"))
    if len(text) <= room:
        return [Document(text, "answer.json")]
    cut = f"That is the first {room:,} of {len(text):,} characters. Ask for less at once, with limit or count."
    return [Document(text[:room], "answer.json"), say(cut, tone="warning")]
