"""Messages that are waiting to be sent."""

from dataclasses import dataclass

from agy_slack import budget
from agy_slack.markup.clock import time_label
from agy_slack.markup.fence import fence, indent
from agy_slack.markup.messages import lines_that_fit
from agy_slack.models import objects
from agy_slack.parse import cursors
from agy_slack.text import count
from agy_slack.workspace.naming import show_texts
from agy_slack.workspace.workspace import Workspace


@dataclass(frozen=True)
class Scheduled:
    id: str
    channel: str
    at: int
    text: str


async def fetch_scheduled(workspace: Workspace, channel: str | None = None) -> list[Scheduled]:
    found = {
        str(raw["id"]): Scheduled(
            str(raw["id"]), raw["channel_id"], int(raw["post_at"]) * 1_000_000, raw.get("text") or ""
        )
        async for page in workspace.api.pages("chat.scheduledMessages.list", channel=channel, limit=100)
        for raw in objects(page.get("scheduled_messages"))
    }
    return sorted(found.values(), key=lambda item: (item.at, item.id))


async def list_scheduled(workspace: Workspace, channel: str | None, cursor: str | None) -> str:
    only = workspace.conversation_of(await workspace.place(channel)).id if channel else None
    after = tuple(cursors.expect("scheduled", cursor, int, str)) if cursor else (0, "")
    waiting = [item for item in await fetch_scheduled(workspace, only) if (item.at, item.id) > after]
    places = await budget.together(*map(workspace.conversations.get_or_unseen, {item.channel for item in waiting}))
    labels = await workspace.places.labels(await workspace.rules.readable(places))
    waiting = [item for item in waiting if item.channel in labels]
    now = workspace.now()
    if not waiting:
        return "No messages are scheduled. Those scheduled in Slack's own apps are not visible here."
    texts = await show_texts(workspace, [item.text for item in waiting])
    lines = [
        f"{time_label(item.at, now)} to {labels[item.channel]}, {item.id}: {indent(text[:4000])}"
        for item, text in zip(waiting, texts, strict=True)
    ]
    kept = lines_that_fit(lines)
    last = waiting[kept - 1]
    more = f"\nTo go on: cursor={cursors.pack('scheduled', [last.at, last.id])}" if kept < len(lines) else ""
    listing = fence("\n".join(lines[:kept]))
    return (
        f"{count(len(lines), 'scheduled message')} ({now.tzinfo}). slack_delete cancels one by its ID.\n{listing}{more}"
    )
