"""Search messages."""

from typing import Annotated

from agy_slack.parse.times import parse_window
from agy_slack.records.messages import SearchResults
from agy_slack.tools.context import Context
from agy_slack.tools.params import CURSOR, LATEST, LIMIT, LINKS, SINCE, Choice, Param
from agy_slack.tools.spec import tool
from agy_slack.workspace.search import SearchPosition

QUERY = Param(
    'Words, "phrases", -word, in:#eng, from:@maya, from:me, has:pin, has:link, is:thread.',
    'Words, "phrase", in:#eng from:@maya from:me has:pin',
    also_called="q search text user channel from",
)
SORT = Choice(("relevance", "newest"), "The order of the hits. Default: relevance.")
_USUAL_LIMIT = 20


@tool(
    "Search messages in all conversations.",
    positional=("query",),
    examples=("postgres", "'shipped from:@maya' --since today"),
    read_scopes=("search:read",),
)
async def search(
    context: Context,
    query: Annotated[str, QUERY],
    since: Annotated[str | None, SINCE] = None,
    latest: Annotated[str | None, LATEST] = None,
    sort: Annotated[str, SORT] = "relevance",
    links: Annotated[bool, LINKS] = False,
    limit: Annotated[int | None, LIMIT] = None,
    cursor: Annotated[str | None, CURSOR] = None,
) -> SearchResults:
    workspace = context.workspace
    limit = limit or context.limits.page_size(_USUAL_LIMIT)
    start = context.position(SearchPosition) or SearchPosition(parse_window(since, latest, workspace.now()))
    found, rest = await workspace.search.messages(
        query, start, sort=sort, limit=limit, links=links, limits=context.limits
    )
    return context.continued(found, rest, counts_hidden_things=True)
