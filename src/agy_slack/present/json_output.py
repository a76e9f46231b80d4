"""Records as JSON, for scripts."""

import base64
import json
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Literal

from agy_slack.errors import Hint, Phrase, Problem
from agy_slack.models import Check, Conversation, Person, Place, as_ts
from agy_slack.parse.times import SECOND, Window, local
from agy_slack.present import json_shapes as shapes
from agy_slack.present.markdown import Markdown
from agy_slack.present.wording.gaps import gap_words
from agy_slack.present.wording.unreads import coverage_words
from agy_slack.records.listings import (
    Account,
    ConversationList,
    Diagnosis,
    ListedConversation,
    OwnStatus,
    PeopleList,
    Profile,
    Status,
)
from agy_slack.records.messages import (
    ChosenMessages,
    FileFacts,
    News,
    Pins,
    Reading,
    Readings,
    ScheduledList,
    SearchResults,
    ShownMessage,
)
from agy_slack.records.overviews import Overview
from agy_slack.records.pages import Page, Record
from agy_slack.records.texts import FileContent, MessageText
from agy_slack.records.unreads import Backlog, Unread, Unreads, Urgency
from agy_slack.text import clean, redact
from agy_slack.writes.credentials import concealed
from agy_slack.writes.plan import Outcome, Preview, Receipt
from agy_slack.writes.steps.step import Step

_SECTIONS: dict[Urgency, shapes.Section] = {
    Urgency.DM: "dms",
    Urgency.MENTION: "mentions",
    Urgency.EVERYONE: "everyone",
    Urgency.THREAD: "threads",
    Urgency.NO_ANSWER_NEEDED: "no_answer_needed",
    Urgency.CHANNEL: "channels",
}


def as_json(result: Record | Problem, spell: Callable[[Hint], str] = str) -> str:
    if isinstance(result, Problem):
        return dumps({"error": _error(result, spell)})
    content = _Writer(result.now, spell).content(result)
    if not isinstance(result, Page):
        return dumps(content)
    gaps = [shapes.Gap(kind=gap.kind, message=_words(gap_words(gap, result.now), spell)) for gap in result.gaps]
    if isinstance(result, Unreads) and result.coverage.searched_to is None:
        gaps.append(shapes.Gap(kind="not_checked", message=coverage_words(result)))
    return dumps(content, gaps, result.cursor)


def dumps(content: shapes.Content, gaps: Iterable[shapes.Gap] = (), cursor: str | None = None) -> str:
    gaps = list(gaps)
    is_complete = not gaps and not cursor and "error" not in content
    output = {"format": shapes.FORMAT, **content, "complete": is_complete, "gaps": gaps, "cursor": cursor}
    return redact(json.dumps(output, ensure_ascii=False))


def checks_content(checks: Iterable[Check]) -> shapes.Content:
    listed = [shapes.Check(name=c.name, status=c.status, detail=clean(c.detail), fix=clean(c.fix)) for c in checks]
    return {"ok": all(check["status"] != "fail" for check in listed), "checks": listed}


def _words(phrase: Phrase, spell: Callable[[Hint], str]) -> str:
    return clean("".join(word if isinstance(word, str) else spell(word) for word in phrase))


def _error(problem: Problem, spell: Callable[[Hint], str]) -> shapes.Error:
    error = shapes.Error(code=problem.code, message=clean(problem.what), fix=_words(problem.advice, spell))
    if problem.candidates:
        writer = _Writer(datetime.now().astimezone(), spell)
        error["candidates"] = [
            writer.person(each) if isinstance(each, Person) else _channel(each) for each in problem.candidates
        ]
    return error


def _conversation(place: Place) -> shapes.Conversation:
    if place.conversation is None:
        return {"id": None, "name": place.label, "kind": "dm" if len(place.people) == 1 else "group"}
    exists = " " not in place.conversation.id  # A channel that is still to be created has a stand-in.
    return {"id": place.conversation.id if exists else None, "name": place.label, "kind": place.conversation.kind}


def _channel(channel: Conversation) -> shapes.Conversation:
    return {"id": channel.id, "name": f"#{channel.name}", "kind": channel.kind}


def _listed_conversation(listed: ListedConversation) -> shapes.ListedConversation:
    conversation = listed.conversation
    return {
        "id": conversation.id,
        "name": listed.label,
        "kind": conversation.kind,
        "topic": listed.topic,
        "joined": listed.is_joined,
        "archived": conversation.archived,
        "shared": conversation.shared,
        "members": conversation.size,
    }


def _file(file: FileFacts) -> shapes.File:
    return {"id": file.id, "name": file.name, "mimetype": file.mimetype, "size": file.size, "link": file.link}


class _Writer:
    def __init__(self, now: datetime, spell: Callable[[Hint], str]) -> None:
        self._now = now
        self._spell = spell

    def content(self, record: Record) -> shapes.Content:
        match record:
            case Reading():
                return self._reading(record)
            case SearchResults():
                return self._messages_and_parents(record) | self._how_it_was_run(record)
            case Readings():
                each = [self._reading(reading) for reading in record.readings]
                return {
                    "messages": [message for content in each for message in content["messages"]],
                    "parents": [parent for content in each for parent in content["parents"]],
                }
            case News():
                return self._messages_and_parents(record)
            case Overview():
                return self._how_it_was_run(record) | {"overview": self._overview(record)}
            case ChosenMessages() | Pins():
                return {"messages": self._messages(record.messages)}
            case MessageText():
                return {"messages": self._messages([record.message])}
            case Unreads():
                return self._unreads(record)
            case ScheduledList():
                return self._scheduled(record)
            case FileContent():
                return {"file": _file_content(record)}
            case ConversationList():
                return {"conversations": [_listed_conversation(listed) for listed in record.conversations]}
            case PeopleList():
                return {"people": [self.person(person) for person in record.people]}
            case Profile():
                return {"people": [self._profile(record)]}
            case Account():
                return {"account": self._account(record), "checks": checks_content(record.warnings)["checks"]}
            case OwnStatus():
                return {"own_status": self._status(record.status)}
            case Diagnosis():
                return checks_content(record.checks)
            case Preview():
                steps = [self._step(step, "pending") for step in record.plan.steps]
                return {"status": "previewed", "steps": steps, "preview": Markdown(spell=self._spell)(record)}
            case Receipt():
                return self._receipt(record)
        raise TypeError(type(record).__name__)

    def _time(self, moment: int) -> str:
        return local(moment, self._now.tzinfo).isoformat()

    def _window(self, window: Window) -> shapes.Window:
        since, latest = (None if moment is None else self._time(moment) for moment in window)
        return {"since": since, "latest": latest, "zone": str(self._now.tzinfo)}

    def _message(self, message: ShownMessage) -> shapes.Message:
        author = message.author
        return {
            "ref": message.ref,
            "ts": message.ts,
            "thread_ts": as_ts(message.root) if message.is_reply or message.reply_count else None,
            "time": self._time(message.at),
            "conversation": _conversation(message.place),
            "author": {"id": author.id, "handle": author.handle or None, "name": author.name, "bot": author.is_bot},
            "text": message.body.text,
            "link": message.link,
            "reactions": [
                {"emoji": each.emoji, "count": each.total, "mine": each.is_mine, "by": [p.handle for p in each.others]}
                for each in message.reactions
            ],
            "files": [_file(file) for file in message.files],
            "reply_count": message.reply_count,
            "last_reply_time": self._time(message.last_reply_at) if message.last_reply_at else None,
            "edited": message.is_edited,
            "pinned": message.is_pinned,
        }

    def _messages(self, messages: Iterable[ShownMessage]) -> list[shapes.Message]:
        return [self._message(message) for message in messages]

    def _parents(self, parents: Iterable[ShownMessage], messages: Iterable[ShownMessage]) -> list[shapes.Message]:
        """Each once, and none that is among the messages."""
        shown = {message.link for message in messages}
        return self._messages({parent.link: parent for parent in parents if parent.link not in shown}.values())

    def _reading(self, page: Reading) -> shapes.Content:
        # A thread's parent comes again on a later page only as context, but a reply sent to the channel comes twice.
        once_each = {message.at: message for message in page.messages}
        content: shapes.Content = {
            "conversation": _conversation(page.place),
            "window": self._window(page.window),
            "messages": self._messages(once_each[at] for at in sorted(once_each)),
            "parents": self._parents(page.parents, page.messages),
        }
        if page.totals:
            content["total"] = {"count": page.totals.messages, "exact": page.totals.is_exact}
        if page.keep_waiting:
            content["wait_cursor"] = page.keep_waiting
        return content

    def _messages_and_parents(self, page: SearchResults | News) -> shapes.Content:
        return {"messages": self._messages(page.messages), "parents": self._parents(page.parents, page.messages)}

    def _how_it_was_run(self, page: SearchResults | Overview) -> shapes.Content:
        people = [self.person(person) for person in page.people_meant]
        content: shapes.Content = {"window": self._window(page.window), "people": people}
        if page.total:
            content["total"] = {"count": page.total.hits, "exact": page.total.is_exact}
        if page.loosened_to:
            content["loosened_to"] = page.loosened_to
        return content

    def _overview(self, page: Overview) -> shapes.Overview:
        return {
            "counted": page.counted,
            "counted_from": self._time(page.counted_from) if page.counted_from else None,
            "replies_not_counted": page.replies_not_opened,
            "period_seconds": page.period_length // SECOND,
            "periods": [{"start": self._time(at), "count": n, "from_bots": bots} for at, n, bots in page.periods],
            "conversations": [
                {"id": _conversation(place)["id"], "name": place.label, "count": n} for place, n in page.places
            ],
            "speakers": [{"id": author.id, "name": author.label, "count": n} for author, n in page.speakers],
            "companions": [{"id": person.id, "name": person.label, "count": n} for person, n in page.companions],
            "threads": [
                {"parent": self._message(parent), "last_reply": self._message(last) if last else None}
                for parent, last in page.threads
            ],
            "runs": [
                {"first": self._message(first), "count": n, "until": self._time(until)} for first, n, until in page.runs
            ],
            "landmarks": self._messages(page.landmarks),
        }

    def _unreads(self, page: Unreads) -> shapes.Content:
        def marked(unread: Unread) -> shapes.Message:
            message = self._message(unread.message)
            message["section"] = _SECTIONS[unread.urgency]
            message["may_be_read"] = unread.may_be_read
            message["from_search"] = unread.is_from_search
            return message

        parents = filter(None, (unread.parent for unread in page.unreads))
        return {
            "window": self._window(Window(page.question.since)),
            "coverage": {"checked": page.coverage.checked, "total": page.coverage.total, "age": page.coverage.age},
            "backlogs": [self._backlog(backlog) for backlog in page.backlogs],
            "messages": [marked(unread) for unread in page.unreads],
            "parents": self._parents(parents, (unread.message for unread in page.unreads)),
        }

    def _backlog(self, backlog: Backlog) -> shapes.Backlog:
        return {
            "conversation": _conversation(backlog.place),
            "count": backlog.messages,
            "exact": backlog.is_exact,
            "since": self._time(backlog.since) if backlog.messages else None,
            "busiest_thread": self._message(backlog.busiest_thread) if backlog.busiest_thread else None,
        }

    def _scheduled(self, page: ScheduledList) -> shapes.Content:
        scheduled = [
            shapes.Scheduled(
                id=item.id,
                time=self._time(item.at),
                conversation=_conversation(item.place),
                text=item.body.text,
                text_is_cut=item.is_cut,
            )
            for item in page.scheduled
        ]
        return {"scheduled": scheduled}

    def _status(self, status: Status) -> shapes.Status | None:
        if not status.is_set:
            return None
        until = self._time(status.until) if status.until else None
        return {"emoji": clean(status.emoji), "text": clean(status.text), "until": until}

    def person(self, person: Person) -> shapes.Person:
        return {
            "id": person.id,
            "handle": person.handle,
            "name": person.real_name,
            "display_name": person.display_name,
            "deactivated": person.deleted,
            "external": person.external,
            "bot": person.bot,
            "title": clean(person.title) or None,
            "email": clean(person.email) or None,
            "zone": clean(person.zone) or None,
            "status": self._status(Status.of(person)),
        }

    def _profile(self, profile: Profile) -> shapes.Person:
        person = self.person(profile.person)
        if profile.channels is not None:
            person["channels"] = [_channel(channel) for channel in profile.channels]
        return person

    def _account(self, account: Account) -> shapes.Account:
        me, settings = account.me, account.settings
        return {
            "id": me.id,
            "handle": me.handle,
            "bot": me.is_bot,
            "workspace": me.team,
            "workspace_id": me.team_id,
            "url": me.url,
            "profile": settings.profile,
            "demo": settings.demo,
            "mode": settings.mode,
            "zone": str(self._now.tzinfo),
            "time": self._now.isoformat(timespec="seconds"),
        }

    def _step(self, step: Step, outcome: Literal["pending", "done", "not_done", "unknown"]) -> shapes.Step:
        from agy_slack.present.wording.previews import headline  # It imports every kind of step.

        conversation = _conversation(step.where) if step.where else None
        shape = shapes.Step(
            kind=step.kind, outcome=outcome, summary=headline(step, self._now), conversation=conversation
        )
        if draft := step.outgoing:
            shape["text"] = concealed(draft.printed.text) if step.credential() else draft.printed.text
            shape["pings"] = [ping.label for ping in draft.pings]
            shape["urls"] = list(draft.urls)
        return shape

    def _outcome(self, outcome: Outcome) -> shapes.Step:
        from agy_slack.present.wording.receipts import warnings_of

        shape, effect = self._step(outcome.step, outcome.status), outcome.effect
        if effect.conversation and shape["conversation"]:
            shape["conversation"]["id"] = effect.conversation.id
        if effect.message:
            shape["ref"], shape["ts"] = effect.ref, effect.message.ts
        if effect.link:
            shape["link"] = effect.link
        if effect.id:
            shape["id"] = effect.id
        if outcome.problem:
            shape["error"] = _error(outcome.problem, self._spell)
        else:
            shape["warnings"] = warnings_of(outcome)
        return shape

    def _receipt(self, receipt: Receipt) -> shapes.Content:
        content: shapes.Content = {}
        if receipt.with_status("unknown"):
            content["status"] = "unknown"
        elif receipt.with_status("done"):
            content["status"] = "partial" if receipt.problem else "done"
        content["steps"] = [self._outcome(outcome) for outcome in receipt.outcomes]
        if receipt.problem:
            content["error"] = _error(receipt.problem, self._spell)
        return content


def _file_content(page: FileContent) -> shapes.FileContent:
    image = page.image
    return {
        **_file(page.file),
        "text": page.excerpt.text if page.excerpt else None,
        "image": base64.b64encode(image.data).decode() if image else None,
        "image_type": image.mime_type if image else None,
    }
