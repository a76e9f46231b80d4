"""The plan that takes back an entry of the log."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from agy_slack import budget
from agy_slack.errors import BadInput, Hint, Phrase
from agy_slack.records.log import LogEntry, LoggedStep
from agy_slack.text import count
from agy_slack.workspace.closed import check_open
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.chaining import chained, remade
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.availability import SetStatus, Snooze
from agy_slack.writes.steps.changing import Cancel, Delete, DeleteFile, Edit
from agy_slack.writes.steps.channels import ChangeStanding, CreateChannel, Invite, Rename, SetTopic
from agy_slack.writes.steps.later import AddToLater, MoveInLater
from agy_slack.writes.steps.marking import MarkRead, Pin, React
from agy_slack.writes.steps.posting import Post, Schedule, Upload
from agy_slack.writes.steps.step import CannotUndo, Step, Undoing

_WITH_ONE_NAME = (Post, Schedule, Upload, Edit, Delete, DeleteFile, Cancel, SetStatus, Snooze, AddToLater)
_BY_LOG_KIND: dict[str, type[Step]] = {
    **{kind.kind: kind for kind in (*_WITH_ONE_NAME, CreateChannel, SetTopic, Rename, Invite)},
    **dict.fromkeys(("react", "unreact"), React),
    **dict.fromkeys(("pin", "unpin"), Pin),
    **dict.fromkeys(("mark_read", "mark_unread"), MarkRead),
    **dict.fromkeys(("join", "leave", "archive", "unarchive"), ChangeStanding),
    **dict.fromkeys(("later_done", "later_snooze", "later_reopen"), MoveInLater),
}


async def undoing(workspace: Workspace, entry: LogEntry) -> Plan:
    reached_slack = [step for step in reversed(entry.steps) if step.outcome in ("done", "unknown")]
    left = [step for step in reached_slack if not step.is_undone]
    if not left:
        why = "has been undone already" if reached_slack else "changed nothing in Slack"
        raise CannotUndo(f"Entry {entry.id} {why}.", Hint("slack_undo"), " lists the others.")

    reopened = {step.channel for step in left if step.kind == "archive"}
    with budget.within(need=budget.Need.ESSENTIAL):
        ways = await budget.together(*(_way_back(workspace, step, reopened) for step in left))
    steps: list[Step] = []
    changes: list[Phrase] = []
    finals: defaultdict[tuple[str, str], list[CannotUndo]] = defaultdict(list)
    for done, way in zip(left, ways, strict=True):
        if isinstance(way, CannotUndo):
            what = f"{done.kind} in {done.place}" if done.place else done.kind
            finals[what, way.what].append(way)
            continue
        steps += remade(way.steps, partial(_as_undoing, done)).values()
        if way.change:
            changes.append((way.change,))

    cannot = [_final(what, reasons) for (what, _), reasons in finals.items()]
    if not steps:
        raise CannotUndo(f"Nothing of entry {entry.id} can be undone.", *_joined(cannot))
    return Plan(steps=tuple(chained(steps).values()), warnings=(*changes, *cannot), needs_preview=bool(changes))


def _joined(phrases: list[Phrase]) -> Phrase:
    joined: Phrase = ()
    for phrase in phrases:
        joined += (" ", *phrase) if joined else phrase
    return joined


def _as_undoing(done: LoggedStep, step: Step) -> Step:
    return replace(step, undoes=done.address)


async def _way_back(workspace: Workspace, done: LoggedStep, reopened: set[str]) -> Undoing | CannotUndo:
    if done.is_hidden:
        return CannotUndo("The user's channel rules hide where it was.")
    if done.outcome == "unknown":
        return CannotUndo("Slack never said whether it was done, so check there.")
    try:
        way = await _BY_LOG_KIND.get(done.kind, Step).undo(workspace, done)
        for step in way.steps:
            if step.where and step.needs_open_channel and done.channel not in reopened:
                check_open(step.where)
    except BadInput as final:
        return CannotUndo(final.what, *final.advice)
    return way


def _final(what: str, reasons: list[CannotUndo]) -> Phrase:
    times = f" ({count(len(reasons), 'step')})" if len(reasons) > 1 else ""
    return (f"Cannot take back {what}{times}: ", *reasons[0].phrase)
