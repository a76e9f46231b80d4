"""What became of each step of a write."""

from datetime import datetime

from agy_slack.errors import Hint, Phrase, Problem
from agy_slack.present.clock import zoned_time
from agy_slack.present.outline import Outline, RawTimestamp, Sentence, say
from agy_slack.present.wording.listings import status_words
from agy_slack.present.wording.previews import LATE_CANCEL, file_label, headline
from agy_slack.present.wording.transcripts import TranscriptBuilder
from agy_slack.text import quoted
from agy_slack.writes.plan import Outcome, Receipt
from agy_slack.writes.steps.changing import Cancel, Delete, DeleteFile, Edit, OnMessage
from agy_slack.writes.steps.channels import CreateChannel, Invite, OnChannel, SetTopic
from agy_slack.writes.steps.marking import MarkRead, Pin, React, SetStatus
from agy_slack.writes.steps.posting import Post, Schedule, Upload
from agy_slack.writes.steps.step import Evidence, Step

_CHECK_FIRST = " It may have gone through, and was not tried again. Check first; a retry needs a fresh preview."


def receipt(record: Receipt) -> Outline:
    outcomes, demo = record.outcomes, " (demo)" if record.is_demo else ""
    done = record.with_status("done")
    outline: Outline = []
    if record.is_repeat:
        outline.append(say("Already sent; nothing was done again.", tone="title"))
    elif done and record.problem:
        state = "Partly unknown" if record.with_status("unknown") else "Partly done"
        outline.append(say(f"{state}{demo}: {len(done)} of {len(outcomes)} steps are done.", tone="title"))
    for outcome in outcomes:
        # Where there are several steps, one that failed must say which it is.
        which = f"{headline(outcome.step, record.now)} " if len(outcomes) > 1 else ""
        why = outcome.problem or Problem("")
        if outcome.status == "done":
            outline += [Sentence(done_words(outcome, record), "success"), *_warnings(outcome)]
        elif outcome.status == "not_done":
            outline += [say(f"Not done{demo}: {which}", *why.phrase, tone="warning"), *_how_to_finish(outcome, record)]
        else:
            outline.append(say(f"Outcome unknown{demo}: {which}{why.what}{_CHECK_FIRST}", tone="warning"))
            outline += _evidence(outcome, record.now)
    if record.can_be_finished and done:
        outline.append(
            say("Within 10 minutes of the preview, the same call with confirm=true does only what is not done.")
        )
    if record.is_demo and done:
        outline.append(say("This is the demo workspace: nothing reached real Slack.", tone="quiet"))
    return outline


def done_words(outcome: Outcome, record: Receipt) -> Phrase:
    step, effect = outcome.step, outcome.effect
    where = step.where.label if step.where else ""
    match step:
        case Post() if effect.message:
            in_thread = " in the thread" if effect.message.is_reply else ""
            reference = "" if effect.ref == effect.message.ts else f" as {effect.ref}"
            return (
                f"Sent to {where}{in_thread}{reference}",
                RawTimestamp(f", ts {effect.message.ts}"),
                f": {effect.link}",
            )
        case Schedule():
            cancel = Hint("slack_delete", message=effect.id)
            return (f"Scheduled to {where} for {zoned_time(record.now, step.due)}. To cancel: ", cancel)
        case Upload():
            return (f"Shared {quoted(step.file.name)} in {where} as file {effect.id}. {effect.link}".rstrip(),)
        case Edit():
            return (f"Edited your message in {where}: {effect.link}",)
        case Delete():
            return ("Deleted your message", RawTimestamp(f" {step.target.message.ts}"), f" from {where}.")
        case DeleteFile():
            return (f"Deleted your file {file_label(step.file)}.",)
        case Cancel():
            verb = "Asked Slack to cancel" if effect.may_not_hold else "Cancelled"
            return (f"{verb} {effect.id}, the message to {where} for {zoned_time(record.now, step.scheduled.at)}.",)
        case React() if effect.was_already_so:
            return (f"Nothing to change ({'no reaction' if step.remove else 'already reacted'}): {effect.link}",)
        case React():
            return (f"{'Removed' if step.remove else 'Reacted with'} :{step.emoji}: in {where}: {effect.link}",)
        case Pin() if effect.was_already_so:
            return (f"Nothing to change ({'not pinned' if step.remove else 'already pinned'}): {effect.link}",)
        case Pin():
            return (f"{'Unpinned' if step.remove else 'Pinned'} in {where}: {effect.link}",)
        case MarkRead() if effect.was_already_so:
            return (f"Already read: {where}.",)
        case MarkRead():
            return (f"Marked {where} read up to {zoned_time(record.now, step.up_to)}.",)
        case SetStatus(status=status) if status.is_set:
            return (
                f"Status in {record.me.team} set to {status_words(status, record.now, if_endless=', with no end')}.",
            )
        case SetStatus():
            return (f"Status in {record.me.team} cleared.",)
        case CreateChannel():
            return (f"Created {where} ({effect.id}): {effect.link}",)
        case SetTopic():
            return ("Topic set.",)
        case Invite():
            return (f"Invited: {', '.join(person.label for person in step.people)}",)
    raise TypeError(step.kind)


def warnings_of(outcome: Outcome) -> list[str]:
    """About a step that was done. `write` mode has no preview, so what matters most of that is said here too."""
    step, effect = outcome.step, outcome.effect
    warnings = []
    if isinstance(step, Post) and step.to.parent and effect.message and not effect.message.is_reply:
        warnings.append("Warning: its parent vanished just then, so it is at the top level.")
    if effect.may_not_hold:
        warnings.append(f"Warning: {LATE_CANCEL} Check afterwards, and delete it if it did.")
    if draft := step.outgoing:
        if unknown := [name for name in draft.plain_names if name.startswith("@")]:
            warnings.append(f"Not a mention, so nobody was notified: {', '.join(unknown)}")
        if draft.looks_like_command:
            warnings.append("It starts like a slash command, but is only text and ran nothing.")
    return warnings


def _warnings(outcome: Outcome) -> Outline:
    return [say(warning, tone="warning") for warning in warnings_of(outcome)]


def _how_to_finish(outcome: Outcome, record: Receipt) -> Outline:
    if isinstance(outcome.step, DeleteFile) and outcome.step.needs and record.with_status("done"):
        return [say("To delete it later: ", Hint("slack_delete", message=outcome.step.file.id))]
    return []


def _evidence(outcome: Outcome, now: datetime) -> Outline:
    evidence = outcome.evidence
    if isinstance(evidence, Problem):
        return [say(f"Slack could not be read to check: {evidence.what}")]
    if isinstance(evidence, Evidence):
        label = evidence.place.label
        if not evidence.own_messages:
            return [say(f"You have no message in {label} since the attempt, though it could still arrive.")]
        builder = TranscriptBuilder(now)
        for message in evidence.own_messages:
            builder.add(message, excerpt="short")
        return [say(f"Your messages in {label} since just before the attempt:"), builder.done()]
    return [say("To check: ", _way_to_check(outcome.step))]


def _way_to_check(step: Step) -> Hint:
    match step:
        case OnMessage():
            return Hint("slack_read", message=step.target.shown.link)
        case DeleteFile():
            return Hint("slack_read", file=step.file.id)
        case OnChannel():
            return Hint("slack_channels", query=step.channel.name)
        case MarkRead():
            return Hint("slack_unreads")
        case SetStatus():
            return Hint("slack_status")
    return Hint("slack_read", scheduled=True)
