"""Join, leave, rename or archive a channel, set its topic or invite people."""

from typing import Annotated, get_args

from agy_slack import budget
from agy_slack.errors import BadInput
from agy_slack.models import Conversation
from agy_slack.tools.context import Context
from agy_slack.tools.params import INVITE, ChannelName, Choice, Param
from agy_slack.tools.spec import tool
from agy_slack.workspace.closed import check_open
from agy_slack.writes.chaining import chained
from agy_slack.writes.channel_inputs import LONGEST_TOPIC, channel_name, invitees, topic_markup
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.channels import ChangeStanding, ChannelAction, Invite, Rename, SetTopic
from agy_slack.writes.steps.step import Step

CHANNEL = ChannelName("#channel, its ID or a link.", also_called="channel_id")
TOPIC = Param(f"At most {LONGEST_TOPIC} characters.", max_length=LONGEST_TOPIC)
NAME = Param("Its new name.", "New name", also_called="rename new_name")
ACTION = Choice(get_args(ChannelAction), "Not needed to invite, rename or set the topic.")


@tool(
    "Change an existing channel: invite people, set its topic, rename it, or join, leave, archive or unarchive it.",
    positional=("channel", "action"),
    examples=("design join", "eng --invite @maya,@oncall", "eng --topic 'Freeze until Monday'"),
    write_scopes=("channels:write", "groups:write"),
    is_destructive=True,
)
async def manage_channel(
    context: Context,
    channel: Annotated[str, CHANNEL],
    invite: Annotated[str, INVITE] = "",
    topic: Annotated[str, TOPIC] = "",
    name: Annotated[str, NAME] = "",
    action: Annotated[ChannelAction | None, ACTION] = None,
) -> Plan:
    workspace = context.workspace
    if not (invite or topic or name or action):
        raise BadInput("Nothing was asked for.", "Give invite, topic, name or action.")
    place, people = await budget.both(workspace.conversations.place(channel, writing=True), invitees(workspace, invite))
    found = place.conversation
    if found is None or found.is_direct:
        raise BadInput(f"{place.label} is a DM, not a channel.", "Give a #channel.")
    if action not in ("archive", "unarchive") or (action == "archive" and (invite or topic or name)):
        check_open(place)
    if invite and not people:
        raise BadInput("That invites nobody but the user.", "To enter the channel, use action join.")

    steps: list[Step] = []
    needless: list[Step] = []
    if topic:
        steps.append(SetTopic(channel=found, topic=topic_markup(topic)))
    if people:
        steps.append(Invite(channel=found, people=people))
    if name:
        rename = Rename(channel=found, name=channel_name(name))
        if rename.name != found.name and await workspace.conversations.is_joined_name(rename.name):
            raise BadInput(f"#{rename.name} already exists.", "Pick another name.")
        (needless if rename.name == found.name else steps).append(rename)
    if action:
        standing = ChangeStanding(channel=found, action=action)
        if standing.is_so_of(found):
            needless.append(standing)
        else:
            _check_possible(found, action, is_inviting=bool(people))
            steps.insert(0 if standing.opens_the_way else len(steps), standing)
    return Plan(steps=tuple(chained(steps).values()), needless=tuple(needless))


def _check_possible(channel: Conversation, action: ChannelAction, *, is_inviting: bool) -> None:
    if channel.is_general and action in ("leave", "archive"):
        raise BadInput(f"Everyone must stay in #{channel.name}, so it cannot be left or archived.", "Pick another.")
    if action == "leave" and channel.kind == "private" and channel.size == 1 and not is_inviting:
        raise BadInput("The last person in a private channel cannot leave it.", "Archive it, or invite someone first.")
