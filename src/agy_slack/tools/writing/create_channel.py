"""Create a channel."""

from typing import Annotated

from agy_slack import budget
from agy_slack.errors import BadInput, Hint
from agy_slack.models import Conversation
from agy_slack.tools.context import Context
from agy_slack.tools.params import INVITE, Param, Switch
from agy_slack.tools.spec import tool
from agy_slack.writes.channel_inputs import LONGEST_TOPIC, channel_name, invitees, topic_markup
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.step import Step
lazy from agy_slack.writes.steps.channels import CreateChannel, Invite, SetTopic

NAME = Param("Lower-case letters, digits, hyphens and underscores.")
PRIVATE = Switch("Only invited people can see it.")
TOPIC = Param(f"At most {LONGEST_TOPIC} characters.", max_length=LONGEST_TOPIC, also_called="description purpose")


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
    slug = channel_name(name)
    people, is_taken = await budget.both(invitees(workspace, invite), workspace.conversations.is_joined_name(slug))
    if is_taken:
        manage = Hint("slack_manage_channel", channel=f"#{slug}")
        fix = ("To invite people to it or set its topic, use ", manage, ".") if invite or topic else ("Use it.",)
        raise BadInput(f"#{slug} already exists.", *fix, " Otherwise pick another name.")

    channel = Conversation(f"new {slug}", slug, "private" if private else "public", size=1 + len(people))
    create = CreateChannel(channel=channel)
    steps: list[Step] = [create]
    if topic:
        steps.append(SetTopic(channel=channel, topic=topic_markup(topic), needs=create))
    if people:
        steps.append(Invite(channel=channel, people=people, needs=create))
    return Plan.of(*steps)
