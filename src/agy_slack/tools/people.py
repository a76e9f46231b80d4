"""`slack_users`."""

from contextlib import suppress

from agy_slack import budget
from agy_slack.errors import SLACK_FAILURES, BadInput, StillLoading
from agy_slack.markup.clock import time_label
from agy_slack.markup.fence import fence
from agy_slack.markup.listings import local_time, person_line
from agy_slack.markup.messages import lines_that_fit
from agy_slack.models import Person
from agy_slack.parse import cursors
from agy_slack.parse.names import fold, has_handle, parse_name
from agy_slack.text import count, one_line, quoted
from agy_slack.workspace.workspace import Workspace, zone_named

_WITH_PROFILES = 20
_CHANNELS_IN_COMMON = 30


async def users(
    workspace: Workspace, *, query: str = "", member_of: str = "", limit: int = 50, cursor: str | None = None
) -> str:
    after = ""
    if cursor:
        query, member_of, after = cursors.expect("users", cursor, str, str, str)
    elif query.startswith("@") and not member_of and await workspace.people.group(query):
        query, member_of = "", query
    name, directory = parse_name(query), workspace.people.directory
    members, heading = await _members(workspace, member_of) if member_of else (None, "")
    exact = None
    if name.kind in ("email", "user_id"):
        exact = await workspace.people.resolve(query)
    elif query and not cursor:
        with suppress(BadInput, StillLoading):
            person = await workspace.people.resolve(query)
            exact = person if has_handle(person, name.value) or name.value in (person.id, "me") else None
    if exact and (members is None or exact.id in members):
        others = [person for person in workspace.cache.people_containing(name.value, limit=7) if person.id != exact.id]
        also = ", ".join(f"@{person.handle}" for person in others[:5]) + (", …" if len(others) > 5 else "")
        return await _profile(workspace, exact) + (f"\nSimilar names: {also}" if others else "")
    await directory.settle(lambda: directory.complete, seconds=3 if members is None or query else 1)
    if members is None:
        found = workspace.cache.people_containing(name.value, after, limit + 1)
    else:
        found = await _among(workspace, [member for member in sorted(members) if member > after], name.value, limit + 1)
    complete = directory.complete or (members is not None and not query)
    if len(found) == 1 and query and complete and not cursor:
        return await _profile(workspace, found[0])
    page = found[:limit]
    profiles = await workspace.people.known((p.id for p in page), profiles=len(page) <= _WITH_PROFILES)
    lines = [person_line(profiles.get(person.id, person), workspace.me.id) for person in page]
    kept = lines_that_fit(lines)
    result = [f"{heading}{count(kept, 'person', 'people')}{f' matching {quoted(query)}' if query else ''}"]
    result += [fence("\n".join(lines[:kept]))] if lines else []
    if not complete:
        result.append(str(directory.unfinished("others may match too", "An exact @handle or an email works now.")))
    elif not found and query and members is None and (similar := workspace.people.similar(name.value)):
        result.append("Similar names: " + ", ".join(f"@{person.handle}" for person in similar))
    if kept < len(found):
        result.append(f"More: cursor={cursors.pack('users', [query, member_of, found[kept - 1].id])}")
    return "\n".join(result)


async def _members(workspace: Workspace, text: str) -> tuple[set[str], str]:
    if not text.startswith("#") and (group := await workspace.people.group(text)):
        label, ids = f"@{group.handle}", set(group.members)
    else:
        place = await workspace.place(text)
        label, ids = place.label, set(await workspace.conversations.members(workspace.conversation_of(place).id, 60))
    return ids, f"{label} has {count(len(ids), 'member')}. Showing "


async def _among(workspace: Workspace, ids: list[str], text: str, wanted: int) -> list[Person]:
    ids = ids if text else ids[:wanted]
    known = await workspace.people.known(ids)
    people = (known.get(user_id) or Person(user_id, user_id) for user_id in ids)
    words = fold(text).split()
    return [p for p in people if all(w in fold(f"{p.handle} {p.real_name} {p.display_name}") for w in words)][:wanted]


async def _profile(workspace: Workspace, known: Person) -> str:
    async def in_common() -> str:
        with suppress(*SLACK_FAILURES), budget.within(8, patience=1):
            mine = await workspace.conversations.mine()
            theirs = mine.values() if known.id == workspace.me.id else await workspace.conversations.of(known.id)
            shared = await workspace.rules.readable(
                c for c in theirs if c.id in mine and not c.is_direct and not c.archived
            )
            names = sorted({f"#{channel.name}" for channel in shared})
            more = f" and {len(names) - _CHANNELS_IN_COMMON} more" if len(names) > _CHANNELS_IN_COMMON else ""
            return ", ".join(names[:_CHANNELS_IN_COMMON]) + more or "none"
        return "could not be listed"

    person, channels = await budget.both(workspace.people.fetch(known.id), in_common())
    person, now = person or known, workspace.now()
    lines = [person_line(person, workspace.me.id).removeprefix("- ")]
    if person.status:
        until = f" (until {time_label(person.status_until * 1_000_000, now)} your time)" if person.status_until else ""
        lines.append(f"Status: {one_line(person.status)}{until}")
    if zone := zone_named(person.zone):
        lines.append(f"Local time: {local_time(now, zone)}")
    lines.append(f"{'Channels' if person.id == workspace.me.id else 'Channels in common'}: {channels}")
    return fence("\n".join(lines))
