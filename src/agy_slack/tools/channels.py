"""`slack_channels`."""

from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES
from agy_slack.markup.fence import fence
from agy_slack.markup.listings import conversation_line
from agy_slack.markup.messages import lines_that_fit
from agy_slack.models import Conversation
from agy_slack.parse import cursors
from agy_slack.parse.names import fold
from agy_slack.text import count, quoted
from agy_slack.workspace.naming import show_texts
from agy_slack.workspace.workspace import Workspace

_ORDER = {"public": 0, "private": 0, "dm": 1, "group": 2}
_NOT_JOINED = 3
_DETAILED = 10


async def channels(
    workspace: Workspace,
    *,
    query: str = "",
    kind: str | None = None,
    joined: bool = False,
    limit: int = 100,
    cursor: str | None = None,
) -> str:
    after = (-1, "")
    if cursor:
        query, kind, joined, rank, key = cursors.expect("channels", cursor, str, str, bool, int, str)
        after = (rank, key)
    text = fold(query).lstrip("#@")
    mine = await workspace.conversations.mine()

    def position(item: Conversation) -> tuple[int, str]:
        return _ORDER[item.kind] if item.id in mine else _NOT_JOINED, item.id if item.is_direct else fold(item.name)

    own = [item for item in mine.values() if item.kind == (kind or item.kind) and position(item) > after]
    own = [item for item in own if not (item.is_direct and query.startswith("#"))]
    with budget.within(frugal=True):  # A read that follows needs the same allowance for its authors.
        own, notes = await _matching(workspace, own, text)
    own.sort(key=position)
    found: list[Conversation] = []
    while own and len(found) <= limit:
        found += await workspace.rules.readable(own[: limit + 1])
        own = own[limit + 1 :]
    if len(found) <= limit and not joined and kind in (None, "", "public"):
        found += await _not_joined(workspace, text, after[1] if after[0] == _NOT_JOINED else "", limit + 1 - len(found))
        if not workspace.places.directory.complete:
            notes.append(
                str(workspace.places.directory.unfinished("channels that you have not joined may be missing", ""))
            )
    page = found[:limit]
    if len(page) <= _DETAILED:
        page = await budget.together(*(_with_details(workspace, item) for item in page))
    with budget.within(frugal=True):
        labels = await workspace.places.labels(page)
    topics = await show_texts(workspace, ("" if item.is_direct else item.topic for item in page))
    lines = [
        conversation_line(item, labels[item.id], topic, joined=item.id in mine)
        for item, topic in zip(page, topics, strict=True)
    ]
    kept = lines_that_fit(lines)
    notes += [
        f"Not listed: {why}" for hidden, why in workspace.conversations.unlisted.items() if hidden == (kind or hidden)
    ]
    if kept < len(found):
        notes.append(
            f"More: cursor={cursors.pack('channels', [query, kind or '', joined, *position(found[kept - 1])])}"
        )
    heading = f"{count(kept, 'conversation')} in {workspace.title}" + (f" matching {quoted(query)}" if query else "")
    return "\n".join([heading, *([fence("\n".join(lines[:kept]))] if lines else []), *notes])


async def _matching(workspace: Workspace, own: list[Conversation], text: str) -> tuple[list[Conversation], list[str]]:
    """A DM matches by its people's names."""
    if any(item.partner for item in own):
        directory = workspace.people.directory
        await directory.settle(lambda: directory.complete, seconds=1)
    if not text:
        return [item for item in own if not item.archived], []
    partners = await workspace.people.known(item.partner for item in own if item.partner)

    def names(item: Conversation) -> str:
        person = partners.get(item.partner)
        return fold(
            f"{person.handle} {person.real_name} {person.display_name}" if person else f"{item.name} {item.topic}"
        )

    unnamed = sum(item.partner not in partners for item in own if item.partner)
    notes = [f"{count(unnamed, 'DM')} could not be matched by name yet."] if unnamed else []
    return [item for item in own if text in names(item) or text == item.id.lower()], notes


async def _not_joined(workspace: Workspace, text: str, after: str, wanted: int) -> list[Conversation]:
    await workspace.places.directory.settle(seconds=3)
    mine, found = await workspace.conversations.mine(), list[Conversation]()
    while len(found) < wanted and (batch := workspace.cache.channels_containing(text, after, 1000)):
        after = fold(batch[-1].name)
        found += await workspace.rules.readable(c for c in batch if c.id not in mine and (text or not c.archived))
    return found[:wanted]


async def _with_details(workspace: Workspace, conversation: Conversation) -> Conversation:
    """The cache has names only, and the user's own list has no sizes."""
    with suppress(*SLACK_FAILURES), budget.within(4, patience=0, frugal=True):
        if not conversation.is_direct:
            return await workspace.conversations.fetch(conversation.id, 60) or conversation
    return conversation
