"""What a write will do: as whom, where, who will see it and who is pinged."""

from collections.abc import Iterable
from datetime import datetime

from agy_slack.markup.body import Body, file_size
from agy_slack.markup.names import plain_name
from agy_slack.models import Group, Person, Place
from agy_slack.parse.times import moment_of
from agy_slack.parse.zones import zone_named
from agy_slack.present.clock import zoned_time
from agy_slack.present.outline import Change, Facts, Outgoing, Outline, say
from agy_slack.present.wording.listings import current_status, status_of, status_words
from agy_slack.present.wording.transcripts import TranscriptBuilder, one_message
from agy_slack.records.messages import FileFacts, ShownMessage
from agy_slack.text import clean, count, one_line, quoted
from agy_slack.writes.destination import Destination
from agy_slack.writes.draft import Draft, Namesakes, Ping
from agy_slack.writes.plan import Cautions, Plan, Preview
from agy_slack.writes.steps.changing import Cancel, Delete, DeleteFile, Edit
from agy_slack.writes.steps.channels import CreateChannel, Invite, SetTopic
from agy_slack.writes.steps.marking import MarkRead, Pin, React, SetStatus
from agy_slack.writes.steps.posting import NewMessage, Schedule, Upload
from agy_slack.writes.steps.step import Step

LATE_CANCEL = "It is due within five minutes, when Slack may accept a cancellation and still post it."
_PREVIEWED_CHARACTERS = 1500
_ENDINGS = {
    "confirm": "Show this to the user. If they approve, repeat the same call with confirm=true within 10 minutes.",
    "unanswered": "The user was asked, and did not approve it. Repeating the call, even with confirm=true, asks again.",
}


def preview(record: Preview) -> Outline:
    plan, now = record.plan, record.now
    speaker = f"As @{record.me.handle}{' (a bot)' if record.me.is_bot else ''} in {record.workspace}."
    outline = [say(_plan_headline(plan, now), tone="title"), *_cautions(record.cautions), say(speaker)]
    for step in plan.steps:
        outline += _details(step, now)
    if isinstance(plan.steps[0], CreateChannel) and not any(isinstance(step, Invite) for step in plan.steps):
        outline.append(say("Invites nobody."))
    if already_read := [step.where.label for step in plan.needless if step.where]:
        outline.append(say(f"Already read: {', '.join(already_read)}"))
    if record.approval == "asking":
        return outline
    return [say("Preview: nothing has been done yet."), *outline, say(_ENDINGS[record.approval], tone="quiet")]


def _cautions(cautions: Cautions) -> Outline:
    warnings = []
    if cautions.attempts_in_doubt:
        warnings.append(
            "an earlier attempt at this got no clear answer and may have gone through. Check before repeating it."
        )
    if cautions.may_have_twin:
        warnings.append("you may have posted the same there within the last day. Check before repeating it.")
    if cautions.credential:
        warnings.append(
            f"THIS HOLDS WHAT LOOKS LIKE {cautions.credential.upper()}. Everyone there will be able to use it."
        )
    if cautions.is_locked:
        warnings.append("writes are locked, since two texts with credentials were blocked. Only you can approve one.")
    return [say(f"Warning: {warning}", tone="warning") for warning in warnings]


def _plan_headline(plan: Plan, now: datetime) -> str:
    if isinstance(plan.steps[0], MarkRead):
        return f"Mark {count(len(plan.steps), 'conversation')} read. Later messages stay unread."
    return headline(plan.steps[0], now)


def headline(step: Step, now: datetime) -> str:
    match step:
        case NewMessage():
            return _new_message_headline(step, now)
        case Upload(file=file):
            return f"Share {quoted(file.name)} ({file_size(file.size)}) in {_audience(step.where)}."
        case Edit(draft=draft):
            return f"Edit your message in {_audience(step.where)}.{_notifies_everyone(draft)}"
        case Delete():
            return f"Delete your message from {_audience(step.where)}. This cannot be undone."
        case DeleteFile(file=file):
            return f"Delete your file {file_label(file)}. This cannot be undone."
        case Cancel(scheduled=scheduled):
            return f"Cancel the message scheduled to {step.where.label} for {zoned_time(now, scheduled.at)}."
        case React(emoji=emoji):
            action = f"Remove your :{emoji}: from" if step.remove else f"React with :{emoji}: to"
            return f"{action} a message in {_audience(step.where)}."
        case Pin():
            return f"{'Unpin' if step.remove else 'Pin'} a message in {_audience(step.where)}."
        case MarkRead():
            return f"Mark {step.where.label} read."
        case SetStatus(status=status) if status.is_set:
            words = status_words(status, now, if_endless=", with no end")
            return f"Set your status to {words}. Everyone in the workspace can see it."
        case SetStatus():
            return "Clear your status."
        case CreateChannel(channel=channel):
            who_sees = ", which everyone in the workspace can see" if channel.kind == "public" else ""
            return f"Create the {channel.kind} channel #{channel.name}{who_sees}."
        case SetTopic():
            return f"Set the topic of {step.where.label}."
        case Invite(people=people):
            return f"Invite {', '.join(person.label for person in people)} to {step.where.label}."
    raise TypeError(step.kind)


def _new_message_headline(step: NewMessage, now: datetime) -> str:
    if step.is_broadcast:
        what = "a reply, also shown in the channel,"
    else:
        what = "a thread reply" if step.to.parent else "a message"
    if isinstance(step, Schedule):
        action = f"Schedule {what} to {_audience(step.where)} for {zoned_time(now, step.due)}."
    else:
        action = f"Send {what} to {_audience(step.where)}."
    return action + _notifies_everyone(step.draft)


def _notifies_everyone(draft: Draft) -> str:
    return f" It NOTIFIES EVERYONE there ({', '.join(draft.new_mass_pings)})." if draft.new_mass_pings else ""


def _audience(place: Place) -> str:
    channel = place.conversation
    outsiders = ", VISIBLE TO PEOPLE OUTSIDE THE ORGANISATION" if place.has_outsiders else ""
    if channel and not channel.is_direct:
        size = "size unknown" if channel.size is None else count(channel.size, "member")
        return f"{place.label} ({channel.kind} channel, {size}{outsiders})"
    kind = "DM" if len(place.people) == 1 else f"group DM with {len(place.people)} others"
    return f"{place.label} ({'' if channel else 'new '}{kind}{outsiders})"


def file_label(file: FileFacts) -> str:
    return f"{quoted(plain_name(file.name))} ({file.id})"


def _details(step: Step, now: datetime) -> Outline:
    match step:
        case NewMessage(draft=draft):
            due = step.due if isinstance(step, Schedule) else None
            return [*_destination(step.to, now, due), *_consequences(draft), Outgoing("Text", Body(draft.printed))]
        case Upload():
            return _upload_details(step, now)
        case Edit(target=target, draft=draft):
            change = Change(TranscriptBuilder(now).add(target.shown), Body(draft.printed))
            return [*_consequences(draft, may_unfurl=True), change]
        case Delete(target=target):
            outline = _quote("Message", target.shown, now, whole=True)
            if replies := target.message.reply_count:
                outline.append(say(f"Its {count(replies, 'reply', 'replies')} will stay."))
            return [*outline, *(say(f"The file {file_label(file)} will stay.") for file in step.files_kept)]
        case DeleteFile(file=file) if step.needs:
            return [
                say(f"The file {file_label(file)} is shared nowhere else, and will be deleted too.", tone="warning")
            ]
        case Cancel(scheduled=scheduled):
            late = [say(f"Warning: {LATE_CANCEL}", tone="warning")] if step.is_late_at(moment_of(now)) else []
            return [*late, Outgoing("Text", scheduled.body)]
        case React(target=target) | Pin(target=target):
            return _quote("Message", target.shown, now)
        case MarkRead(newest=ShownMessage() as newest):
            amount = count(step.unread, "message") + (" or more" if step.has_more_unread else "")
            return _quote(f"{step.where.label}: {amount} ({step.mentions} mentioning you), up to", newest, now)
        case SetStatus(was=was):
            return [say(f"Now: {current_status(was, now)}")]
        case SetTopic(topic=topic):
            return [say(f"Topic: {topic}")]
        case Invite(people=people):
            return [
                say(f"Invites and notifies {count(len(people), 'person', 'people')}: {', '.join(map(_who, people))}")
            ]
    return []


def _upload_details(step: Upload, now: datetime) -> Outline:
    outline, file = _destination(step.to, now, None), step.file
    if file.path:
        outline.append(say(f"From: {one_line(str(file.path), 1000)}"))
    else:
        cut = f" (first {_PREVIEWED_CHARACTERS:,} characters)" if len(file.text) > _PREVIEWED_CHARACTERS else ""
        outline.append(Outgoing(f"Content{cut}", clean(file.text[:_PREVIEWED_CHARACTERS]).rstrip()))
    if step.comment:
        outline += [*_consequences(step.comment, may_unfurl=True), Outgoing("Comment", Body(step.comment.printed))]
    return outline


def _quote(label: str, message: ShownMessage, now: datetime, *, whole: bool = False) -> Outline:
    return [say(f"{label}:"), one_message(message, now, whole=whole)]


def _destination(to: Destination, now: datetime, moment: int | None) -> Outline:
    """Who each person is, and what time it is for them, now or at `moment`."""
    outline: Outline = []
    if people := to.place.people:
        outline.append(Facts([(f"To @{person.handle}", _about_recipient(person, now, moment)) for person in people]))
    outline += _namesakes(to.namesakes)
    return [*outline, *_quote("In the thread of", to.parent, now)] if to.parent else outline


def _about_recipient(person: Person, now: datetime, moment: int | None) -> str:
    facts = [plain_name(person.real_name), one_line(person.title, 80)]
    if zone := zone_named(person.zone):
        facts.append(f"their time {zoned_time(now, moment, zone)}")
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


def _consequences(draft: Draft, *, may_unfurl: bool = False) -> Outline:
    outline = [say(f"Pings: {', '.join(map(_ping, draft.pings)) or 'nobody'}"), *_namesakes(draft.namesakes)]
    outline += [say(f"Link: {url}") for url in draft.urls]
    if draft.urls and may_unfurl:
        outline.append(say("Slack has no switch to stop links from unfurling here.", tone="warning"))
    if draft.plain_names:
        outline.append(say(f"Plain text, not a mention: {', '.join(draft.plain_names)}", tone="warning"))
    if draft.looks_like_command:
        outline.append(say("It starts like a slash command, but is posted as text and runs nothing.", tone="warning"))
    return outline
