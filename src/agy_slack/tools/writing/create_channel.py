"""Create a channel."""

import re
from typing import Annotated

from agy_slack import budget
from agy_slack.errors import BadInput
from agy_slack.models import Conversation, Person, Place
from agy_slack.text import one_line, quoted, split_list
from agy_slack.tools.context import Context
from agy_slack.tools.params import Param, PersonName, Switch
from agy_slack.tools.spec import tool
from agy_slack.workspace.conversations import check_open
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.channels import CreateChannel, Invite, SetTopic
from agy_slack.writes.steps.step import Step

_LONGEST_TOPIC = 250
_MOST_INVITED = 100

NAME = Param("Lower-case letters, digits, hyphens and underscores.")
PRIVATE = Switch("Only invited people can see it.")
TOPIC = Param(f"At most {_LONGEST_TOPIC} characters.", max_length=_LONGEST_TOPIC, also_called="description purpose")
INVITE = PersonName("People and user groups: @maya,@oncall.", "@maya,@oncall", many=True, also_called="members users")


@tool(
    "Create a channel, set its topic and invite people.",
    positional=("name",),
    examples=("inc-checkout --topic 'Checkout is slow' --invite @maya,@oncall",),
    write_scopes=("channels:write", "groups:write"),
)
async def create_channel(
    context: Context,
    name: Annotated[str, NAME],
    private: Annotated[bool, PRIVATE] = False,
    topic: Annotated[str, TOPIC] = "",
    invite: Annotated[str, INVITE] = "",
) -> Plan:
    workspace = context.workspace
    slug = "-".join(name.removeprefix("#").lower().split())
    if not re.fullmatch(r"[\w-]{1,80}", slug) or not slug.strip("_-"):
        raise BadInput(f"{quoted(name)} cannot be a channel's name.", "Use at most 80 letters, digits, - and _.")
    people, is_taken = await budget.both(_invitees(workspace, invite), workspace.conversations.is_joined_name(slug))
    if is_taken:
        raise BadInput(f"#{slug} already exists.", "Use it, or pick another name.")

    channel = Conversation(f"new {slug}", slug, "private" if private else "public")
    create = CreateChannel(channel=channel)
    steps: list[Step] = [create]
    if topic:
        steps.append(SetTopic(channel=channel, topic=one_line(topic, _LONGEST_TOPIC), needs=create))
    if people:
        steps.append(Invite(channel=channel, people=people, needs=create))
    return Plan(*steps)


async def _invitees(workspace: Workspace, invite: str) -> tuple[Person, ...]:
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
