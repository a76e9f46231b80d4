"""Create a canvas, add to one, or replace its content."""

from typing import Annotated

from agy_slack.errors import BadInput, Hint, NotFound
from agy_slack.models import Place
from agy_slack.text import one_line
from agy_slack.tools.arguments import refuse_ignored
from agy_slack.tools.context import Context
from agy_slack.tools.params import CHANNEL, Choice, Param, Prose
from agy_slack.tools.spec import tool
from agy_slack.workspace.closed import check_open
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.canvases import AppendToCanvas, CreateCanvas, ReplaceCanvas
lazy from agy_slack.writes.canvas_text import canvas_text

ACTION = Choice(("create", "append", "replace"), "What to do.")
CANVAS = Param("For append and replace: its ID or link.", "ID or link", also_called="canvas_id file")
ITS_CHANNEL = CHANNEL.but(
    help="Where to create it. For append and replace, that conversation's own canvas.",
    hint="Where to create it, or whose canvas to change",
)
TITLE = Param("For create.", "For create", max_length=250)
TEXT = Prose(
    "Markdown, with headings, checklists and tables. @names and #channels become mentions.",
    "Markdown",
    also_called="content markdown body",
    max_length=200_000,
)


@tool(
    "Create a canvas, append to one, or replace its whole content. slack_read reads one.",
    positional=("action", "canvas"),
    examples=(
        "create --channel eng --title 'On call' --text - < notes.md",
        "append --channel launch --text '- [ ] Retro'",
    ),
    read_scopes=("canvases:read", "files:read"),
    write_scopes=("canvases:write",),
    is_destructive=True,
    is_idempotent=False,
)
async def canvas(
    context: Context,
    *,
    action: Annotated[str, ACTION],
    canvas: Annotated[str, CANVAS] = "",
    channel: Annotated[str, ITS_CHANNEL] = "",
    title: Annotated[str, TITLE] = "",
    text: Annotated[str, TEXT],
) -> Plan:
    workspace = context.workspace
    place = await workspace.conversations.place(channel, writing=True) if channel else None
    conversation = place.conversation if place else None
    if action == "create":
        refuse_ignored("create", canvas=canvas)
        if not title:
            raise BadInput("create needs a title.", "Give one.")
        if place:
            check_open(place)
        else:
            workspace.canvases.check_may_stand_alone()
        content = await canvas_text(workspace, text, conversation)
        return Plan.of(CreateCanvas(title=one_line(title, TITLE.max_length), text=content, place=place))

    refuse_ignored(action, title=title)
    found = await workspace.canvases.to_change(await _canvas_id(workspace, canvas, place), place)
    if action == "append":
        return Plan.of(AppendToCanvas(canvas=found, text=await canvas_text(workspace, text, conversation)))
    content = await canvas_text(workspace, text, conversation, replaces=found)
    return Plan(steps=(ReplaceCanvas(canvas=found, text=content),), needs_preview=True)


async def _canvas_id(workspace: Workspace, canvas: str, place: Place | None) -> str:
    named = await workspace.files.named(canvas) if canvas else None
    if place is None:
        if named is None:
            raise BadInput("canvas is needed.", "Give its ID or link, or channel for that conversation's own.")
        return named

    own = await workspace.attachments.documents(workspace.conversations.existing(place))
    ids = [document.id for document in own if document.kind == "canvas"]
    if named and named not in ids:
        raise BadInput(f"That is not one of {place.label}'s own canvases.", "Leave channel out, or correct it.")
    if not ids:
        raise NotFound(f"{place.label} has no canvas.", Hint(action="create"), " makes one.")
    if named is None and len(ids) > 1:
        raise BadInput(f"{place.label} has several canvases: {', '.join(ids)}.", "Give one as canvas.")
    return named or ids[0]
