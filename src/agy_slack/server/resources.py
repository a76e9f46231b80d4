"""The MCP resources. Each is a reading tool with fixed arguments."""

from typing import NamedTuple

from agy_slack.tools.spec import Arguments


class Resource(NamedTuple):
    name: str
    description: str
    tool: str
    arguments: Arguments


RESOURCES = {
    f"slack://{resource.name}": resource
    for resource in (
        Resource("workspace", "The workspace, who is signed in, the mode and the local time.", "slack_whoami", {}),
        Resource("channels", "Your channels and DMs.", "slack_channels", {"joined": True, "limit": 1000}),
        Resource("unreads", "What you missed, most urgent first.", "slack_unreads", {}),
        Resource("me", "Your profile, status and channels.", "slack_users", {"query": "me"}),
    )
}
