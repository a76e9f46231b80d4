"""A canvas as Markdown."""

import asyncio
import re
from contextlib import suppress

from agy_slack.documents.content import Text
from agy_slack.errors import SlackRefusal
from agy_slack.markup.blocks import from_markdown
from agy_slack.workspace.files.original import Original
from agy_slack.workspace.showing import with_names
from agy_slack.workspace.sources import Sources
lazy from agy_slack.documents import canvas_html

_MENTION_AS_WRITTEN = re.compile(r"!\[\]\((@[UW][A-Z0-9]+|#[CDG][A-Z0-9]+)\)")


async def read_canvas(file: Original) -> Text:
    markdown = await canvas_markdown(file)
    kind = "huddle notes" if file.info.get("is_huddle_canvas") else "canvas"
    if people := file.info.get("huddle_participant_ids"):
        markdown = f"In the huddle: {' '.join(f'<@{person}>' for person in people)}\n{markdown}"

    return Text(kind, await with_names_in(file.sources, markdown), "markdown")


async def with_names_in(sources: Sources, markdown: str) -> str:
    [text] = await with_names(sources, [_MENTION_AS_WRITTEN.sub(r"<\1>", markdown)], from_markdown)
    return text


async def canvas_markdown(file: Original) -> str:
    """With IDs for its mentions. A token without `canvases:read` can still download its HTML."""
    sources = file.sources
    if sources.me.may_use("canvases:read"):
        with suppress(SlackRefusal):
            answer = await sources.api.call("canvases.getContent", canvas_id=file.facts.id)
            if isinstance(content := answer.get("content"), str):
                return content

    download = await file.download(file.get("url_private") or file.get("url_private_download"), expects_html=True)
    page = download.data.decode(errors="replace")
    if download.content_type != "text/html" and not canvas_html.is_canvas(page):  # One of the older posts.
        return page
    if page.strip() and not canvas_html.is_canvas(page):
        raise file.signed_out()
    return await asyncio.to_thread(canvas_html.to_markdown, page)
