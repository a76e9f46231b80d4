"""`slack_create_channel`."""

import re

from agy_slack import budget
from agy_slack.errors import BadInput, OutcomeUnknown, Problem
from agy_slack.markup.names import at_name, plain_name
from agy_slack.markup.outgoing import escape
from agy_slack.models import Conversation, Person, Place, objects
from agy_slack.slack.api import Writer
from agy_slack.text import count, one_line, quoted, split_list
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.action import Action
from agy_slack.writes.targets import check_open

_INVITE_LIMIT = 100


async def _invitees(workspace: Workspace, invite: str) -> list[Person]:
    async def expand(name: str) -> list[Person]:
        if not workspace.people.owns_handle(name.removeprefix("@")) and (group := await workspace.people.group(name)):
            _check_size(len(group.members))
            members = await budget.together(*map(workspace.people.get, group.members))
            return [person for person in members if person and not person.deleted]
        person = await workspace.people.resolve(name, verify=True)
        check_open(Place(name, None, (person,)))
        return [person]

    _check_size(len(names := split_list(invite)))
    found = {person.id: person for people in await budget.together(*map(expand, names)) for person in people}
    found.pop(workspace.me.id, None)
    _check_size(len(found))
    await budget.together(*map(workspace.rules.check_invitee, found.values()))
    return list(found.values())


def _check_size(people: int) -> None:
    if people > _INVITE_LIMIT:
        raise BadInput(f"That invites {people:,} people; the limit is {_INVITE_LIMIT}.", "Invite the rest in Slack.")


async def create_channel(
    workspace: Workspace, *, name: str, private: bool = False, topic: str = "", invite: str = ""
) -> Action:
    given, name, topic = name, "-".join(name.removeprefix("#").lower().split()), one_line(topic, 250)
    if not re.fullmatch(r"[\w-]{1,80}", name) or not name.strip("_-"):
        raise BadInput(f"{quoted(given)} cannot be a channel's name.", "Use at most 80 letters, digits, - and _.")
    people, mine = await budget.both(_invitees(workspace, invite), workspace.conversations.mine(2))
    if any(item.name == name for item in mine.values()):
        raise BadInput(f"#{name} already exists.", "Use it, or pick another name.")
    planned = Conversation(f"new {name}", name, "private" if private else "public")

    async def perform(writer: Writer) -> str:
        made = Conversation.parse((await writer.call("conversations.create", name=name, is_private=private))["channel"])
        workspace.conversations.made(made)
        lines = [f"Created #{made.name} ({made.id}): {workspace.me.url.rstrip('/')}/archives/{made.id}"]

        async def step(what: str, method: str, **params: object) -> list[str] | None:
            """The channel exists whatever happens here, so a failure is part of the receipt."""
            try:
                reply = await writer.call(method, channel=made.id, **params)
            except Problem as problem:
                verdict = "may not have" if isinstance(problem, OutcomeUnknown) else "has not"
                lines.append(f"{what} {verdict} worked, so do it in Slack: {problem.what}")
                return None
            return [error.get("user", "") for error in objects(reply.get("errors"))]

        if topic and await step("Setting the topic", "conversations.setTopic", topic=escape(topic)) is not None:
            lines.append("Topic set.")
        ids = ",".join(person.id for person in people)
        if people and (failed := await step("Inviting", "conversations.invite", users=ids, force=True)) is not None:
            for label, wanted in (("Invited", False), ("Slack would not invite", True)):
                handles = [f"@{person.handle}" for person in people if (person.id in failed) == wanted]
                lines += [f"{label}: {', '.join(handles)}"] if handles else []
        return "\n".join(lines)

    names = ", ".join(f"{at_name(person, '')} ({plain_name(person.real_name) or person.id})" for person in people)
    return Action(
        f"Create the {planned.kind} channel #{name}{'' if private else ', which everyone in the workspace can see'}.",
        (
            *([f"Topic: {topic}"] if topic else []),
            f"Invites and notifies {count(len(people), 'person', 'people')}: {names}" if people else "Invites nobody.",
        ),
        perform,
        identity=("create", name),
        places=(Place(f"#{name}", planned),),
        evidence="slack_channels shows whether it exists.",
    )
