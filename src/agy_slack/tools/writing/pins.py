"""List, add or remove pins."""

from typing import Annotated

from agy_slack.errors import BadInput, Hint
from agy_slack.records.messages import Pins
from agy_slack.tools.context import Context
from agy_slack.tools.params import CHANNEL, MESSAGES, Choice
from agy_slack.tools.spec import tool
from agy_slack.writes.plan import Plan
lazy from agy_slack.writes.steps.marking import Pin

ACTION = Choice(("list", "add", "remove"), "Default: list.")


@tool(
    "List a conversation's pins (default), or pin or unpin messages.",
    positional=("channel", "action", "message"),
    examples=("'#eng'", "bodakir add"),
    read_scopes=("pins:read",),
    write_scopes=("pins:write",),
    reads_when=lambda arguments: arguments.get("action", "list") == "list",
)
async def pins(
    context: Context,
    channel: Annotated[str | None, CHANNEL] = None,
    action: Annotated[str, ACTION] = "list",
    message: Annotated[str | None, MESSAGES] = None,
) -> Plan | Pins:
    messages = context.workspace.messages
    if action != "list":
        targets = await messages.all_to_change(channel, message or "")
        return Plan.of(*(Pin(target=target, remove=action == "remove") for target in targets))
    if message:
        fix = ("Give ", Hint(action="add"), " or ", Hint(action="remove"), ", or leave message out to list the pins.")
        raise BadInput("Nothing was pinned or unpinned.", *fix)

    place, _ = await messages.locate(channel, None)
    pinned = tuple(await messages.show(place, await messages.pinned(place), closed=True))

    def with_whole(count: int) -> Pins:
        return Pins(now=context.workspace.now(), place=place, messages=pinned, shown_whole=count)

    # Slack allows 100 pins, which always fit as one line each. So there may be none that is whole.
    return with_whole(context.limits.most_that_fit(len(pinned) + 1, lambda count: with_whole(count - 1)) - 1)
