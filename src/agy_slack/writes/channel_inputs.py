"""A channel's name, its topic and its guests, from what was typed."""

import re

from agy_slack import budget
from agy_slack.errors import BadInput
from agy_slack.models import Person, Place
from agy_slack.text import one_line, quoted, split_list
from agy_slack.workspace.closed import check_open
from agy_slack.workspace.workspace import Workspace
lazy from agy_slack.markup.fallback import escape

LONGEST_TOPIC = 250
_MOST_INVITED = 100


def channel_name(typed: str) -> str:
    name = "-".join(typed.removeprefix("#").lower().split())
    if not re.fullmatch(r"[\w-]{1,80}", name) or not name.strip("_-"):
        raise BadInput(f"{quoted(typed)} cannot be a channel's name.", "Use at most 80 letters, digits, - and _.")
    return name


def topic_markup(typed: str) -> str:
    return escape(one_line(typed, LONGEST_TOPIC))


async def invitees(workspace: Workspace, invite: str) -> tuple[Person, ...]:
    names = split_list(invite)
    _check_size(len(names))
    named = await budget.together(*(_people_called(workspace, name) for name in names))
    found = {person.id: person for people in named for person in people if not person.is_me}
    _check_size(len(found))
    await budget.together(*map(workspace.conversations.check_invitee, found.values()))
    return tuple(found.values())


async def _people_called(workspace: Workspace, name: str) -> list[Person]:
    people = workspace.people
    if not people.owns_handle(name.removeprefix("@")) and (group := await people.group(name)):
        _check_size(len(group.members))
        members = await budget.together(*map(people.by_id, group.members))
        return [person for person in members if person and not person.deleted]
    person = await people.resolve(name, verify=True)
    check_open(Place(name, None, (person,)))
    return [person]


def _check_size(people: int) -> None:
    if people > _MOST_INVITED:
        raise BadInput(f"That invites {people:,} people; the limit is {_MOST_INVITED}.", "Invite the rest in Slack.")
