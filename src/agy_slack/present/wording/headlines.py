"""What a step will do and who will see it, in one sentence."""

from datetime import datetime

from agy_slack.markup.names import plain_name
from agy_slack.models import Place
from agy_slack.present.clock import zoned_time
from agy_slack.present.wording.listings import status_words
from agy_slack.records.messages import FileFacts
from agy_slack.text import count, file_size, quoted
from agy_slack.writes.draft import Draft
from agy_slack.writes.steps.any_method import CallMethod
from agy_slack.writes.steps.availability import SetStatus, Snooze
from agy_slack.writes.steps.canvases import AppendToCanvas, ChangeCanvas, CreateCanvas, ReplaceCanvas
from agy_slack.writes.steps.changing import Cancel, Delete, DeleteFile, Edit
from agy_slack.writes.steps.channels import ChangeStanding, CreateChannel, Invite, Rename, SetTopic
from agy_slack.writes.steps.later import AddToLater, MoveInLater
from agy_slack.writes.steps.marking import MarkRead, Pin, React
from agy_slack.writes.steps.posting import NewMessage, Schedule, Upload
from agy_slack.writes.steps.step import Step


def headline(step: Step, now: datetime) -> str:
    match step:
        case NewMessage():
            return _new_message_headline(step, now)
        case Upload(file=file):
            return f"Share {quoted(file.name)} ({file_size(file.size)}) in {audience(step.where)}."
        case Edit(draft=draft):
            return f"Edit your message in {audience(step.where)}.{_notifies_everyone(draft)}"
        case Delete():
            return f"Delete your message from {audience(step.where)}. This cannot be undone."
        case DeleteFile(file=file):
            return f"Delete your file {file_label(file)}. This cannot be undone."
        case Cancel(scheduled=scheduled):
            return f"Cancel the message scheduled to {step.where.label} for {zoned_time(now, scheduled.at)}."
        case React():
            return f"{reacting(step)} a message in {audience(step.where)}."
        case Pin():
            return f"{'Unpin' if step.remove else 'Pin'} a message in {audience(step.where)}."
        case MarkRead():
            return f"Mark {step.where.label} {'read' if step.is_forwards else 'unread again'}."
        case SetStatus(status=status) if status.is_set:
            words = status_words(status, now, if_endless=", with no end")
            return f"Set your status to {words}. Everyone in the workspace can see it."
        case SetStatus():
            return "Clear your status."
        case CreateChannel(channel=channel):
            who_sees = ", which everyone in the workspace can see" if channel.kind == "public" else ""
            return f"Create the {channel.kind} channel #{channel.name}{who_sees}."
        case SetTopic():
            return f"{'Set' if step.topic else 'Clear'} the topic of {audience(step.where)}."
        case Invite(people=people):
            return f"Invite {', '.join(person.label for person in people)} to {audience(step.where)}."
        case Rename():
            return f"Rename {audience(step.where)} to #{step.name}."
        case ChangeStanding():
            return f"{step.action.capitalize()} {audience(step.where)}."
        case Snooze() if step.until:
            return f"Pause your notifications until {zoned_time(now, step.until)}."
        case Snooze():
            return "Resume your notifications."
        case AddToLater():
            due = f", due {zoned_time(now, step.due)}" if step.due else ""
            return f"{'Save a message' if step.target else 'Add a to-do'} to Later{due}. Only you can see it."
        case MoveInLater() if step.is_done:
            return f"Mark {step.id} done in Later."
        case MoveInLater() if step.snoozed_until:
            return f"Snooze {step.id} in Later until {zoned_time(now, step.snoozed_until)}."
        case MoveInLater():
            return f"Open {step.id} in Later again."
        case CreateCanvas():
            where = f" in {audience(step.where)}" if step.where else ", which only you can see until you share it"
            return f"Create the canvas {quoted(step.title)}{where}."
        case AppendToCanvas():
            return f"Add to the end of the canvas {_canvas(step)}."
        case ReplaceCanvas():
            return f"Replace the whole content of the canvas {_canvas(step)}. This cannot be undone."
        case CallMethod():
            where = f" on {', '.join(map(audience, step.places))}" if step.places else ""
            return f"Call Slack's {step.method.name}{where}. It is taken to be a write, and cannot be undone here."
    raise TypeError(step.kind)


def reacting(step: React) -> str:
    return f"Remove your :{step.emoji}: from" if step.remove else f"React with :{step.emoji}: to"


def _canvas(step: ChangeCanvas) -> str:
    label = file_label(step.canvas.facts)
    if not step.places:
        return f"{label} (Slack does not say who can see it)"
    return f"{label}, shared in {', '.join(map(audience, step.places))}"


def _new_message_headline(step: NewMessage, now: datetime) -> str:
    if step.is_broadcast:
        what = "a reply, also shown in the channel,"
    else:
        what = "a thread reply" if step.to.parent else "a message"
    if isinstance(step, Schedule):
        action = f"Schedule {what} to {audience(step.where)} for {zoned_time(now, step.due)}."
    else:
        action = f"Send {what} to {audience(step.where)}."
    return action + _notifies_everyone(step.draft)


def _notifies_everyone(draft: Draft) -> str:
    return f" It NOTIFIES EVERYONE there ({', '.join(draft.new_mass_pings)})." if draft.new_mass_pings else ""


def audience(place: Place) -> str:
    channel = place.conversation
    outsiders = ", VISIBLE TO PEOPLE OUTSIDE THE ORGANISATION" if place.has_outsiders else ""
    if channel and not channel.is_direct:
        size = "size unknown" if channel.size is None else count(channel.size, "member")
        return f"{place.label} ({channel.kind} channel, {size}{outsiders})"
    kind = "DM" if len(place.people) == 1 else f"group DM with {len(place.people)} others"
    return f"{place.label} ({'' if channel else 'new '}{kind}{outsiders})"


def file_label(file: FileFacts) -> str:
    return f"{quoted(plain_name(file.name))} ({file.id})"
