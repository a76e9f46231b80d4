"""`slack_unreads`."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

from agy_slack.errors import BadInput
from agy_slack.markup.clock import time_label
from agy_slack.markup.fence import fence
from agy_slack.markup.messages import Shown, Transcript, least_size, most_that_fit
from agy_slack.markup.threads import lay_out
from agy_slack.models import Message
from agy_slack.parse.times import moment_of, parse_window
from agy_slack.text import count
from agy_slack.tools.targets import link_to
from agy_slack.workspace.naming import show_all
from agy_slack.workspace.rules import HIDDEN_NOTE
from agy_slack.workspace.unreads.plan import Item, Plan, Urgency
from agy_slack.workspace.unreads.sweep import Sweep
from agy_slack.workspace.workspace import Workspace

_SECTIONS = {
    Urgency.DM: ("DMs", "DM", "DMs"),
    Urgency.MENTION: ("Mentions", "mention", "mentions"),
    Urgency.THREAD: ("Your threads", "thread reply", "thread replies"),
    Urgency.CHANNEL: ("Channels", "channel message", "channel messages"),
}
_DAYS = 14
_UNKNOWN = "may be read"
_FROM_SEARCH = "from search"
_NAMED_IN_SUMMARY = 6
_LONGER_NOTES = 1000


async def unreads(
    workspace: Workspace,
    *,
    since: str | None = None,
    only: str | None = None,
    links: bool = False,
    cursor: str | None = None,
) -> str:
    now = workspace.now()
    start = parse_window(since or f"{_DAYS}d", None, now).since or 0
    plan = Plan.load(workspace.cache, cursor) if cursor else Plan(start, moment_of(now), not since, only)
    if only not in (None, plan.only):
        raise BadInput(f"That cursor is not from a call with only={only}.", "Leave out one or the other.")
    sweep = Sweep(workspace, plan, first=not cursor)
    await sweep.run()
    found = sweep.items()
    items = found[: most_that_fit(len(found), lambda n: sum(least_size(item.message) for item in found[:n]))]
    shown = await show_all(workspace, {m for item in items for m in (item.message, item.parent) if m})
    labels = await workspace.places.labels({item.conversation.id: item.conversation for item in items}.values())
    layout = partial(_layout, workspace, shown, labels, links)
    items = items[: most_that_fit(len(items), lambda n: len(layout(items[:n])) + _LONGER_NOTES)]
    failure = sweep.failure
    sweep.settle(items)

    lines = _summary(plan, items, labels, continued=bool(cursor))
    if items:
        lines.append(fence(layout(items)))
    if any(not item.state_known for item in items):
        lines.append(f'"{_UNKNOWN}": Slack gives no read state for that thread or conversation.')
    if any(item.from_search for item in items):
        lines.append(f'"{_FROM_SEARCH}": not confirmed in history, so it may have been answered or deleted.')
    lines += [_coverage(workspace, plan), *(gap[:300] for gap in plan.gaps[:4])]
    if workspace.rules.limit_reads:
        lines.append(HIDDEN_NOTE)
    if failure:
        lines.append(f"Stopped early: {failure}")
    if plan.only == "needs_reply" and plan.use_markers and not cursor:
        lines.append("Only unread messages count here. Add since to include what was read but not answered.")
    if plan.tasks or plan.leads:
        lines.append(f"{_remaining(plan)} To go on: cursor={plan.save(workspace.cache)}")
    return "\n".join(lines)


def _summary(plan: Plan, items: list[Item], labels: Mapping[str, str], *, continued: bool) -> list[str]:
    def part(urgency: Urgency) -> str:
        places = Counter(labels[item.conversation.id] for item in items if item.urgency == urgency)
        named = [label for label, _ in places.most_common(_NAMED_IN_SUMMARY)]
        named += [f"{len(places) - len(named)} more"] if len(places) > len(named) else []
        return f"{count(places.total(), *_SECTIONS[urgency][1:])} ({'; '.join(named)[:200]})" if places else ""

    more = any(task.urgency <= Urgency.MENTION for task in plan.tasks)
    needs = ", ".join(filter(None, map(part, (Urgency.DM, Urgency.MENTION))))
    others = ", ".join(filter(None, map(part, (Urgency.THREAD, Urgency.CHANNEL))))
    if not items:
        nothing = "Nothing unread" if plan.use_markers else "Nothing new"
        nothing += " needs a reply" if plan.only == "needs_reply" else ""
        if not plan.complete:
            return [f"{nothing} in what was checked. That is not everything: see below."]
        if continued or not plan.use_markers:
            return ["Nothing more." if continued else f"{nothing}."]
        return [
            f"{nothing if plan.only else 'All caught up'} in the last {_DAYS} days. To look further back, give since."
        ]
    lead = "Needs your reply" if plan.only == "needs_reply" else "Needs you"
    return [
        f"{lead}{' (continued)' if continued else ''}: {needs or 'no DMs or mentions found'}"
        + ("; more may follow." if more else "."),
        *([f"Also: {others}."] if others else []),
    ]


def _layout(
    workspace: Workspace, shown: Mapping[Message, Shown], labels: Mapping[str, str], links: bool, items: list[Item]
) -> str:
    groups: dict[tuple[Urgency, str], list[Item]] = {}
    for item in items:
        groups.setdefault((item.urgency, item.conversation.id), []).append(item)
    by_message = {item.message: item for item in items}

    def facts(message: Message) -> list[str]:
        item = by_message[message]
        return [*([] if item.state_known else [_UNKNOWN]), *([_FROM_SEARCH] if item.from_search else [])]

    transcript, section = Transcript(workspace.now()), None
    for (urgency, channel), group in groups.items():
        if urgency != section:
            section = urgency
            transcript.heading(f"## {_SECTIONS[urgency][0]}")
        transcript.heading(f"### {labels[channel]}")
        lay_out(
            transcript,
            (item.message for item in group),
            shown,
            {item.parent.at: item.parent for item in group if item.parent},
            facts=facts,
            link=partial(link_to, workspace, channel) if links else lambda _: "",
            day_headings=False,
        )
    return str(transcript)


def _coverage(workspace: Workspace, plan: Plan) -> str:
    now, unchecked = workspace.now(), plan.total - len(plan.checked)
    how = "against read markers" if plan.use_markers else "ignoring read markers"
    text = (
        f"Checked {len(plan.checked):,} of {count(plan.total, 'conversation')} directly, {how}, "
        f"back to {time_label(plan.since, now)} ({now.tzinfo})."
    )
    if plan.searched_to is None:
        return f"{text} Search failed or missed some activity, so replies under old parents may be missing."
    reach = "" if plan.searched_to == plan.since else f" back to {time_label(plan.searched_to, now)} only"
    covered = " and ".join([*([] if plan.leads else ["old threads"]), *([f"the rest{reach}"] if unchecked else [])])
    return f"{text} Search, which can lag by minutes, covered {covered}." if covered else text


def _remaining(plan: Plan) -> str:
    likely = {task.channel for task in plan.tasks if task.urgency != Urgency.UNLIKELY}
    others = {task.channel for task in plan.tasks if not task.root} - likely
    threads = sum(bool(task.root) for task in plan.tasks if task.urgency == Urgency.UNLIKELY)
    parts = [f"{count(len(likely), 'conversation')} with activity still to check or show"] if likely else []
    no_sign = " (search saw nothing for you there)" if plan.searched_to == plan.since else ""
    parts += [f"{count(len(others), 'conversation')} not checked directly{no_sign}"] if others else []
    parts += [f"{count(threads, 'other thread')} not opened"] if threads else []
    parts += ["more threads and mentions to search for"] if plan.leads else []
    return f"Left: {', '.join(parts)}."
