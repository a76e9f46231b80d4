"""List channels and DMs."""

from dataclasses import replace
from typing import Annotated

from agy_slack.models import Conversation
from agy_slack.parse.names import is_same_name
from agy_slack.records.listings import ConversationList, ListedConversation
from agy_slack.tools.context import Context
from agy_slack.tools.params import CURSOR, LIMIT, Choice, Param, Switch
from agy_slack.tools.spec import LISTING_SCOPES, tool
lazy from agy_slack.records.positions import ListPosition

QUERY = Param("Part of a name.", also_called="q search name channel")
KIND = Choice(("public", "private", "dm", "group"), "Only this kind of conversation.")
JOINED = Switch("Only those that you are in.", "Only the user's")
_USUAL_LIMIT = 100


@tool(
    "List or find channels and DMs, the user's own first. One match gives its canvas's ID and bookmarks.",
    positional=("query",),
    examples=("", "launch", "--kind dm"),
    read_scopes=LISTING_SCOPES,
    optional_scopes=("bookmarks:read",),
)
async def channels(
    context: Context,
    query: Annotated[str, QUERY] = "",
    kind: Annotated[str | None, KIND] = None,
    joined: Annotated[bool, JOINED] = False,
    limit: Annotated[int | None, LIMIT] = None,
    cursor: Annotated[str | None, CURSOR] = None,
) -> ConversationList:
    workspace = context.workspace
    limit = limit or context.limits.page_size(_USUAL_LIMIT)
    after = context.position(ListPosition) or ListPosition()
    found = await workspace.conversations.listing(query, kind, joined=joined, after=after, limit=limit)
    listed = tuple(found.conversations)
    whole = ConversationList(
        now=workspace.now(), conversations=listed, workspace=workspace.title, query=query, gaps=found.gaps
    )
    if query and not cursor and (meant := _meant(query, listed, has_more=found.has_more)):
        whole = replace(whole, attached=await workspace.attachments.of(meant))

    kept = context.limits.most_that_fit(len(listed), lambda kept: replace(whole, conversations=listed[:kept]))
    if kept == len(listed) and not found.has_more:
        return whole
    last = listed[kept - 1]
    rest = ListPosition.of(last.conversation, is_joined=last.is_joined)
    return context.continued(replace(whole, conversations=listed[:kept]), rest)


def _meant(query: str, listed: tuple[ListedConversation, ...], *, has_more: bool) -> Conversation | None:
    """The only match, or the one with exactly that name."""
    if len(listed) == 1 and not has_more:
        return listed[0].conversation
    name = query.removeprefix("#")
    return next((each.conversation for each in listed if is_same_name(each.conversation.name, name)), None)
