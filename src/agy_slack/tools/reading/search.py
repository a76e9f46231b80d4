"""Search messages or files."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from agy_slack.errors import BadInput
from agy_slack.parse.links import names_a_file, parse_link
from agy_slack.records.pages import Page
from agy_slack.tools.arguments import refuse_ignored
from agy_slack.tools.context import Context
from agy_slack.tools.params import CURSOR, LATEST, LIMIT, LINKS, SINCE, Choice, Param, Switch
from agy_slack.tools.reading.read import read
from agy_slack.tools.spec import tool
lazy from agy_slack.records.positions import SearchPosition

QUERY = Param(
    'Words, "phrases", a OR b, -word, in:#eng, from:@maya, from:me, has:pin, has:link, is:thread. Or a link.',
    'Words, "phrase", a OR b, in:#eng from:@maya from:me has:pin',
    also_called="q search text user channel from",
)
SORT = Choice(("relevance", "newest"), "The order of the hits. Default: relevance.")
KIND = Choice(
    ("messages", "files"), "What to search. Files include canvases and lists. Default: messages.", is_filter=False
)
OVERVIEW = Switch("Give where and by whom it is discussed, not the hits.", "Where and by whom it is discussed")
_USUAL_LIMIT = 20


@tool(
    "Search messages (default) or files. Unsure of the words? Give several with OR. No hits loosens the query.",
    positional=("query",),
    examples=(
        "postgres OR dynamodb",
        "'shipped from:@maya' --since today",
        "postgres --overview",
        "launch --kind files",
    ),
    read_scopes=("search:read",),
)
async def search(
    context: Context,
    query: Annotated[str, QUERY],
    since: Annotated[str | None, SINCE] = None,
    latest: Annotated[str | None, LATEST] = None,
    sort: Annotated[str, SORT] = "relevance",
    kind: Annotated[str, KIND] = "messages",
    overview: Annotated[bool, OVERVIEW] = False,
    links: Annotated[bool, LINKS] = False,
    limit: Annotated[int | None, LIMIT] = None,
    cursor: Annotated[str | None, CURSOR] = None,
) -> Page:
    workspace = context.workspace
    if _is_slack_link(query):
        refuse_ignored("a link to a conversation", kind=kind == "files" and not names_a_file(query))
        opened: Page = await read.handler(
            context, query, since=since, latest=latest, overview=overview, links=links, limit=limit, cursor=cursor
        )
        return opened
    start = context.position(SearchPosition) or SearchPosition(await workspace.messages.window(since, latest))
    if overview:
        refuse_ignored("overview", sort=sort == "newest", kind=kind == "files", limit=limit)
        return replace(await workspace.overviews.of_search(query, start.window), with_links=links)
    limit = limit or context.limits.page_size(_USUAL_LIMIT)
    run = workspace.file_search.page if kind == "files" else workspace.search.messages
    found, rest = await run(query, start, sort=sort, limit=limit, links=links, limits=context.limits)
    return context.continued(found, rest, counts_hidden_things=True)


def _is_slack_link(query: str) -> bool:
    """Any other address is something to search for."""
    with suppress(BadInput):
        return len(query.split()) == 1 and parse_link(query) is not None
    return False
