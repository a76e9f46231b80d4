"""List what was written as you, or take an entry back."""

from typing import Annotated

from agy_slack.records.log import Log
from agy_slack.tools.context import Context
from agy_slack.tools.params import Param
from agy_slack.tools.spec import tool
from agy_slack.writes.plan import Plan
lazy from agy_slack.writes.undoing import undoing

ENTRY = Param(
    "An entry's ID from the log, or last.", "ID from the log, or last (the latest write of any kind)", also_called="id"
)

_USUAL_ENTRIES = 30


@tool(
    "With no entry, list the writes made through these tools in the last 30 days. With one, take that write back.",
    positional=("entry",),
    examples=("", "last"),
    can_write=True,
    reads_when=lambda arguments: not arguments.get("entry"),
    is_destructive=True,
)
async def undo(context: Context, entry: Annotated[str, ENTRY] = "") -> Plan | Log:
    workspace, limits = context.workspace, context.limits
    if entry:
        return await undoing(workspace, await workspace.log.entry(entry))

    entries, total = await workspace.log.newest(None if limits.wants_all else _USUAL_ENTRIES)

    def newest(count: int) -> Log:
        return Log(now=workspace.now(), entries=tuple(entries[:count]), total=total, shows_every_step=limits.wants_all)

    return newest(len(entries) if limits.wants_all else limits.most_that_fit(len(entries), newest))
