"""Find people."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated, NamedTuple

from agy_slack.errors import BadInput, StillLoading
from agy_slack.models import Person
from agy_slack.parse.names import has_handle, parse_name
from agy_slack.records.listings import PeopleList, Profile
from agy_slack.records.overviews import Overview
from agy_slack.records.pages import Gap
from agy_slack.tools.arguments import refuse_ignored
from agy_slack.tools.context import Context
from agy_slack.tools.params import CURSOR, LIMIT, ChannelName, PersonName, Switch
from agy_slack.tools.spec import tool
from agy_slack.workspace.workspace import Workspace

QUERY = PersonName("A name, handle, title, email or ID.", also_called="q search name user email")
MEMBER_OF = ChannelName("Only members of this #channel or @group.", "#channel or @group", also_called="channel group")
OVERVIEW = Switch(
    "For one person: where they are active, with whom, and threads to read first.",
    "One person: where active, with whom, threads to read",
)
_SIMILAR_NAMES = 6
_USUAL_LIMIT = 50


class After(NamedTuple):
    user_id: str


@tool(
    "Find people by name, title or email. One match gives title, status, local time, presence and shared channels.",
    positional=("query",),
    examples=("maya", "designer", "--member-of @oncall", "@maya --overview"),
    read_scopes=("users:read", "users:read.email", "usergroups:read"),
    optional_scopes=("dnd:read",),
)
async def users(
    context: Context,
    query: Annotated[str, QUERY] = "",
    member_of: Annotated[str, MEMBER_OF] = "",
    overview: Annotated[bool, OVERVIEW] = False,
    limit: Annotated[int | None, LIMIT] = None,
    cursor: Annotated[str | None, CURSOR] = None,
) -> PeopleList | Profile | Overview:
    people = context.workspace.people
    if overview:
        refuse_ignored("overview", member_of=member_of, limit=limit)
        if not query:
            raise BadInput("overview needs a person.", "Give their name as query.")
        return await context.workspace.overviews.of_person(await people.resolve(query))
    if query.startswith("@") and not member_of and await people.group(query):
        query, member_of = "", query
    limit = limit or context.limits.page_size(_USUAL_LIMIT)
    name = parse_name(query).value
    among = await people.membership(member_of) if member_of else None

    exact = await _exact_match(context.workspace, query) if query and not cursor else None
    if exact and (among is None or exact.id in among.ids):
        others = [person for person in people.containing(name, _SIMILAR_NAMES + 1) if person.id != exact.id]
        return await people.profile(exact, others[:_SIMILAR_NAMES])

    after = context.position(After) or After("")
    found = await people.matching(name, among, after=after.user_id, limit=limit)
    is_only_match = len(found.people) == 1 and not found.has_more and not found.loading
    if query and is_only_match and not cursor:
        return await people.profile(found.people[0], [])

    listed = tuple(found.people)
    whole = PeopleList(now=context.workspace.now(), people=listed, query=query, among=among)
    if found.loading:
        whole = replace(whole, gaps=(Gap("loading", found.loading),))
    elif query and not listed and among is None:
        whole = replace(whole, similar=tuple(people.similar(name)))
    kept = context.limits.most_that_fit(len(listed), lambda kept: replace(whole, people=listed[:kept]))
    has_more = kept < len(listed) or found.has_more
    return context.continued(replace(whole, people=listed[:kept]), After(listed[kept - 1].id) if has_more else None)


async def _exact_match(workspace: Workspace, query: str) -> Person | None:
    people = workspace.people
    name = parse_name(query)
    if name.kind in ("email", "user_id"):
        return await people.resolve(query)
    with suppress(BadInput, StillLoading):
        person = await people.resolve(query)
        if has_handle(person, name.value) or name.value in (person.id, "me") or query == person.label:
            return person
    return None
