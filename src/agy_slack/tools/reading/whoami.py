"""Who you are signed in as."""

from agy_slack.records.listings import Account
from agy_slack.tools.context import Context
from agy_slack.tools.spec import tool


@tool("The user's identity, workspace, mode and local time.")
async def whoami(context: Context) -> Account:
    workspace = context.workspace
    warnings = [*await workspace.health.unmatched_rules(), *workspace.health.state(try_writing=False)]
    return Account(
        now=workspace.now(),
        me=workspace.me,
        workspace=workspace.title,
        settings=workspace.settings,
        warnings=tuple(warnings),
    )
