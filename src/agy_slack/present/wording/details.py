"""What else a person must know of a step before approving it."""

import difflib
import json
import re
from collections.abc import Iterable
from datetime import datetime

from agy_slack.markup.body import Body
from agy_slack.markup.inline import urls_in
from agy_slack.markup.mrkdwn import unescape
from agy_slack.markup.names import plain_name
from agy_slack.models import Group, Person, Place
from agy_slack.parse.times import moment_of
from agy_slack.parse.zones import zone_named
from agy_slack.present.clock import zoned_time
from agy_slack.present.outline import Change, Document, Facts, Outgoing, Outline, say
from agy_slack.present.wording.extras import later_table, names_taken
from agy_slack.present.wording.headlines import file_label
from agy_slack.present.wording.listings import current_status, pause_end, presence_words, status_of
from agy_slack.present.wording.transcripts import TranscriptBuilder, one_message
from agy_slack.records.listings import Presence
from agy_slack.records.messages import ShownMessage
from agy_slack.text import clean, count, one_line
from agy_slack.writes.destination import Destination
from agy_slack.writes.draft import Draft, Namesakes, Ping
from agy_slack.writes.steps.any_method import CallMethod
from agy_slack.writes.steps.availability import SetStatus, Snooze
from agy_slack.writes.steps.canvases import OnCanvas, ReplaceCanvas
from agy_slack.writes.steps.changing import Cancel, Delete, DeleteFile, Edit
from agy_slack.writes.steps.channels import ChangeStanding, CreateChannel, Invite, SetTopic
from agy_slack.writes.steps.later import AddToLater, MoveInLater
from agy_slack.writes.steps.marking import MarkRead, Pin, React
from agy_slack.writes.steps.posting import NewMessage, Schedule, Upload
from agy_slack.writes.steps.step import Step

LATE_CANCEL = "It is due within five minutes, when Slack may accept a cancellation and still post it."
_PREVIEWED_CHARACTERS = 1500


def details(step: Step, now: datetime) -> Outline:
    match step:
        case NewMessage(draft=draft):
            due = step.due if isinstance(step, Schedule) else None
            return [
                *_destination(step.to, now, due),
                *_consequences(draft, step.to.place),
                Outgoing("Text", Body(draft.printed)),
            ]
        case Upload():
            return _upload_details(step, now)
        case Edit(target=target, draft=draft):
            change = Change(TranscriptBuilder(now).add(target.shown), Body(draft.printed))
            return [*_consequences(draft, target.place, may_unfurl=True), change]
        case Delete(target=target):
            return [*quote("Message", target.shown, now, whole=True), *what_stays(step, "Its")]
        case DeleteFile(file=file) if isinstance(step.needs, Delete):
            return [
                say(f"The file {file_label(file)} is shared nowhere else, and will be deleted too.", tone="warning")
            ]
        case Cancel(scheduled=scheduled):
            late = [say(f"Warning: {LATE_CANCEL}", tone="warning")] if step.is_late_at(moment_of(now)) else []
            return [*late, Outgoing("Text", scheduled.body)]
        case React(target=target) | Pin(target=target):
            return quote("Message", target.shown, now)
        case MarkRead(newest=ShownMessage() as newest):
            amount = count(step.unread, "message") + (" or more" if step.has_more_unread else "")
            return quote(f"{step.where.label}: {amount} ({step.mentions} mentioning you), up to", newest, now)
        case SetStatus(was=was):
            return [say(f"Now: {current_status(was, now)}")]
        case Snooze(was_until=int(until)) if until:
            return [say(f"Now: paused until {pause_end(now, until)}.")]
        case SetTopic(topic=topic, channel=channel):
            before: Outline = (
                [Facts([("Now", one_line(unescape(channel.own_topic), 250))])] if channel.own_topic else []
            )
            return [*before, say(f"Topic: {one_line(unescape(topic), 250) or 'none'}")]
        case ChangeStanding():
            return [say(_standing_consequence(step))]
        case AddToLater(target=target):
            return quote(f"From {target.place.label}", target.shown, now) if target else [Outgoing("To-do", step.title)]
        case MoveInLater(item=item) if item:
            return [later_table((item,), now)]
        case OnCanvas():
            return _canvas_details(step)
        case CallMethod():
            return _call_details(step)
        case Invite(people=people):
            who = f"Invites and notifies {count(len(people), 'person', 'people')}: {', '.join(map(_who, people))}"
            has_history = step.channel.kind == "private" and not isinstance(step.needs, CreateChannel)
            return [say(who), *([say("They will see its whole history.", tone="warning")] if has_history else [])]
    return []


def what_stays(step: Delete, whose: str) -> Outline:
    replies = step.target.message.reply_count
    outline: Outline = [say(f"{whose} {count(replies, 'reply', 'replies')} will stay.")] if replies else []
    return [*outline, *(say(f"The file {file_label(file)} will stay.") for file in step.files_kept)]


def _standing_consequence(step: ChangeStanding) -> str:
    if step.action == "leave" and step.channel.kind == "private":
        return "You will lose sight of it, and only a member can let you back in."
    return {
        "join": "Its members may see that you joined.",
        "leave": "Its members may see that you left.",
        "archive": "Nobody will be able to post there. Its history stays.",
        "unarchive": "Its members can post there again.",
    }[step.action]


def _canvas_details(step: OnCanvas) -> Outline:
    text = step.text
    outline: Outline = [say(f"Mentions: {', '.join(map(_ping, text.pings)) or 'nobody'}"), *_links(text.urls)]
    outline += _plain_names(text.plain_names)
    if not isinstance(step, ReplaceCanvas):
        return [*outline, Outgoing("Text", text.printed)]
    difference = _difference(clean(step.canvas.text).strip(), text.printed)
    kept_how = "Comments on it, and whatever Markdown cannot hold, may be lost."
    return [*outline, say(kept_how, tone="warning"), say("Changes:"), Document(difference or "None.", "canvas.diff")]


def _difference(before: str, after: str) -> str:
    diff = list(difflib.unified_diff(before.split("\n"), after.split("\n"), lineterm="", n=1))
    changes = diff[2:]  # The first two lines would name the files.
    return "\n".join("…" if line.startswith("@@") else line for line in changes).strip("\n")


def _plain_names(names: tuple[str, ...]) -> Outline:
    return [say(f"Plain text, not a mention: {', '.join(names)}", tone="warning")] if names else []


def _call_details(step: CallMethod) -> Outline:
    outline: Outline = [say(one_line(step.method.summary)), *names_taken(step.labels)]
    if re.search(r"<!(?:channel|here|everyone|group)\b|^broadcast$", step.words, re.MULTILINE):
        outline.append(say("It holds a mention that NOTIFIES EVERYONE there.", tone="warning"))
    outline += _links(urls_in(step.words))
    return [*outline, Outgoing("Arguments", json.dumps(step.arguments, ensure_ascii=False, indent=1))]


def _links(urls: Iterable[str]) -> Outline:
    return [say(f"Link: {url}") for url in urls]


def _upload_details(step: Upload, now: datetime) -> Outline:
    outline, file = _destination(step.to, now, None), step.file
    if file.path:
        outline.append(say(f"From: {one_line(str(file.path), 1000)}"))
    else:
        cut = f" (first {_PREVIEWED_CHARACTERS:,} characters)" if len(file.text) > _PREVIEWED_CHARACTERS else ""
        outline.append(Outgoing(f"Content{cut}", clean(file.text[:_PREVIEWED_CHARACTERS]).rstrip()))
    if step.comment:
        outline += [
            *_consequences(step.comment, step.to.place, may_unfurl=True),
            Outgoing("Comment", Body(step.comment.printed)),
        ]
    return outline


def quote(label: str, message: ShownMessage, now: datetime, *, whole: bool = False) -> Outline:
    return [say(f"{label}:"), one_message(message, now, whole=whole)]


def _destination(to: Destination, now: datetime, moment: int | None) -> Outline:
    """Who each person is, and what time it is for them, now or at `moment`."""
    outline: Outline = []
    if people := to.place.people:
        presences = dict(zip(people, to.presences, strict=False))
        about = {person: _about_recipient(person, presences.get(person), now, moment) for person in people}
        outline.append(Facts([(f"To @{person.handle}", facts) for person, facts in about.items()]))
    outline += _namesakes(to.namesakes)
    if to.parent:
        outline += quote("In the thread of", to.parent, now)
    if to.answered:
        outline += quote("In answer to", to.answered, now)
    return outline


def _about_recipient(person: Person, presence: Presence | None, now: datetime, moment: int | None) -> str:
    facts = [plain_name(person.real_name), one_line(person.title, 80)]
    if zone := zone_named(person.zone):
        facts.append(f"their time {zoned_time(now, moment, zone)}")
    if presence:
        facts.append(presence_words(presence, now, moment))
    if status := status_of(person):
        facts.append(f"status: {status}")
    return ", ".join(filter(None, facts))


def _namesakes(found: Iterable[Namesakes]) -> Outline:
    return [
        say(
            f"Note: @{owner.handle} is the handle of {_who(owner)}, not {' or '.join(map(_who, others[:3]))}.",
            tone="warning",
        )
        for owner, others in found
    ]


def _who(person: Person) -> str:
    name = plain_name(person.real_name)
    return f"{person.label} ({name})" if name else person.label


def _ping(ping: Ping) -> str:
    words = ping.label
    if isinstance(ping.whom, Group):
        words += f" ({count(len(ping.whom.members), 'person', 'people')})"
    elif ping.whom:
        words = _who(ping.whom)
    return f"{words} as before" if ping.was_there else words


def _is_outside_dm(ping: Ping, place: Place) -> bool:
    if not place.people or not isinstance(ping.whom, Person) or ping.whom.is_me:
        return False
    return all(person.id != ping.whom.id for person in place.people)


def _consequences(draft: Draft, place: Place, *, may_unfurl: bool = False) -> Outline:
    outsiders = [ping for ping in draft.pings if _is_outside_dm(ping, place)]
    pings = [ping for ping in draft.pings if ping not in outsiders]
    outline: Outline = [say(f"Pings: {', '.join(map(_ping, pings)) or 'nobody'}")]
    if outsiders:
        outline.append(say(f"Named, but not in this DM and so not notified: {', '.join(map(_ping, outsiders))}"))
    outline += _namesakes(draft.namesakes)
    outline += _links(draft.urls)
    if draft.urls and may_unfurl:
        outline.append(say("Slack has no switch to stop links from unfurling here.", tone="warning"))
    outline += _plain_names(draft.plain_names)
    if draft.looks_like_command:
        outline.append(say("It starts like a slash command, but is posted as text and runs nothing.", tone="warning"))
    return outline
