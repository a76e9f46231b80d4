"""Share a file."""

from typing import Annotated

from agy_slack.errors import BadInput
from agy_slack.tools.context import Context
from agy_slack.tools.params import CHANNEL, TEXT, THREAD, Param, Prose
from agy_slack.tools.spec import tool
from agy_slack.writes.file_sources import TEXT_LIMIT, from_path, from_text
from agy_slack.writes.plan import Plan
lazy from agy_slack.writes.destination import destination, destination_and_draft
lazy from agy_slack.writes.steps.posting import Upload

FILENAME = Param("Its name in Slack. Default: the path's own.")
CONTENT = Prose("The file's text.", max_length=TEXT_LIMIT, if_too_long=("Save it, and give its path.",))
PATH = Param("A file inside one of the upload folders.", also_called="file file_path")


@tool(
    "Share a file: text as content with a filename, or a path inside the user's upload folders.",
    positional=("channel", "path"),
    examples=("'#eng' out/latency.png --comment 'p99 today'", "@maya --filename build.log --content - < build.log"),
    write_scopes=("files:write", "im:write", "mpim:write"),
    is_idempotent=False,
)
async def upload(
    context: Context,
    channel: Annotated[str | None, CHANNEL] = None,
    filename: Annotated[str | None, FILENAME] = None,
    content: Annotated[str | None, CONTENT] = None,
    path: Annotated[str | None, PATH] = None,
    comment: Annotated[str | None, TEXT.but(help="A Markdown message to go with it.")] = None,
    thread: Annotated[str | None, THREAD] = None,
) -> Plan:
    workspace = context.workspace
    if path and not content:
        file = await from_path(workspace.settings, path, filename)
    elif content and not path:
        file = from_text(content, filename)
    else:
        raise BadInput("Give either content, with a filename, or path.", "An empty file cannot be uploaded.")
    if not comment:
        return Plan.of(Upload(to=await destination(workspace, channel, thread), file=file, comment=None))
    to, draft = await destination_and_draft(workspace, channel, thread, comment, ping_all=False)
    return Plan.of(Upload(to=to, file=file, comment=draft))
